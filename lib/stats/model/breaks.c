/* Judges a test's current streaks: a break in some of its cells, or a flake's bad luck? */
#include "stats/model/assessment.h"
#include "stats/model/series.h"

#include <math.h>
#include <stdlib.h>

/* The prior share of breaks whose cells have nothing in their names in common. */
static const double unnamed_share = 0.1;

/* Of two convincing breaks, the one in more cells is reported. */
static const double convincing = 0.9;

/* One cell may be this many times as flaky as the test's others. */
static const double cells_differ = 2;

enum { STREAK_STARTS_LIMIT = 6 };

struct hunt {
	struct fg_assess_workspace *workspace;
	const struct fg_timeline *timeline;
	struct fg_change_point best;
	long live, best_cells;
	struct fg_map tried;
};

/* The rate over all cells that the runs before `run` led us to expect. */
static double rate_before(const fg_series *overall, uint32_t run)
{
	size_t t = overall->count;

	while (t > 1 && overall->items[t - 2].run >= run)
		t--;
	return t ? overall->items[t - 1].rate : 0;
}

/*
 * A cell's own past may be clean by luck while the test flakes in its other cells. These are the
 * odds of a break against the streak being just that flake.
 */
static double odds_against_other_cells(const struct hunt *hunt, const struct fg_scope *scope)
{
	const fg_series *series = &hunt->workspace->series;
	const struct fg_timeline *timeline = hunt->timeline;
	size_t start = series->count - 1;
	struct fg_tally others = { 0 };

	while (start && series->items[start - 1].failures == series->items[start - 1].trials)
		start--;
	for (size_t at = timeline->cell_runs.count; at-- > 0;) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (cell_run->run < series->items[start].run)
			break;
		if (fg_cell_run_counts(cell_run) && !fg_scope_has(scope, cell_run->cell) &&
		    !cell_run->in_long_streak && !cell_run->maybe_incident)
			fg_tally_add(&others, (struct fg_tally){ 1, fg_cell_run_failed(cell_run) });
	}
	double before = rate_before(&hunt->workspace->overall, series->items[start].run);
	double during = (double)others.failures / ((double)others.executions + 10);
	double rate = fmin(cells_differ * fmax(before, during), 0.6);
	double odds = fg_hmm_break_hazard(&series->items[start], scope->prior);

	for (size_t t = start; t < series->count && odds < 1e12; t++)
		odds /= fmax(fg_hmm_run_likelihood(series->items[t].failures,
						   series->items[t].trials, rate),
			     1e-12);
	return odds;
}

/* The scope's live cells, or 0 unless the test is on a streak in every one. */
static long streaking_cells(const struct fg_timeline *timeline, const struct fg_scope *scope,
			    struct fg_buf *key)
{
	long count = 0;

	for (uint32_t cell = 0; cell < timeline->cells.count; cell++) {
		if (!fg_scope_has(scope, cell) || timeline->cells.items[cell].retired)
			continue;
		if (!timeline->cells.items[cell].streak)
			return 0;
		fg_buf_add(key, &cell, sizeof(cell));
		count++;
	}
	return count;
}

static bool beats_best(const struct hunt *hunt, double chance, long cells)
{
	if (chance >= convincing && hunt->best.chance >= convincing)
		return cells > hunt->best_cells;
	return chance > hunt->best.chance;
}

static void consider(struct hunt *hunt, const struct fg_scope *scope)
{
	struct fg_assess_workspace *workspace = hunt->workspace;
	struct fg_buf key = { 0 };
	long cells = streaking_cells(hunt->timeline, scope, &key);
	bool untried = cells && fg_map_add_new(&hunt->tried, key.data, key.length);

	fg_buf_release(&key);
	if (!untried || !beats_best(hunt, 1, cells))
		return;
	fg_series_build(&workspace->series, hunt->timeline, scope, FG_SERIES_FOR_BREAK);
	double chance = fg_hmm_infer(&workspace->model, &workspace->series, scope->prior).broken;

	if (scope->has && chance > 0)
		chance = 1 / (1 / chance + 1 / odds_against_other_cells(hunt, scope));
	if (!beats_best(hunt, chance, cells))
		return;
	free(hunt->best.scope.has);
	hunt->best = (struct fg_change_point){ .chance = fmin(chance, 1),
					       .scope = fg_scope_copy(scope, hunt->timeline) };
	hunt->best_cells = cells;
	fg_change_point_locate(&hunt->best, &workspace->series, true);
}

