/*
 * Snapshots of the store's files of records: the ledger, the screened runs and the logs. Those
 * files have fixed names, so copying one store over another overwrites them. Each therefore also
 * has a copy that is named by its SHA-256, which survives. Where two stores' snapshots meet, the
 * file is rebuilt as the union of their lines. fg-store and fg-act keep them current. Errors end
 * the program.
 */
#ifndef FG_STORE_JSONL_SNAPSHOTS_H
#define FG_STORE_JSONL_SNAPSHOTS_H

#include <stdbool.h>

/*
 * Leaves each file with one snapshot, of its current contents, after merging in any others. A
 * single outdated snapshot is not merged, so that a person's edit of the file stands, unless the
 * file may have been `overwritten` by a store that has no snapshots.
 */
void fg_snapshots_update(const char *store, bool overwritten);

/* Whether a file has more than one snapshot, as after a copy. */
bool fg_snapshots_differ(const char *store);

/* The same for one file, if `path` is such a file in a store. The store's lock is not needed. */
void fg_snapshots_update_file(const char *path);

/* Adds to each file the lines that it lacks from the store at `from`. */
void fg_snapshots_merge(const char *store, const char *from);

#endif
