/*
 * Tells the reports that a suite has just written from those that were there before. It compares
 * each file with itself, never with the clock.
 */
#ifndef FG_SUITE_FRESH_H
#define FG_SUITE_FRESH_H

#include "base/map.h"
#include "base/text.h"

/* Adds the paths of the reports at a file, folder or glob. */
void fg_find_reports(const char *place, fg_strings *paths);

/* Before the suite runs: adds the date and contents of each report at `places` to `old`. */
void fg_note_old_reports(const fg_strings *places, struct fg_map *old);

/* Whether a report's date or contents are new. A file that was only moved is not fresh. */
bool fg_report_is_fresh(const struct fg_map *old, const char *path);

#endif
