/*
 * The pruning cutoff: the time before which a store's runs have been deleted. The store remembers
 * it, so that old input cannot fill it again. Pruning sets it; lib/ingest and fg-fetch obey it. A
 * run is kept or dropped whole, by its latest time, since half of a run would pass for a different
 * run, or have its missing results inferred as passes.
 */
#ifndef FG_STORE_TABLES_CUTOFF_H
#define FG_STORE_TABLES_CUTOFF_H

#include "base/map.h"
#include "base/timestamp.h"

/* Reading gives FG_NO_TIME if the store was never pruned. Writing needs the lock. */
fg_time fg_cutoff_read(const char *store);
void fg_cutoff_write(const char *store, fg_time cutoff);

/* The latest time of each run, to compare with a cutoff. Zero it to start. */
struct fg_run_ages {
	struct fg_map runs;
	FG_ARRAY(fg_time) latest;
};

/*
 * Records a time for the run of this job key (store/segments/rows.h), and returns the run's number.
 * With FG_NO_TIME the run keeps the time that it has, if any.
 */
uint32_t fg_run_ages_add(struct fg_run_ages *ages, const char *job, fg_time time);

/* A run with no time, or an implausible one, is never older. */
bool fg_run_is_older(const struct fg_run_ages *ages, uint32_t run, fg_time cutoff);
void fg_run_ages_release(struct fg_run_ages *ages);

/*
 * If the user has removed the cutoff or moved it back, this discards the list of known reports
 * (known_reports.h), so that the pruned ones are read again. It needs the lock.
 */
void fg_cutoff_check_known_reports(const char *store);

#endif
