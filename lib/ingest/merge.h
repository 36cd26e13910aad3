/*
 * Merging rows that another store or an older release wrote into a store's catalog. That covers
 * `fg-store merge`, the migration from format 1, and the union after one store was copied over
 * another. Every program that opens a store's tables does the last two first. Errors, and damaged
 * files, end the program.
 */
#ifndef FG_INGEST_MERGE_H
#define FG_INGEST_MERGE_H

#include "ingest/batch.h"

/*
 * Adds to the update the rows and tombstones in the store's folders that its newest catalog does
 * not list (store/tables/inventory.h). It needs the lock.
 */
void fg_merge_pending(struct fg_update *update);

/* For writers: commits any such merge, and then begins a fresh update. It needs the lock. */
void fg_merge_and_begin(struct fg_update *update, const char *store);

/*
 * For readers: commits any such merge, unless a writer has the lock and so has done it already. A
 * store of format 1 is left as it is. Dies if there is no store.
 */
void fg_merge_if_unlocked(const char *store);

/*
 * Adds another store's rows and tombstones to the update, and counts the rows. Its ledger and other
 * files of records are merged at once, without waiting for the commit.
 */
void fg_merge_store(struct fg_update *update, const char *from, struct fg_row_counts *counts);

#endif
