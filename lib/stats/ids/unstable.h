/*
 * Detects test ids that change from run to run, as when a parameter holds a memory address or a
 * temporary path. Such a test has no history, since every run makes it a new one. The summary's
 * `unstable_ids` tells the user, and suggests an id rule for each case; see flakeguard-ids(7).
 */
#ifndef FG_STATS_IDS_UNSTABLE_H
#define FG_STATS_IDS_UNSTABLE_H

#include "io/json.h"
#include "stats/history/history.h"

/* For each cell of an arranged history, its last run with a full report. The caller frees it. */
uint32_t *fg_unstable_ids_last_runs(const struct fg_history *history);

/* The value for a test's `appearance`, given that array. */
struct fg_test_appearance fg_unstable_ids_appearance(const struct fg_history *history,
						     const struct fg_test *test,
						     const uint32_t *last_of_cell);

/* Adds `unstable_ids` to the summary, if there are any. Every test's `appearance` must be set. */
void fg_unstable_ids_write(cJSON *summary, const struct fg_history *history);

#endif
