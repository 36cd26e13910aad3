/*
 * Retention of saved sweeps (save.h), by their number and their size. It also covers superseded
 * segments: files of rows that the store has replaced, and keeps only because a sweep's replay
 * script reads them. fg-store calls it when it tidies, with the store's lock held. Errors end the
 * program.
 */
#ifndef FG_STORE_SWEEPS_TRIM_H
#define FG_STORE_SWEEPS_TRIM_H

/*
 * Removes all but `keep` saved sweeps, oldest first and never the latest, and then the superseded
 * segments that no sweep reads. If the rest take over 10 times the size of the store's tables, and
 * over 20 MB, it compresses them, and then removes further ones. A sweep that the user has renamed
 * is left alone.
 */
void fg_sweeps_trim(const char *store, long keep);

#endif
