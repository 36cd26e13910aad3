/*
 * Brings rows that another store or an older release wrote into a store's catalog: the migration
 * from format 1, the union after one store was copied over another, and fg-store merge.
 */
#ifndef FG_INGEST_MERGE_H
#define FG_INGEST_MERGE_H

#include "ingest/batch.h"

/* Puts into the update all that the store's folders hold beyond its catalog. Dies of damage. */
void fg_merge_pending(struct fg_update *update);

/* Begins an update of a store that is migrated and joined, with that much already committed. */
void fg_merge_and_begin(struct fg_update *update, const char *store);

/*
 * For readers: joins what was copied into the store, unless a writer is at work, which will have
 * done so. A store of format 1 is left as it is.
 */
void fg_merge_if_unlocked(const char *store);

/* Puts another store's results and jobs into the update, and adds its records to the ledger. */
void fg_merge_store(struct fg_update *update, const char *from, struct fg_row_counts *counts);

#endif
