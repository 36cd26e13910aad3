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

/*
 * Adds the paths of all reports at `where`, old or new, and sorts `paths`. A file that `where`
 * names or matches as a glob always counts. In a folder, an XML or JSON file counts if it holds a
 * report, and another if its extension is that of a format in formats/registry.c.
 */
void fg_fresh_list_reports(const char *where, fg_strings *paths);

/*
 * Notes the reports at `report_paths` in the set `old`, before the suite runs. It may sleep two
 * seconds where file times are whole seconds.
 */
void fg_fresh_note_old_reports(const fg_strings *report_paths, struct fg_map *old);

/* Whether no report in `old` had both this time and these contents. So a moved file is old. */
bool fg_fresh_is_new(const struct fg_map *old, const char *path);

#endif
