/*
 * The ledger and the other files of records have fixed names, so copying one store over another
 * overwrites them. Each therefore has a snapshot that is named by its content. Where snapshots of
 * two stores meet, the file becomes their union.
 */
#ifndef FG_STORE_JSONL_SNAPSHOTS_H
#define FG_STORE_JSONL_SNAPSHOTS_H

#include <stdbool.h>

/*
 * Leaves each file with one snapshot, of itself. A lone older snapshot is dropped, so that a
 * person's edit stays, unless the file may have been `overwritten` by a store that has none.
 */
void fg_snapshots_update(const char *store, bool overwritten);

/* Whether a file has more than one snapshot, as after a copy. */
bool fg_snapshots_differ(const char *store);

/* Updates one file, if it is among those of a store. The store's lock is not needed. */
void fg_snapshots_update_file(const char *path);

/* Adds to each file the lines of another store's that it lacks. */
void fg_snapshots_merge(const char *store, const char *from);

#endif
