/* The small pieces that fg-stats' records are made of. */
#ifndef FG_STATS_EVIDENCE_PLACE_H
#define FG_STATS_EVIDENCE_PLACE_H

#include "io/json.h"
#include "math/statistics.h"
#include "stats/history/history.h"

/* Run, time, commit and link; for a job, its cell too. */
cJSON *fg_set_run(cJSON *parent, const char *key, const struct fg_history *history, uint32_t run);
void fg_set_job(cJSON *parent, const char *key, const struct fg_history *history, uint32_t job);

/* The job's `url`, if it has one or one can be made. */
void fg_set_url(cJSON *place, const struct fg_history *history, const struct fg_job *job);

/* An object with `total` and `passed`. */
cJSON *fg_set_passed(cJSON *parent, const char *key, struct fg_tally tally);

/* `rate` and its Wilson `interval`. */
void fg_set_rate(cJSON *object, long hits, long trials);

/* `executions` and `failures`. */
void fg_set_tally(cJSON *object, struct fg_tally tally);

#endif
