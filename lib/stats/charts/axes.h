/*
 * The axes of the HTML report's charts: a grid of runs by cells, a trend by week, and the list of
 * red jobs. The summary record names the positions once, and each test's record refers to them by
 * number, which keeps those records small. Where a history exceeds a limit, the newest runs are
 * kept.
 */
#ifndef FG_STATS_CHARTS_AXES_H
#define FG_STATS_CHARTS_AXES_H

#include "stats/history/history.h"

enum { FG_GRID_RUNS = 90, FG_GRID_CELLS = 2000, FG_WEEKS = 105, FG_NUMBERED_JOBS = 50000 };

struct fg_axes {
	/* From a number in the history to a position on an axis, or FG_NONE if it is not drawn. */
	uint32_t *column_of_run, *week_of_run, *row_of_cell, *number_of_job;
	uint32_t columns, weeks, rows; /* the lengths of the axes */
};

/* The history has been arranged. The axes depend on its jobs alone, not on their tests. */
struct fg_axes fg_axes_new(const struct fg_history *history);
void fg_axes_release(struct fg_axes *axes);

/* Midnight in UTC of the Monday on or before `time`. */
fg_time fg_axes_week_start(fg_time time);

#endif
