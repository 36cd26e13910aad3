#include "stats/model/assessment.h"

#include "stats/model/series.h"

#include <math.h>
#include <stdlib.h>

static const struct fg_scope everywhere = { .prior = 1 };

/* Restricting a flake to some cells needs long odds: the others stay unprotected. */
static const double confined_from = 0.99;

/* A rise in some cells is looked for only once its failures are known to be concentrated. */
static const double scoped_rise_prior = 0.3;

const struct fg_scope *fg_flake_scope(const struct fg_assessment *assessment)
{
	return assessment->confined_chance >= confined_from ? &assessment->confined : &everywhere;
}

static size_t next_failure(const fg_series *series, size_t t)
{
	while (t + 1 < series->count && !series->items[t].failures)
		t++;
	return t;
}

void fg_place_change(struct fg_change *change, const fg_series *series, bool broke)
{
	const struct fg_step *steps = series->items;
	double total = 0, sum = 0, gathered = 0, most = 0;
	size_t low = 0, high = 0, likeliest = 0;

	for (size_t t = 0; t < series->count; t++)
		total += broke ? steps[t].broke : steps[t].rose;
	for (size_t t = 0; t < series->count; t++) {
		double chance = (broke ? steps[t].broke : steps[t].rose) / total;

		low = sum < 0.05 ? t : low;
		high = sum < 0.95 ? t : high;
		sum += chance;
		gathered += chance; /* a change shows first at the next failure */
		if (steps[t].failures && gathered > most) {
			most = gathered;
			likeliest = t;
		}
		gathered = steps[t].failures ? 0 : gathered;
	}
	change->onset = change->last_good = change->latest = FG_NONE;
	if (!likeliest)
		return;
	low = FG_MIN(low, likeliest);
	while (low > 1 && steps[low - 1].failures == steps[low - 1].trials)
		low--;
	change->onset = steps[likeliest].run;
	change->last_good = steps[low ? low - 1 : 0].run;
	change->latest = steps[next_failure(series, FG_MAX(high, likeliest))].run;
}

static double rise_unless_broken(struct fg_belief belief)
{
	return belief.risen > 0 ? belief.risen / (belief.risen + belief.steady) : 0;
}

static void consider_rise(struct fg_change *rise, struct fg_assessor *assessor,
			  const struct fg_track *track, const struct fg_scope *scope)
{
	fg_series_build(&assessor->series, track, scope, FG_FOR_RISE);
	double chance = rise_unless_broken(
		fg_model_weigh(&assessor->model, &assessor->series, scoped_rise_prior));

	if (chance <= fmin(rise->chance, 0.9))
		return;
	rise->chance = chance;
	rise->scope = *scope;
	fg_place_change(rise, &assessor->series, false);
}

static struct fg_change find_rise(struct fg_assessor *assessor, const struct fg_track *track,
				  const struct fg_assessment *so_far, struct fg_belief overall)
{
	struct fg_change rise = { .chance = rise_unless_broken(overall), .scope = everywhere };
	size_t recent = track->slots.count;

	while (recent > track->window &&
	       fg_run_is_recent(track->history, track->slots.items[recent - 1].run))
		recent--;
	fg_place_change(&rise, &assessor->overall, false);
	struct fg_concentration lately = fg_find_concentration(track, &assessor->scopes, recent);

	if (lately.chance >= confined_from)
		consider_rise(&rise, assessor, track, lately.scope);
	else if (fg_flake_scope(so_far)->has)
		consider_rise(&rise, assessor, track, fg_flake_scope(so_far));
	rise.scope = fg_scope_copy(&rise.scope, track);
	return rise;
}

static void find_confinement(struct fg_assessment *result, const struct fg_assessor *assessor,
			     const struct fg_track *track)
{
	struct fg_concentration found =
		fg_find_concentration(track, &assessor->scopes, track->window);

	if (!found.scope)
		return;
	result->confined = fg_scope_copy(found.scope, track);
	result->confined_chance = found.chance;
	result->inside = found.inside;
	result->outside = found.outside;
}

struct fg_assessment fg_assess(struct fg_assessor *assessor, const struct fg_track *track)
{
	struct fg_assessment result = { 0 };

	fg_scopes_find(&assessor->scopes, track);
	find_confinement(&result, assessor, track);
	fg_series_build(&assessor->overall, track, &everywhere, FG_FOR_RISE);
	struct fg_belief steady = fg_model_weigh(&assessor->model, &assessor->overall, 1);
	struct fg_change broke = fg_find_break(assessor, track);
	struct fg_change rose = find_rise(assessor, track, &result, steady);

	if (fg_flake_scope(&result)->has || track->proofs.count) {
		fg_series_build(&assessor->series, track, fg_flake_scope(&result), FG_FOR_FLAKE);
		steady = fg_model_weigh(&assessor->model, &assessor->series, 1);
	}
	result.broken = broke.chance;
	result.risen = (1 - result.broken) * rose.chance;
	result.flaky = (1 - result.broken - result.risen) * steady.will_fail;
	result.quiet = fmax(1 - result.broken - result.risen - result.flaky, 0);
	result.rate = steady.rate;
	result.streak_chance = fg_streak_chance(assessor, track);
	result.change = result.broken >= result.risen ? broke : rose;
	free(result.broken >= result.risen ? rose.scope.has : broke.scope.has);
	return result;
}

void fg_assessment_release(struct fg_assessment *assessment)
{
	free(assessment->change.scope.has);
	free(assessment->confined.has);
}

void fg_assessor_release(struct fg_assessor *assessor)
{
	fg_model_release(&assessor->model);
	fg_scopes_release(&assessor->scopes);
	free(assessor->series.items);
	free(assessor->overall.items);
}
