/* The store's folder, format and lock; see flakeguard-store(5). Trouble ends the program. */
#ifndef FG_STORE_STORE_H
#define FG_STORE_STORE_H

#include "base/text.h"
#include "store/layout.h"

#define FG_STORE_FORMAT 2

/* The path of one of the names in layout.h. The caller frees it. */
char *fg_store_path(const char *store, const char *name);
bool fg_store_has(const char *store, const char *name);

/* Replaces a file of the store atomically, and makes its folder if need be. */
void fg_store_write(const char *store, const char *name, const void *bytes, size_t length);

bool fg_store_exists(const char *path);

/* Dies unless there is a store at `store` in a format that this release reads, and returns that. */
long fg_store_check(const char *store);

/* Marks the store as having FG_STORE_FORMAT, after which older releases leave it alone. */
void fg_store_write_format(const char *store);

/* Makes the store if the folder is missing or empty, and checks it. */
void fg_store_make(const char *store);

/*
 * Takes the store's one lock and holds it until this process and its children have ended. A child
 * that asks for it again gets it at once. Exits 75 if it stays busy for `wait` seconds.
 */
void fg_store_lock(const char *store, long wait);

/* The same, but false at once if the store is busy or cannot be written. */
bool fg_store_try_lock(const char *store);

/* Lets go of a lock that this process took itself, and not of one that it inherited. */
void fg_store_unlock(void);

/*
 * Says that somebody is reading, so that no writer removes a file. That lasts until the descriptor
 * is closed, here and in every child. Returns -1 if the store has no tables yet.
 */
int fg_store_start_reading(const char *store);

/* Keeps new readers waiting until the descriptor is closed. Returns -1 if somebody is reading. */
int fg_store_exclude_readers(const char *store);

/* Removes a file, or a folder with all that it holds. Links are not followed. */
void fg_store_remove(const char *path);
void fg_store_remove_in(const char *store, const char *name);

/* Adds the names in one of the store's folders, which need not exist. */
void fg_store_list(const char *store, const char *folder, fg_strings *names);

#endif
