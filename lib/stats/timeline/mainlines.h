/*
 * Keeps a break on one mainline from looking like a flake among the passes of another, or of the
 * merge queue. timeline.c calls it before it looks for streaks.
 */
#ifndef FG_STATS_TIMELINE_MAINLINES_H
#define FG_STATS_TIMELINE_MAINLINES_H

#include "stats/timeline/timeline.h"

/*
 * While a test fails run after run in a cell of one mainline, only that mainline speaks for the
 * cell: this excludes the results of other code, from the pass before the streak to the one after.
 */
void fg_mainlines_separate(struct fg_timeline *timeline);

#endif
