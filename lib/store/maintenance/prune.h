/*
 * Pruning: deleting old runs from a store's tables, for `fg-store prune` and for the upkeep after a
 * sweep. It also advances the cutoff (store/tables/cutoff.h), which keeps those runs from being
 * added again.
 */
#ifndef FG_STORE_MAINTENANCE_PRUNE_H
#define FG_STORE_MAINTENANCE_PRUNE_H

#include "store/tables/update.h"

struct fg_prune_options {
	fg_time before; /* or FG_NO_TIME, to go by `keep_days` */
	long keep_days; /* counted back from the newest result, or from now if that is earlier */
	bool dry_run;
	bool list; /* print the runs that are deleted, and their total */
};

/* Prunes, and commits the update. If it is killed, running it again finishes the work. */
void fg_prune(struct fg_update *update, const struct fg_prune_options *prune_options);

/*
 * Whether pruning is worth its cost: it would advance the cutoff by an eighth of `keep_days` or
 * more, or the last pruning was interrupted. False if `keep_days` is 0. `newest` is the time of the
 * newest result. It reads no table.
 */
bool fg_prune_is_due(const char *store, long keep_days, fg_time newest);

#endif
