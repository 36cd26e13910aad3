/*
 * Finds the reports that a suite has just written, and tells them from stale ones that an earlier
 * run left. A stale report could make a suite that never started look green.
 *
 * Each report's modification time and contents are noted before the run and compared afterwards.
 * They are never compared with the clock, which may be wrong.
 */
#ifndef FG_SUITE_FRESH_H
#define FG_SUITE_FRESH_H

#include "base/map.h"
#include "base/text.h"

/* Adds the paths of all reports, old or new, at a file, folder or glob, and sorts them. */
void fg_fresh_list_reports(const char *where, fg_strings *paths);

/* Call this before the suite runs. It may sleep two seconds where file times are whole seconds. */
void fg_fresh_note_old_reports(const fg_strings *report_paths, struct fg_map *old);

/*
 * Whether a report's time or contents are not among the `old`. A file that was only moved is old.
 */
bool fg_fresh_is_new(const struct fg_map *old, const char *path);

#endif
