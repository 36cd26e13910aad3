#include "stats/timeline/streaks.h"

#include <stdlib.h>

/* When the test ran in one cell. A step counts the runs in which it ran anywhere. */
struct presence {
	long cell_runs, first_step, last_step;
	bool in_window;
};

/*
 * A cell is retired when the test has been missing from it for far longer than its usual gap. A
 * cell that ran only once is given the gap that an average cell has.
 *
 * It is also retired if the test ran in the window, but not there. Pruning the store would forget
 * such a cell, and pruning must not change a result.
 */
static void find_retired(struct fg_timeline *timeline)
{
	const struct fg_priors *priors = timeline->priors;
	struct presence *seen = fg_alloc(timeline->cells.count, sizeof(*seen));
	long step = 0, cell_runs = 0;
	uint32_t run = FG_NONE;
	bool in_window = false;

	for (size_t i = 0; i < timeline->cell_runs.count; i++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[i];
		struct presence *cell = &seen[cell_run->cell];

		if (cell_run->outcome == FG_CELL_SKIPPED)
			continue;
		step += cell_run->run != run;
		run = cell_run->run;
		cell_runs++;
		if (!cell->cell_runs++)
			cell->first_step = step;
		cell->last_step = step;
		in_window = cell->in_window = i >= timeline->window;
	}
	for (size_t i = 0; i < timeline->cells.count; i++) {
		const struct presence *cell = &seen[i];
		long gap = cell->cell_runs > 1
				   ? (cell->last_step - cell->first_step) / (cell->cell_runs - 1)
				   : (long)timeline->cells.count * step / FG_MAX(cell_runs, 1);

		timeline->cells.items[i].retired =
			!cell->cell_runs || cell->in_window != in_window ||
			step - cell->last_step >=
				FG_MAX(priors->retire_runs, priors->retire_gaps * gap);
	}
	free(seen);
}

/* The length of the streak that ends at `last`. */
static uint32_t streak_length(const struct fg_cell_run *cell_runs, uint32_t last)
{
	uint32_t length = 0;

	for (uint32_t at = last; at != FG_NONE && cell_runs[at].outcome == FG_CELL_ALL_FAILED;
	     at = cell_runs[at].previous)
		length++;
	return length;
}

static bool ends_streak(const struct fg_cell_run *cell_runs, uint32_t at)
{
	return cell_runs[at].outcome == FG_CELL_ALL_FAILED &&
	       (cell_runs[at].next == FG_NONE ||
		cell_runs[cell_runs[at].next].outcome != FG_CELL_ALL_FAILED);
}

static void mark_long_streaks(struct fg_timeline *timeline, const struct fg_cell_history *cell)
{
	struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	uint32_t length = 0;

	for (uint32_t at = cell->last; at != FG_NONE; at = cell_runs[at].previous) {
		if (ends_streak(cell_runs, at))
			length = streak_length(cell_runs, at);
		cell_runs[at].in_long_streak = cell_runs[at].outcome == FG_CELL_ALL_FAILED &&
					       length >= timeline->priors->long_streak;
	}
}

void fg_streaks_mark(struct fg_timeline *timeline)
{
	struct fg_cell_run *cell_runs = timeline->cell_runs.items;

	for (size_t i = 0; i < timeline->cells.count; i++)
		timeline->cells.items[i].last = FG_NONE;
	for (uint32_t at = 0; at < timeline->cell_runs.count; at++) {
		struct fg_cell_history *cell = &timeline->cells.items[cell_runs[at].cell];

		cell_runs[at].previous = cell->last;
		cell_runs[at].next = FG_NONE;
		/* A pass on an older commit does not show that the break is over. */
		if (cell_runs[at].outcome == FG_CELL_PASSED && cell->streak > 1 &&
		    timeline->history->runs.items[cell_runs[at].run].old_commit)
			cell_runs[at].outcome = FG_CELL_EXCLUDED;
		if (!fg_cell_run_counts(&cell_runs[at]))
			continue;
		if (cell->last != FG_NONE)
			cell_runs[cell->last].next = at;
		cell->last = at;
		if (cell_runs[at].outcome != FG_CELL_ALL_FAILED)
			cell->streak = 0;
		else if (at >= timeline->window && !cell->streak++)
			cell->streak_start = at;
	}
	find_retired(timeline);
	for (size_t i = 0; i < timeline->cells.count; i++) {
		struct fg_cell_history *cell = &timeline->cells.items[i];

		mark_long_streaks(timeline, cell);
		if (cell->retired)
			cell->streak = 0;
	}
}
