#include "stats/model/breaks.h"

#include "stats/model/series.h"

#include <math.h>
#include <stdlib.h>

/* Odds beyond this are as good as certain, and stopping there keeps them finite. */
#define LARGEST_ODDS 1e12

/* A search for the scope that is broken. An active cell is one that is not retired. */
struct search {
	struct fg_assess_workspace *workspace;
	const struct fg_priors *priors;
	const struct fg_timeline *timeline;
	long active_cells;
	struct fg_map tried; /* sets of active cells */
	struct fg_change_point best;
	long best_cells;
};

/* The rate over all cells that the model predicted for `run`, from the runs before it. */
static double rate_before(const fg_hmm_series *all_cells, uint32_t run)
{
	size_t t = all_cells->count;

	while (t > 1 && all_cells->items[t - 2].run >= run)
		t--;
	return t ? all_cells->items[t - 1].predicted_rate : 0;
}

/* How the test has flaked outside the scope since that run. */
static struct fg_tally tally_outside(const struct fg_timeline *timeline,
				     const struct fg_scope *scope, uint32_t since)
{
	struct fg_tally tally = { 0 };

	for (size_t at = timeline->cell_runs.count; at-- > 0;) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (cell_run->run < since)
			break;
		if (fg_cell_run_counts(cell_run) && !fg_scope_has(scope, cell_run->cell) &&
		    !cell_run->in_long_streak && !cell_run->maybe_incident)
			fg_tally_add(&tally, (struct fg_tally){ 1, fg_cell_run_failed(cell_run) });
	}
	return tally;
}

/*
 * The hidden Markov model has seen only the scope's own past, which may be clean by luck while the
 * test flakes in its other cells. These are the odds of a break against that alternative: the prior
 * chance of a break, over the likelihood of the streak at a rate like the other cells'.
 */
static double odds_against_other_cells(const struct search *search, const struct fg_scope *scope)
{
	const struct fg_priors *priors = search->priors;
	const struct fg_hmm_step *steps = search->workspace->series.items;
	size_t count = search->workspace->series.count, start = count - 1;

	while (start && steps[start - 1].failures == steps[start - 1].trials)
		start--;
	struct fg_tally others = tally_outside(search->timeline, scope, steps[start].run);
	double before = rate_before(&search->workspace->all_cells, steps[start].run);
	double during = (double)others.failures /
			((double)others.executions + priors->other_cells_prior_runs);
	double rate = fmin(priors->cell_rate_ratio * fmax(before, during), priors->max_cell_rate);
	double odds = fg_hmm_break_hazard(priors, &steps[start], scope->prior);

	for (size_t t = start; t < count && odds < LARGEST_ODDS; t++)
		odds /= fmax(
			fg_hmm_run_likelihood(priors, steps[t].failures, steps[t].trials, rate),
			1 / LARGEST_ODDS);
	return odds;
}

