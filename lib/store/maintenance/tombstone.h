/*
 * Tombstones, with which `fg-store forget` deletes a run for good. A tombstone is a small immutable
 * file that lists the run's jobs, in the form of a job index. It travels with any copy of the
 * store, and keeps the run from being added or merged in again. Errors end the program.
 */
#ifndef FG_STORE_MAINTENANCE_TOMBSTONE_H
#define FG_STORE_MAINTENANCE_TOMBSTONE_H

#include "store/tables/update.h"

/*
 * Writes a tombstone for the run, in `workflow` or, if that is NULL, in the one workflow that has
 * it. Dies if there is no such run, or several. fg_tombstones_apply() then removes its rows.
 */
void fg_tombstone_write(struct fg_update *update, const char *run, const char *workflow);

/* Deletes the rows that new tombstones name, and adds to `removed` how many each table lost. */
void fg_tombstones_apply(struct fg_update *update, long removed[FG_TABLES]);

/* The jobs of all the applied tombstones, as one index, which the caller frees. */
struct fg_job_index *fg_tombstones_read(const struct fg_update *update);

/* Copies another store's tombstones to this one, where they count as new. */
void fg_tombstones_copy(struct fg_update *update, const char *from);

/* Returns what is wrong with the tombstone of this name, such as "is missing", or NULL. */
const char *fg_tombstone_problem(const char *store, const char *name);

#endif
