#include "stats/model/breaks.h"

#include <math.h>
#include <stdlib.h>

/* A cell is in the break unless it has passed since the onset, and has failed at most once since.
 */
static bool is_in_break(const struct fg_timeline *timeline, const struct fg_cell_history *cell,
			uint32_t onset)
{
	if (cell->streak != 1)
		return cell->streak;
	uint32_t previous = timeline->cell_runs.items[cell->streak_start].previous;

	return previous == FG_NONE || previous < timeline->window ||
	       (onset != FG_NONE && timeline->cell_runs.items[previous].run < onset);
}

static bool has_same_active_cells(const struct fg_timeline *timeline, const struct fg_scope *a,
				  const struct fg_scope *b)
{
	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		if (!timeline->cells.items[cell].retired &&
		    fg_scope_has(a, cell) != fg_scope_has(b, cell))
			return false;
	return true;
}

/* A scope with words is preferred, since it also holds the same cells under their older names. */
static struct fg_scope scope_of_break(const struct fg_scopes *scopes,
				      const struct fg_timeline *timeline, uint32_t onset)
{
	struct fg_scope cells = { .has = fg_alloc(timeline->cells.count, 1) };
	const struct fg_scope *same = &fg_scope_all;
	bool any = false;

	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		any |= cells.has[cell] = is_in_break(timeline, &timeline->cells.items[cell], onset);
	for (uint32_t cell = 0; cell < timeline->cells.count && !any; cell++)
		cells.has[cell] = timeline->cells.items[cell].streak;
	for (size_t i = 0; !has_same_active_cells(timeline, &cells, same); i++) {
		if (i == scopes->list.count)
			return cells;
		same = &scopes->list.items[i];
	}
	free(cells.has);
	return fg_scope_copy(same, timeline);
}

/* Runs the model on the break's series within a scope, places the onset, and returns the chance. */
static double locate(struct fg_change_point *change, struct fg_assess_workspace *workspace,
		     const struct fg_timeline *timeline)
{
	fg_series_build(&workspace->series, &workspace->memory, timeline, &change->scope,
			FG_SERIES_FOR_BREAK);
	double chance = fg_hmm_infer(&workspace->hmm, &workspace->series, 1).broken;

	fg_change_point_locate(change, &workspace->hmm.priors, &workspace->series,
			       FG_CHANGE_POINT_BREAK);
	return chance;
}

struct fg_change_point fg_break_find(struct fg_assess_workspace *workspace,
				     const struct fg_timeline *timeline)
{
	struct fg_change_point found = { .onset = FG_NONE,
					 .last_good = FG_NONE,
					 .latest = FG_NONE };

	if (fg_timeline_failing_since(timeline) == FG_NONE)
		return found;
	found.chance = fmin(locate(&found, workspace, timeline), 1);
	found.scope = scope_of_break(&workspace->scopes, timeline, found.onset);
	/* The last good run must be one in which the broken cells ran. */
	if (found.scope.has)
		locate(&found, workspace, timeline);
	return found;
}

fg_run_numbers fg_break_runs(const struct fg_assess_workspace *workspace)
{
	fg_run_numbers runs = { 0 };

	for (size_t t = workspace->all_cells.count; t-- > 0;) {
		const struct fg_hmm_step *step = &workspace->all_cells.items[t];

		if (step->broken > 0.5 && step->seen.evidence.suspect.red_cells)
			FG_PUSH(runs, step->seen.run);
	}
	return runs;
}

/* The rate over all cells that the model predicted for `run`, from the runs before it. */
static double rate_before(const fg_hmm_series *all_cells, uint32_t run)
{
	size_t t = all_cells->count;

	while (t > 1 && all_cells->items[t - 2].seen.run >= run)
		t--;
	return t ? all_cells->items[t - 1].predicted_rate : 0;
}

static double cell_rate(const struct fg_assess_workspace *workspace, size_t cell, double overall)
{
	const struct fg_cell_memory *memory = &workspace->all_cells_memory;
	double weight = 1;

	if (cell < memory->cells.count) {
		struct fg_cell_past past = memory->cells.items[cell];

		/* The streak that is being judged is no evidence that the cell is flaky. */
		past.onsets -= past.streak > 0;
		weight = fg_cell_past_weight(&past, &workspace->hmm.priors);
	}
	return fmin(overall * weight, fg_rate_levels[FG_RATE_LEVELS - 1]);
}

/* A streak that is only one job of a mass failure says nothing about this test yet. */
static uint32_t own_streak(const struct fg_timeline *timeline, const struct fg_cell_history *cell)
{
	if (cell->streak == 1 && timeline->cell_runs.items[cell->last].maybe_incident)
		return 0;
	return cell->streak;
}

double fg_break_streak_chance(const struct fg_assess_workspace *workspace,
			      const struct fg_timeline *timeline)
{
	const struct fg_cell_history *cells = timeline->cells.items;
	uint32_t longest = 0;
	long active = 0, on_streak = 0;

	for (size_t i = 0; i < timeline->cells.count; i++) {
		active += !cells[i].retired;
		on_streak += cells[i].streak > 0;
		longest = FG_MAX(longest, own_streak(timeline, &cells[i]));
	}
	if (!on_streak)
		return 1;
	double overall = rate_before(&workspace->all_cells, fg_timeline_failing_since(timeline));
	double none_so_long = 1, sum_of_rates = 0, so_many = 0;

	for (size_t i = 0; i < timeline->cells.count; i++) {
		if (cells[i].retired)
			continue;
		double rate = cell_rate(workspace, i, overall);

		none_so_long *= 1 - pow(rate, longest);
		sum_of_rates += rate;
	}
	for (long failing = on_streak; failing <= active; failing++)
		so_many += exp(fg_log_choose(active, failing) +
			       fg_log_trials(failing, active, sum_of_rates / (double)active));
	return fmin(1 - none_so_long, on_streak > 1 ? so_many : 1);
}
