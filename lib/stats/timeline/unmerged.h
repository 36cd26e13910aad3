/*
 * Keeps authors' bugs out of a timeline. Of the failures in a merge queue, on pull requests and on
 * other branches, it takes as evidence just those that episodes.h allows. timeline.c calls it.
 */
#ifndef FG_STATS_TIMELINE_UNMERGED_H
#define FG_STATS_TIMELINE_UNMERGED_H

#include "stats/timeline/timeline.h"

/*
 * Moves the failures that prove nothing from `cell_runs` to `branch_cell_runs`, and fills in
 * the members from `branch_evidence` on, and the passes on a retry. It looks only at the window.
 */
void fg_unmerged_weigh(struct fg_timeline *timeline);

#endif
