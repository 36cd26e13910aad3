#include "stats/charts/axes.h"

#include <stdlib.h>

fg_time fg_axes_week_start(fg_time time)
{
	const fg_time week = 7 * FG_DAY, a_monday = 4 * FG_DAY;

	return time - ((time - a_monday) % week + week) % week;
}

static uint32_t *new_table(size_t count)
{
	uint32_t *table = fg_alloc(count, sizeof(*table));

	for (size_t i = 0; i < count; i++)
		table[i] = FG_NONE;
	return table;
}

/*
 * Positions are given out from the newest run, so that limits cut off the oldest. This reverses
 * them.
 */
static void reverse_positions(uint32_t *table, size_t count, uint32_t positions)
{
	for (size_t i = 0; i < count; i++)
		if (table[i] != FG_NONE)
			table[i] = positions - 1 - table[i];
}

static void place_run(struct fg_axes *axes, uint32_t run, fg_time time, fg_time *week)
{
	if (axes->columns < FG_GRID_RUNS)
		axes->column_of_run[run] = axes->columns++;
	if (time == FG_NO_TIME)
		return;
	if (fg_axes_week_start(time) != *week && axes->weeks < FG_WEEKS) {
		*week = fg_axes_week_start(time);
		axes->weeks++;
	}
	if (fg_axes_week_start(time) == *week)
		axes->week_of_run[run] = axes->weeks - 1;
}

/* Numbers, in the order of their names, the cells that fg_axes_new() has marked with a 0. */
static void place_cells(struct fg_axes *axes, const struct fg_history *history)
{
	uint32_t *order = fg_map_sorted(&history->cell_names);

	for (uint32_t i = 0; i < fg_map_count(&history->cell_names); i++) {
		uint32_t *row = &axes->row_of_cell[order[i]];

		*row = *row != FG_NONE && axes->rows < FG_GRID_CELLS ? axes->rows++ : FG_NONE;
	}
	free(order);
}

struct fg_axes fg_axes_new(const struct fg_history *history)
{
	struct fg_axes axes = {
		.column_of_run = new_table(history->runs.count),
		.week_of_run = new_table(history->runs.count),
		.row_of_cell = new_table(fg_map_count(&history->cell_names)),
		.number_of_job = new_table(history->jobs.count),
	};
	uint32_t run = FG_NONE, numbered = 0;
	fg_time week = FG_NO_TIME;
	bool numbering = true;

	for (size_t rank = history->ranked_jobs.count; rank-- > 0;) {
		const struct fg_job *job = fg_history_ranked_job(history, rank);

		if (!fg_job_counts(history, job))
			continue;
		if (job->run != run) {
			run = job->run;
			numbering = numbered < FG_NUMBERED_JOBS;
			place_run(&axes, run, history->runs.items[run].time, &week);
		}
		if (numbering)
			axes.number_of_job[history->ranked_jobs.items[rank]] = numbered++;
		if (axes.column_of_run[run] != FG_NONE)
			axes.row_of_cell[job->cell] = 0;
	}
	reverse_positions(axes.column_of_run, history->runs.count, axes.columns);
	reverse_positions(axes.week_of_run, history->runs.count, axes.weeks);
	reverse_positions(axes.number_of_job, history->jobs.count, numbered);
	place_cells(&axes, history);
	return axes;
}

void fg_axes_release(struct fg_axes *axes)
{
	free(axes->column_of_run);
	free(axes->week_of_run);
	free(axes->row_of_cell);
	free(axes->number_of_job);
}
