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
	struct fg_assessor *assessor;
	const struct fg_track *track;
	struct fg_change best;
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
	const fg_series *series = &hunt->assessor->series;
	const struct fg_track *track = hunt->track;
	size_t start = series->count - 1;
	struct fg_tally others = { 0 };

	while (start && series->items[start - 1].failures == series->items[start - 1].trials)
		start--;
	for (size_t at = track->slots.count; at-- > 0;) {
		const struct fg_slot *slot = &track->slots.items[at];

		if (slot->run < series->items[start].run)
			break;
		if (fg_judged(slot) && !fg_in_scope(scope, slot->lane) && !slot->lasting &&
		    !slot->pending)
			fg_tally_add(&others, (struct fg_tally){ 1, fg_slot_failed(slot) });
	}
	double before = rate_before(&hunt->assessor->overall, series->items[start].run);
	double during = (double)others.failures / ((double)others.executions + 10);
	double rate = fmin(cells_differ * fmax(before, during), 0.6);
	double odds = fg_break_hazard(&series->items[start], scope->prior);

	for (size_t t = start; t < series->count && odds < 1e12; t++)
		odds /= fmax(
			fg_run_chance(series->items[t].failures, series->items[t].trials, rate),
			1e-12);
	return odds;
}

/* The scope's live cells, or 0 unless the test is on a streak in every one. */
static long streaking_cells(const struct fg_track *track, const struct fg_scope *scope,
			    struct fg_buf *key)
{
	long count = 0;

	for (uint32_t lane = 0; lane < track->lanes.count; lane++) {
		if (!fg_in_scope(scope, lane) || track->lanes.items[lane].retired)
			continue;
		if (!track->lanes.items[lane].streak)
			return 0;
		fg_buf_add(key, &lane, sizeof(lane));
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
	struct fg_assessor *assessor = hunt->assessor;
	struct fg_buf key = { 0 };
	long cells = streaking_cells(hunt->track, scope, &key);
	bool untried = cells && fg_map_add_new(&hunt->tried, key.data, key.length);

	fg_buf_release(&key);
	if (!untried || !beats_best(hunt, 1, cells))
		return;
	fg_series_build(&assessor->series, hunt->track, scope, FG_FOR_BREAK);
	double chance = fg_model_weigh(&assessor->model, &assessor->series, scope->prior).broken;

	if (scope->has && chance > 0)
		chance = 1 / (1 / chance + 1 / odds_against_other_cells(hunt, scope));
	if (!beats_best(hunt, chance, cells))
		return;
	free(hunt->best.scope.has);
	hunt->best = (struct fg_change){ .chance = fmin(chance, 1),
					 .scope = fg_scope_copy(scope, hunt->track) };
	hunt->best_cells = cells;
	fg_place_change(&hunt->best, &assessor->series, true);
}

static uint32_t streak_run(const struct fg_track *track, uint32_t lane)
{
	const struct fg_lane *state = &track->lanes.items[lane];

	return state->streak ? track->slots.items[state->streak_start].run : FG_NONE;
}

/* The cells with the oldest streak, then those with the two oldest, and so on. */
static void consider_by_age(struct hunt *hunt)
{
	const struct fg_track *track = hunt->track;
	struct fg_scope scope = { .has = fg_alloc(track->lanes.count, 1) };
	long cells = 0;

	for (int round = 0; round < STREAK_STARTS_LIMIT; round++) {
		uint32_t oldest = FG_NONE;

		for (uint32_t lane = 0; lane < track->lanes.count; lane++)
			if (!scope.has[lane])
				oldest = FG_MIN(oldest, streak_run(track, lane));
		if (oldest == FG_NONE)
			break;
		for (uint32_t lane = 0; lane < track->lanes.count; lane++)
			if (streak_run(track, lane) == oldest) {
				scope.has[lane] = true;
				cells++;
			}
		scope.prior = unnamed_share / (double)hunt->live *
			      fmax(exp(-fg_log_choose(hunt->live, cells)), 1e-6);
		consider(hunt, &scope);
	}
	free(scope.has);
}

struct fg_change fg_find_break(struct fg_assessor *assessor, const struct fg_track *track)
{
	struct hunt hunt = { .assessor = assessor, .track = track };
	bool any = false;

	hunt.best.onset = hunt.best.last_good = hunt.best.latest = FG_NONE;
	for (size_t lane = 0; lane < track->lanes.count; lane++) {
		hunt.live += !track->lanes.items[lane].retired;
		any |= track->lanes.items[lane].streak > 0;
	}
	if (!any)
		return hunt.best;
	consider(&hunt, &(struct fg_scope){ .prior = 1 });
	for (size_t i = 0; i < assessor->scopes.list.count; i++)
		consider(&hunt, &assessor->scopes.list.items[i]);
	consider_by_age(&hunt);
	fg_map_release(&hunt.tried);
	return hunt.best;
}

/* The cell's rate before its streak, drawn towards the test's rate in all cells. */
static double cell_rate(const struct fg_track *track, uint32_t lane, double overall)
{
	const struct fg_lane *state = &track->lanes.items[lane];
	const struct fg_slot *slots = track->slots.items;
	uint32_t at = state->streak ? slots[state->streak_start].previous : state->last;
	double failures = 0, runs = 0;

	for (; at != FG_NONE && at >= track->window && runs < 60; at = slots[at].previous) {
		failures += fg_slot_failed(&slots[at]) && !slots[at].lasting;
		runs += !slots[at].lasting;
	}
	return (failures + 30 * overall) / (runs + 30);
}

/* A streak that is one job of a mass failure says nothing about this test yet. */
static uint32_t own_streak(const struct fg_track *track, const struct fg_lane *lane)
{
	return lane->streak == 1 && track->slots.items[lane->last].pending ? 0 : lane->streak;
}

double fg_streak_chance(const struct fg_assessor *assessor, const struct fg_track *track)
{
	uint32_t longest = 0, since = FG_NONE;
	long live = 0, streaking = 0;

	for (uint32_t lane = 0; lane < track->lanes.count; lane++) {
		const struct fg_lane *state = &track->lanes.items[lane];

		live += !state->retired;
		streaking += state->streak > 0;
		longest = FG_MAX(longest, own_streak(track, state));
		since = FG_MIN(since, streak_run(track, lane));
	}
	if (!streaking)
		return 1;
	double overall = rate_before(&assessor->overall, since), none_so_long = 1, sum = 0;
	double so_wide = 0;

	for (uint32_t lane = 0; lane < track->lanes.count; lane++) {
		if (track->lanes.items[lane].retired)
			continue;
		double rate = cell_rate(track, lane, overall);

		none_so_long *= 1 - pow(rate, longest);
		sum += rate;
	}
	for (long cells = streaking; cells <= live; cells++)
		so_wide += fg_run_chance(cells, live, sum / (double)live);
	return fmin(1 - none_so_long, streaking > 1 ? so_wide : 1);
}
