/* The store's folder, format and lock; see flakeguard-store(5). Trouble ends the program. */
#ifndef FG_STORE_STORE_H
#define FG_STORE_STORE_H

#define FG_STORE_DEFAULT ".flakeguard/store"
#define FG_STORE_FORMAT 1

#include <stdbool.h>

bool fg_is_store(const char *path);

/* Dies unless there is a store at `store` in a format that this release reads. */
void fg_store_check(const char *store);

/* The same, but first makes the store if the folder is missing or empty. */
void fg_store_make(const char *store);

/*
 * Takes the store's one lock and holds it until this process and its children have ended. A child
 * that asks for it again gets it at once. Exits 75 if it stays busy for `wait` seconds.
 */
void fg_store_lock(const char *store, long wait);

/* Removes a file, or a folder with all that it holds. Links are not followed. */
void fg_store_remove(const char *path);

#endif
