/*
 * Decides which failures on unmerged code are evidence: those in a merge queue, on pull requests
 * and on other branches. Any one of them may be its author's bug, which also fails the branches
 * stacked on it and the queue's entries behind it. So a way of failing counts only when it has come
 * back more often than such bugs explain. flakeguard-verdicts(7) gives the rule; timeline.c applies
 * it.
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