static uint32_t streak_run(const struct fg_timeline *timeline, uint32_t cell)
{
	const struct fg_cell_history *state = &timeline->cells.items[cell];

	return state->streak ? timeline->cell_runs.items[state->streak_start].run : FG_NONE;
}

/* The cells with the oldest streak, then those with the two oldest, and so on. */
static void consider_by_age(struct hunt *hunt)
{
	const struct fg_timeline *timeline = hunt->timeline;
	struct fg_scope scope = { .has = fg_alloc(timeline->cells.count, 1) };
	long cells = 0;

	for (int round = 0; round < STREAK_STARTS_LIMIT; round++) {
		uint32_t oldest = FG_NONE;

		for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
			if (!scope.has[cell])
				oldest = FG_MIN(oldest, streak_run(timeline, cell));
		if (oldest == FG_NONE)
			break;
		for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
			if (streak_run(timeline, cell) == oldest) {
				scope.has[cell] = true;
				cells++;
			}
		scope.prior = unnamed_share / (double)hunt->live *
			      fmax(exp(-fg_log_choose(hunt->live, cells)), 1e-6);
		consider(hunt, &scope);
	}
	free(scope.has);
}

struct fg_change_point fg_break_find(struct fg_assess_workspace *workspace,
				     const struct fg_timeline *timeline)
{
	struct hunt hunt = { .workspace = workspace, .timeline = timeline };
	bool any = false;

	hunt.best.onset = hunt.best.last_good = hunt.best.latest = FG_NONE;
	for (size_t cell = 0; cell < timeline->cells.count; cell++) {
		hunt.live += !timeline->cells.items[cell].retired;
		any |= timeline->cells.items[cell].streak > 0;
	}
	if (!any)
		return hunt.best;
	consider(&hunt, &(struct fg_scope){ .prior = 1 });
	for (size_t i = 0; i < workspace->scopes.list.count; i++)
		consider(&hunt, &workspace->scopes.list.items[i]);
	consider_by_age(&hunt);
	fg_map_release(&hunt.tried);
	return hunt.best;
}

/* The cell's rate before its streak, drawn towards the test's rate in all cells. */
static double cell_rate(const struct fg_timeline *timeline, uint32_t cell, double overall)
{
	const struct fg_cell_history *state = &timeline->cells.items[cell];
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	uint32_t at = state->streak ? cell_runs[state->streak_start].previous : state->last;
	double failures = 0, runs = 0;

	for (; at != FG_NONE && at >= timeline->window && runs < 60; at = cell_runs[at].previous) {
		failures += fg_cell_run_failed(&cell_runs[at]) && !cell_runs[at].in_long_streak;
		runs += !cell_runs[at].in_long_streak;
	}
	return (failures + 30 * overall) / (runs + 30);
}

/* A streak that is one job of a mass failure says nothing about this test yet. */
static uint32_t own_streak(const struct fg_timeline *timeline, const struct fg_cell_history *cell)
{
	return cell->streak == 1 && timeline->cell_runs.items[cell->last].maybe_incident
		       ? 0
		       : cell->streak;
}

double fg_break_streak_chance(const struct fg_assess_workspace *workspace,
			      const struct fg_timeline *timeline)
{
	uint32_t longest = 0, since = FG_NONE;
	long live = 0, streaking = 0;

	for (uint32_t cell = 0; cell < timeline->cells.count; cell++) {
		const struct fg_cell_history *state = &timeline->cells.items[cell];

		live += !state->retired;
		streaking += state->streak > 0;
		longest = FG_MAX(longest, own_streak(timeline, state));
		since = FG_MIN(since, streak_run(timeline, cell));
	}
	if (!streaking)
		return 1;
	double overall = rate_before(&workspace->overall, since), none_so_long = 1, sum = 0;
	double so_wide = 0;

	for (uint32_t cell = 0; cell < timeline->cells.count; cell++) {
		if (timeline->cells.items[cell].retired)
			continue;
		double rate = cell_rate(timeline, cell, overall);

		none_so_long *= 1 - pow(rate, longest);
		sum += rate;
	}
	for (long cells = streaking; cells <= live; cells++)
		so_wide += fg_hmm_run_likelihood(cells, live, sum / (double)live);
	return fmin(1 - none_so_long, streaking > 1 ? so_wide : 1);
}
