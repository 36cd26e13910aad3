/* Follows a test through each of its cells: its streaks, and the cells that it has left. */
#include "stats/timeline/timeline.h"

#include <math.h>
#include <stdlib.h>

struct presence {
	long cell_runs, first_step, last_step;
	bool in_window;
};

/*
 * A cell is retired when the test has been missing from it for far longer than is usual there, or
 * has run in the window only elsewhere: pruning the store would forget that cell.
 */
static void find_retired(struct fg_timeline *timeline)
{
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

		timeline->cells.items[i].retired = !cell->cell_runs ||
						   cell->in_window != in_window ||
						   step - cell->last_step >= FG_MAX(6, 4 * gap);
	}
	free(seen);
}

/* The first slot of the streak that ends at `last`. */
static uint32_t streak_start(const struct fg_cell_run *cell_runs, uint32_t last, uint32_t *length)
{
	for (*length = 1; cell_runs[last].previous != FG_NONE;
	     last = cell_runs[last].previous, ++*length)
		if (cell_runs[cell_runs[last].previous].outcome != FG_CELL_ALL_FAILED)
			break;
	return last;
}

static bool ends_streak(const struct fg_cell_run *cell_runs, uint32_t at)
{
	return cell_runs[at].outcome == FG_CELL_ALL_FAILED &&
	       (cell_runs[at].next == FG_NONE ||
		cell_runs[cell_runs[at].next].outcome != FG_CELL_ALL_FAILED);
}

/* Returns how often the lane fails in the window outside its lasting streaks. */
static struct fg_tally mark_lasting(struct fg_timeline *timeline,
				    const struct fg_cell_history *cell)
{
	struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	struct fg_tally rest = { 0 };
	uint32_t length = 0;

	for (uint32_t at = cell->last; at != FG_NONE; at = cell_runs[at].previous) {
		if (ends_streak(cell_runs, at))
			streak_start(cell_runs, at, &length);
		cell_runs[at].in_long_streak =
			cell_runs[at].outcome == FG_CELL_ALL_FAILED && length >= FG_LONG_STREAK;
		if (!cell_runs[at].in_long_streak && at >= timeline->window)
			fg_tally_add(&rest,
				     (struct fg_tally){ 1, fg_cell_run_failed(&cell_runs[at]) });
	}
	return rest;
}

/* A streak that a newer cell has carried on from its first run was renamed, not mended. */
static bool is_carried_on(const struct fg_timeline *timeline, const struct fg_cell_run *last)
{
	for (size_t i = 0; i < timeline->cells.count; i++) {
		const struct fg_cell_history *heir = &timeline->cells.items[i];
		const struct fg_cell_run *first = &timeline->cell_runs.items[heir->streak_start];

		if (!heir->retired && heir->streak && first->previous == FG_NONE &&
		    first->run > last->run)
			return true;
	}
	return false;
}

static void mark_mended(struct fg_timeline *timeline, const struct fg_cell_history *cell,
			struct fg_tally rest)
{
	struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	double rate = ((double)rest.failures + 0.5) / ((double)rest.executions + 1);
	bool in_fixed_break = false;

	for (uint32_t at = cell->last; at != FG_NONE; at = cell_runs[at].previous) {
		uint32_t length;

		if (cell_runs[at].in_long_streak && ends_streak(cell_runs, at)) {
			streak_start(cell_runs, at, &length);
			bool over = at != cell->last ||
				    (cell->retired && !is_carried_on(timeline, &cell_runs[at]));

			in_fixed_break =
				over && pow(rate, length) * (double)(rest.executions + 1) < 0.05;
		}
		cell_runs[at].in_fixed_break = cell_runs[at].in_long_streak && in_fixed_break;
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
		/* That older code still passes says nothing about the break. */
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
		struct fg_tally rest = mark_lasting(timeline, cell);

		/* With one cell, the model's own broken state tells a break from a high rate. */
		if (timeline->cells.count > 1)
			mark_mended(timeline, cell, rest);
		if (cell->retired)
			cell->streak = 0;
	}
}
