/* Compaction: joining segments, which then take less room and open faster. */
#ifndef FG_STORE_MAINTENANCE_COMPACT_H
#define FG_STORE_MAINTENANCE_COMPACT_H

#include "store/tables/update.h"

/* Joins each table's segments into one. */
void fg_compact_all(struct fg_update *update);

/* Joins small neighbours where that pays. The work does not grow with the store. */
void fg_compact_small(struct fg_update *update);

/* Whether so many small segments have piled up that they slow down every program. */
bool fg_compact_is_due(struct fg_update *update);

#endif
