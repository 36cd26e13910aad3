/*
 * Forgetting a run for good. A tombstone is a small file, named by its content, that lists the
 * run's jobs as a job index does. It travels with a copy of the store, and keeps the run from
 * coming back.
 */
#ifndef FG_STORE_MAINTENANCE_TOMBSTONE_H
#define FG_STORE_MAINTENANCE_TOMBSTONE_H

#include "store/tables/update.h"

/*
 * Writes a tombstone for the run, in `workflow` or, if that is NULL, in the one workflow that has
 * it. Dies if there is no such run. fg_tombstones_apply() then removes its rows.
 */
void fg_tombstone_write(struct fg_update *update, const char *run, const char *workflow);

/* Removes the rows that the new tombstones name, and adds their numbers to `removed`. */
void fg_tombstones_apply(struct fg_update *update, long removed[FG_TABLES]);

/* The jobs of all the tombstones that the catalog obeys, as one index. */
struct fg_job_index *fg_tombstones_read(const struct fg_update *update);

/* Makes another store's tombstones new ones of this store. */
void fg_tombstones_copy(struct fg_update *update, const char *from);

/* NULL, or what is wrong with the tombstone of this name. */
const char *fg_tombstone_problem(const char *store, const char *name);

#endif
