/* The runs, cells, weeks and jobs that the page draws, numbered alike in every record. */
#ifndef FG_STATS_CHARTS_AXES_H
#define FG_STATS_CHARTS_AXES_H

#include "stats/history/history.h"

enum { FG_GRID_RUNS = 90, FG_GRID_CELLS = 2000, FG_WEEKS = 105, FG_NUMBERED_JOBS = 50000 };

/* Each table gives a position on its axis, or FG_NONE. */
struct fg_axes {
	uint32_t *column_of_run, *week_of_run, *row_of_cell, *number_of_job;
	uint32_t columns, weeks, rows;
};

/* The history has been arranged. The axes depend on its jobs alone, not on their tests. */
struct fg_axes fg_axes_new(const struct fg_history *history);
void fg_axes_release(struct fg_axes *axes);

/* Midnight in UTC of the Monday on or before `time`. */
fg_time fg_week_start(fg_time time);

/* Whether it is one of the summary's jobs: the mainline's, in the window, with a known end. */
bool fg_job_counts(const struct fg_history *history, const struct fg_job *job);

/* Needs the summaries of all tests to be pooled. */
static inline bool fg_job_ended_red(const struct fg_job *job)
{
	return job->conclusion == FG_JOB_RED || (job->red && job->conclusion != FG_JOB_GREEN);
}

static inline const struct fg_job *fg_history_ranked_job(const struct fg_history *history,
							 size_t rank)
{
	return &history->jobs.items[history->ranked_jobs.items[rank]];
}

#endif
