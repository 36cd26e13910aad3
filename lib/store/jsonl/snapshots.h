/*
 * Snapshots of the store's files of records: the ledger of actions taken, and those of screened.h,
 * logs.h and findings.h. Those files have fixed names, so copying one store over another overwrites
 * them. Each therefore also has a copy that is named by its SHA-256, which survives. Where two
 * stores' snapshots meet, the file is rebuilt as the union of their lines. fg-store and fg-act keep
 * them current. Errors end the program.
 */
#ifndef FG_STORE_JSONL_SNAPSHOTS_H
#define FG_STORE_JSONL_SNAPSHOTS_H

#include <stdbool.h>

/*
 * Leaves each file with one snapshot, of its current contents, after merging in any others. If a
 * file differs from its only snapshot, a person is taken to have edited it, and the file wins. Set
 * `overwritten` if another store may have been copied over this one; that snapshot is then merged
 * too. It needs the store's lock.
 */
void fg_snapshots_update(const char *store, bool overwritten);

/* Whether a file has more than one snapshot, as after a copy. */
bool fg_snapshots_differ(const char *store);

/*
 * fg_snapshots_update() for the one file at `path`, with no need of the store's lock. It does
 * nothing unless that is one of those files in a store.
 */
void fg_snapshots_update_file(const char *path);

/* Adds to each file the lines that it lacks from the store at `from`. */
void fg_snapshots_merge(const char *store, const char *from);

#endif
