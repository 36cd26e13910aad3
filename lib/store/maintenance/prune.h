/* Removes old runs from a store's tables. */
#ifndef FG_STORE_MAINTENANCE_PRUNE_H
#define FG_STORE_MAINTENANCE_PRUNE_H

#include "store/tables/update.h"

struct fg_prune_options {
	fg_time before; /* or FG_NO_TIME, to go by `keep_days` */
	long keep_days; /* counted back from the newest result, or from now if that is earlier */
	bool dry_run;
	bool list; /* print the runs that go */
};

/* Commits the update. */
void fg_prune(struct fg_update *update, const struct fg_prune_options *pruning);

/* Whether enough has aged since the last pruning to pay for another. It reads no table. */
bool fg_prune_is_due(const char *store, long keep_days, fg_time newest);

#endif
