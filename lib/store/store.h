/*
 * The store: the folder in which FlakeGuard keeps one project's history. This header has what all
 * of its users need: finding or making the folder, its two locks, and access to its files by the
 * names in layout.h. Errors end the program.
 *
 * The rest of the store is in the folders beside this file:
 *   segments/     the immutable, compressed files that hold rows
 *   tables/       the catalog of those files, and how to read or change it as a transaction
 *   maintenance/  compaction, pruning, tombstones, checking and repair
 *   jsonl/        the files of records: fg-screen's results, causes from CI logs, a model's holds
 *   sweeps/       what each run of fg-sweep leaves: its input, its output and a replay script
 *   verbs/        the verbs of fg-store
 * lib/ingest decides which new rows go in, and lib/sync shares them with other machines.
 * flakeguard-store(5) describes it all for users.
 */
#ifndef FG_STORE_STORE_H
#define FG_STORE_STORE_H

#include "base/text.h"
#include "store/layout.h"

#define FG_STORE_FORMAT 2

/* The path of one of the names in layout.h. The caller frees it. */
char *fg_store_path(const char *store, const char *name);
bool fg_store_has(const char *store, const char *name);

/* Adds a file's bytes to `out`. Returns false if there is no such file. */
bool fg_store_read(const char *store, const char *name, struct fg_buf *out);

/* Replaces a file of the store atomically, and makes its folder if need be. */
void fg_store_write(const char *store, const char *name, const void *bytes, size_t length);

/* Whether the folder is a store, of any format. */
bool fg_store_exists(const char *path);

/* Returns the number of the store's format. Dies if there is no store, or its format is too new. */
long fg_store_check(const char *store);

/* Records that the store has FG_STORE_FORMAT. Older releases refuse it from then on. */
void fg_store_write_format(const char *store);

/* Dies if the folder holds anything but a store, or a baseline. */
void fg_store_check_vacant(const char *store);

/* Makes a store if the folder is missing or empty. Dies if the folder holds anything else. */
void fg_store_make(const char *store);

/*
 * Takes the writers' lock, and holds it until this process and its children have ended. A child
 * that asks for it again gets it at once. Exits with status 75 if it stays busy for `wait` seconds.
 */
void fg_store_lock(const char *store, long wait);

/*
 * The same without waiting. Returns false if the store is busy or read-only. Call fg_store_unlock()
 * afterwards in either case.
 */
bool fg_store_try_lock(const char *store);

/* Releases a lock that this process took itself. An inherited lock is left alone. */
void fg_store_unlock(void);

/*
 * Takes the readers' shared lock, which lets writers commit but stops them deleting files. It lasts
 * until the descriptor is closed, here and in every child. Returns -1 if the store has no tables
 * yet.
 */
int fg_store_start_reading(const char *store);

/*
 * Takes the readers' lock exclusively, to delete files, until the descriptor is closed. Returns -1
 * at once if somebody is reading, or the store has no tables yet.
 */
int fg_store_exclude_readers(const char *store);

/* Renames a file or folder of the store. */
void fg_store_move_in(const char *store, const char *from_name, const char *to_name);

/* Like rm -rf, for a path or for a name in the store. Links are not followed. */
void fg_store_remove(const char *path);
void fg_store_remove_in(const char *store, const char *name);

/* Removes the temporary files that killed writers left in a folder. No one may be writing there. */
void fg_store_remove_stale(const char *store, const char *folder);

/* Adds the names in one of the store's folders to `names`. A missing folder counts as empty. */
void fg_store_list(const char *store, const char *folder, fg_strings *names);

#endif
