/*
 * The last step in building a timeline. It follows the test through each cell to find streaks (runs
 * in a row in which every try failed), past breaks, and cells in which the test no longer runs.
 */
#ifndef FG_STATS_TIMELINE_STREAKS_H
#define FG_STATS_TIMELINE_STREAKS_H

#include "stats/timeline/timeline.h"

/*
 * Sets `previous`, `next` and `in_long_streak` in the mainline's cell runs, and
 * `last`, `streak`, `streak_start` and `retired` in the cells.
 */
void fg_streaks_mark(struct fg_timeline *timeline);

#endif
