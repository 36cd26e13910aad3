/* Notices ids that change from run to run, and writes rules for them; see flakeguard-ids(7). */
#ifndef FG_STATS_IDS_UNSTABLE_H
#define FG_STATS_IDS_UNSTABLE_H

#include "io/json.h"
#include "stats/history/history.h"

/* By cell, the last run that named its tests. The history is arranged; the caller frees them. */
uint32_t *fg_unstable_ids_last_runs(const struct fg_history *history);
struct fg_test_appearance fg_unstable_ids_appearance(const struct fg_history *history,
						     const struct fg_test *test,
						     const uint32_t *last_of_cell);

/* Adds `unstable_ids` to the summary, if there are any. Every test has its `sighting`. */
void fg_unstable_ids_write(cJSON *summary, const struct fg_history *history);

#endif
