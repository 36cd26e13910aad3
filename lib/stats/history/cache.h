/*
 * The cache on disk behind fg-stats --cache, which saves parsing old observations on every sweep.
 * It is a folder with an entry for each input file that begins before the window. An entry holds
 * the file as a pack (pack.h), and is named by the SHA-256 of the file's bytes. So a file that has
 * changed has no entry, and is parsed. The folder may be removed at any time: the history is the
 * same with it as without.
 */
#ifndef FG_STATS_HISTORY_CACHE_H
#define FG_STATS_HISTORY_CACHE_H

#include "stats/history/history.h"

/* The path that the file's entry would have, which the caller frees. NULL if it is a pipe. */
char *fg_history_cache_path(const char *folder, const char *path);

/* Like fg_history_read(), but uses `entry` if that is there and intact. `entry` may be NULL. */
void fg_history_read_cached(struct fg_history *history, const char *path, const char *entry);

/*
 * Reads all of `paths`, a list that ends with NULL, and brings the cache up to date: it writes the
 * entries that are missing or damaged, and removes those of other files. Other processes may read
 * the folder meanwhile, but not write to it.
 */
void fg_history_read_and_cache(struct fg_history *history, const char *const *paths,
			       const char *folder);

#endif