/* Lists the scope's active cells in `key` and counts them; 0 unless all are on a streak. */
static long cells_on_streak(const struct fg_timeline *timeline, const struct fg_scope *scope,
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

/* Of two convincing breaks the one in more cells wins, and otherwise the likelier one. */
static bool beats_best(const struct search *search, double chance, long cells)
{
	double convincing = search->priors->convincing;

	if (chance >= convincing && search->best.chance >= convincing)
		return cells > search->best_cells;
	return chance > search->best.chance;
}

static void try_scope(struct search *search, const struct fg_scope *scope)
{
	const struct fg_priors *priors = search->priors;
	fg_hmm_series *series = &search->workspace->series;
	struct fg_buf key = { 0 };
	long cells = cells_on_streak(search->timeline, scope, &key);
	bool untried = cells && fg_map_add_new(&search->tried, key.data, key.length);

	fg_buf_release(&key);
	if (!untried || !beats_best(search, 1, cells))
		return;
	fg_series_build(series, search->timeline, scope, FG_SERIES_FOR_BREAK);
	double chance = fg_hmm_infer(&search->workspace->hmm, priors, series, scope->prior).broken;

	/* A break must beat both alternatives, so the odds against it add up. */
	if (scope->has && chance > 0)
		chance = 1 / (1 / chance + 1 / odds_against_other_cells(search, scope));
	if (!beats_best(search, chance, cells))
		return;
	free(search->best.scope.has);
	search->best.chance = fmin(chance, 1);
	search->best.scope = fg_scope_copy(scope, search->timeline);
	search->best_cells = cells;
	fg_change_point_locate(&search->best, priors, series, FG_CHANGE_POINT_BREAK);
}

/*
 * Broken cells may have no word in common. So this tries the cells with the oldest streak, then
 * those with the two oldest, and so on. The prior is shared evenly among the sizes of such a set,
 * and then among all sets of one size.
 */
static void try_oldest_streaks(struct search *search)
{
	const struct fg_priors *priors = search->priors;
	const struct fg_timeline *timeline = search->timeline;
	struct fg_scope scope = { .has = fg_alloc(timeline->cells.count, 1) };
	long cells = 0;

	for (long round = 0; round < priors->max_streak_starts; round++) {
		uint32_t oldest = FG_NONE;

		for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
			if (!scope.has[cell])
				oldest = FG_MIN(oldest, fg_timeline_streak_since(timeline, cell));
		if (oldest == FG_NONE)
			break;
		for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
			if (fg_timeline_streak_since(timeline, cell) == oldest) {
				scope.has[cell] = true;
				cells++;
			}
		double this_set = exp(-fg_log_choose(search->active_cells, cells));

		scope.prior = priors->unnamed_scopes / (double)search->active_cells *
			      fmax(this_set, priors->min_subset_chance);
		try_scope(search, &scope);
	}
	free(scope.has);
}

struct fg_change_point fg_break_find(struct fg_assess_workspace *workspace,
				     const struct fg_timeline *timeline)
{
	struct search search = {
		.workspace = workspace,
		.priors = &workspace->priors,
		.timeline = timeline,
		.best = { .onset = FG_NONE, .last_good = FG_NONE, .latest = FG_NONE },
	};

	if (fg_timeline_failing_since(timeline) == FG_NONE)
		return search.best;
	for (size_t cell = 0; cell < timeline->cells.count; cell++)
		search.active_cells += !timeline->cells.items[cell].retired;
	try_scope(&search, &fg_scope_all);
	for (size_t i = 0; i < workspace->scopes.list.count; i++)
		try_scope(&search, &workspace->scopes.list.items[i]);
	try_oldest_streaks(&search);
	fg_map_release(&search.tried);
	return search.best;
}

/*
 * One cell's failure rate before its streak. A cell has too few runs to give a rate by itself, so
 * shrinkage pulls it towards the test's overall rate, as if `cell_prior_runs` more runs had been
 * seen at that rate.
 */
static double cell_rate(const struct fg_timeline *timeline, const struct fg_priors *priors,
			const struct fg_cell_history *cell, double overall_rate)
{
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	uint32_t at = cell->streak ? cell_runs[cell->streak_start].previous : cell->last;
	double failures = 0, runs = 0;

	for (; at != FG_NONE && at >= timeline->window && runs < priors->cell_lookback_runs;
	     at = cell_runs[at].previous) {
		failures += fg_cell_run_failed(&cell_runs[at]) && !cell_runs[at].in_long_streak;
		runs += !cell_runs[at].in_long_streak;
	}
	return (failures + priors->cell_prior_runs * overall_rate) /
	       (runs + priors->cell_prior_runs);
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
	const struct fg_priors *priors = &workspace->priors;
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
		double rate = cell_rate(timeline, priors, &cells[i], overall);

		none_so_long *= 1 - pow(rate, longest);
		sum_of_rates += rate;
	}
	for (long failing = on_streak; failing <= active; failing++)
		so_many += fg_hmm_run_likelihood(priors, failing, active,
						 sum_of_rates / (double)active);
	return fmin(1 - none_so_long, on_streak > 1 ? so_many : 1);
}
