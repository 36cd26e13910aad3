/* The saved sweeps, and the superseded segments that they need for a replay. Hold the lock. */
#ifndef FG_STORE_SWEEPS_H
#define FG_STORE_SWEEPS_H

/* Moves a superseded segment to where saved sweeps find it; and removes all that are there. */
void fg_store_keep_joined(const char *store, const char *segment);
void fg_store_remove_joined(const char *store);

/*
 * Removes all but `keep` saved sweeps, oldest first and never the latest, and then the superseded
 * segments that no sweep names. If the rest take more than 10 times the history and more than
 * 20 MB, it compresses them, and then removes further ones.
 */
void fg_store_trim_sweeps(const char *store, long keep);

#endif
