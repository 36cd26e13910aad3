/*
 * A folder that spares reading old observations again. It has an entry for each file that begins
 * before the window: the file's history in packed form, under the SHA-256 of the file's bytes. So a
 * file that has changed or been damaged has no entry, and is read. The folder may be removed at any
 * time, and the history is the same with it as without.
 */
#ifndef FG_STATS_HISTORY_CACHE_H
#define FG_STATS_HISTORY_CACHE_H

#include "stats/history/history.h"

/* The path that the file's entry would have, which the caller frees. NULL for a pipe. */
char *fg_history_cache_path(const char *folder, const char *path);

/* Like fg_history_read(), and quicker if `entry` is there and whole. It writes nothing. */
void fg_history_read_cached(struct fg_history *history, const char *path, const char *entry);

/*
 * Reads all of `paths`, which end with NULL, in that way. It adds the entries that are missing or
 * damaged, and removes those of other files. Others may read the folder meanwhile, but not write.
 */
void fg_history_read_and_cache(struct fg_history *history, const char *const *paths,
			       const char *folder);

#endif
