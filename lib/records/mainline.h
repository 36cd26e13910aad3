/*
 * Which branch is the mainline: the one whose failures are the project's own, and not those of a
 * change under review. The statistics, the gate and fg-fetch all ask here, so that they agree.
 */
#ifndef FG_RECORDS_MAINLINE_H
#define FG_RECORDS_MAINLINE_H

#include "base/map.h"

/* A pointer into `branch`, past any "refs/heads/". */
const char *fg_branch_short_name(const char *branch);

/*
 * The mainline's name: `configured` (the setting `branch`) unless it is NULL; else main or master,
 * if it is among the keys of `branches`; else `fallback`, such as the busiest branch. The result is
 * a constant, or points into one of those two arguments.
 */
const char *fg_mainline_choose(const char *configured, const struct fg_map *branches,
			       const char *fallback);

/*
 * Whether `branch` is the mainline. If the caller could not learn the mainline's name, it passes
 * NULL or "", and then either main or master is taken for it.
 */
bool fg_mainline_matches(const char *mainline, const char *branch);

#endif
