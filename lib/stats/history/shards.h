/*
 * Joins the shards of a suite into one cell, so that a test has one series whichever shard ran it.
 * fg_history_arrange() does this, and stored rows keep the names that they were given.
 *
 * Names that differ in one word are siblings. Whether they are shards is decided by the runs in the
 * window that have reports of several of them:
 *
 *   - if they hold the same tests they are not, whatever they are called;
 *   - if they hold different tests, and tests move between them, they are;
 *   - if they hold different tests and are numbered from 0 or 1, they are;
 *   - otherwise the names decide; see records/shard.h.
 */
#ifndef FG_STATS_HISTORY_SHARDS_H
#define FG_STATS_HISTORY_SHARDS_H

#include "stats/history/history.h"

/* Fills in `job_names`, `names` and `cell_names`, and each job's `cell`. Jobs must be ranked. */
void fg_shards_join(struct fg_history *history);

/* Sets what each job says about its cell's other shards. Jobs must be ranked by their new cells. */
void fg_shards_mark_coverage(struct fg_history *history);

/* Finds the shard in any job's name, even one that the history does not have. */
bool fg_shards_find(const struct fg_history *history, const char *name, struct fg_shard *shard);

/* The number in `cell_names` for a job of that name, or FG_NONE. */
uint32_t fg_shards_cell_of(const struct fg_history *history, const char *name);

#endif
