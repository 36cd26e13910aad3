/*
 * Places, by which the records of fg-stats point to a CI run or to one of its jobs: the run's id,
 * time and commit, and a link. If the input gives a job no link, one is made from --run-url.
 */
#ifndef FG_STATS_EVIDENCE_PLACE_H
#define FG_STATS_EVIDENCE_PLACE_H

#include "records/test_record.h"
#include "stats/history/history.h"

/* The strings of a place are in the history or in `arena`. A job's place names its cell too. */
struct fg_record_place fg_place_of_run(const struct fg_history *history, uint32_t run,
				       struct fg_arena *arena);
struct fg_record_place fg_place_of_job(const struct fg_history *history, uint32_t job,
				       struct fg_arena *arena);

/* For records that are built as JSON. The first returns the object that it adds to `parent`. */
cJSON *fg_place_write_run(cJSON *parent, const char *key, const struct fg_history *history,
			  uint32_t run);
void fg_place_write_url(cJSON *object, const struct fg_history *history, const struct fg_job *job);

#endif
