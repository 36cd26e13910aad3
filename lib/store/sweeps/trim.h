/* The saved sweeps, and the superseded segments that they need for a replay. Hold the lock. */
#ifndef FG_STORE_SWEEPS_TRIM_H
#define FG_STORE_SWEEPS_TRIM_H

/*
 * Removes all but `keep` saved sweeps, oldest first and never the latest, and then the superseded
 * segments that no sweep names. If the rest take more than 10 times the history and more than
 * 20 MB, it compresses them, and then removes further ones.
 */
void fg_sweeps_trim(const char *store, long keep);

#endif
