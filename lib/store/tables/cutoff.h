/*
 * A store that was pruned remembers up to when, so that the same old input cannot fill it again.
 * Runs go whole: half of one would pass for a later run, or have its passes inferred.
 */
#ifndef FG_STORE_TABLES_CUTOFF_H
#define FG_STORE_TABLES_CUTOFF_H

#include "base/map.h"
#include "base/timestamp.h"

/* FG_NO_TIME if the store was never pruned. */
fg_time fg_cutoff_read(const char *store);
void fg_cutoff_write(const char *store, fg_time horizon);

/* The latest time of each run, in either table. Zero it to start. */
struct fg_run_ages {
	struct fg_map runs;
	FG_ARRAY(fg_time) latest;
};

/* `job` is the key of a job. Returns the number of its run. */
uint32_t fg_run_ages_note(struct fg_run_ages *ages, const char *job, fg_time time);

/* A run with no time, or a wrong one, is never old. */
bool fg_run_is_older(const struct fg_run_ages *ages, uint32_t run, fg_time horizon);
void fg_run_ages_release(struct fg_run_ages *ages);

/*
 * A sweep remembers which reports are stored, in the index. That must be forgotten when the store
 * loses a segment, and when its horizon is removed or moved back, which the second call checks.
 * Both need the lock.
 */
void fg_cutoff_check_known_reports(const char *store);

#endif
