/*
 * Compaction: concatenating a table's segments, its files of rows, into larger ones, which take
 * less room and open faster. fg-store does it on request, after a sweep, and when additions have
 * piled up. The caller commits the update.
 */
#ifndef FG_STORE_MAINTENANCE_COMPACT_H
#define FG_STORE_MAINTENANCE_COMPACT_H

#include "store/tables/update.h"

/* Leaves each table with one segment at most. */
void fg_compact_all(struct fg_update *update);

/*
 * Concatenates small segments that are next to each other. The work does not grow with the size of
 * the store.
 */
void fg_compact_small(struct fg_update *update);

/* Whether so many small segments have piled up that they slow down every program. */
bool fg_compact_is_due(struct fg_update *update);

#endif
