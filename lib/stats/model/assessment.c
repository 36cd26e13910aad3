#include "stats/model/assessment.h"

#include "stats/model/series.h"

#include <math.h>
#include <stdlib.h>

static const struct fg_scope everywhere = { .prior = 1 };

/* Restricting a flake to some cells needs long odds: the others stay unprotected. */
static const double confined_from = 0.99;

/* A rise in some cells is looked for only once its failures are known to be concentrated. */
static const double scoped_rise_prior = 0.3;

const struct fg_scope *fg_assessment_flake_scope(const struct fg_assessment *assessment)
{
	return assessment->confined_chance >= confined_from ? &assessment->confined : &everywhere;
}

static size_t next_failure(const fg_series *series, size_t t)
{
	while (t + 1 < series->count && !series->items[t].failures)
		t++;
	return t;
}

void fg_change_point_locate(struct fg_change_point *change, const fg_series *series, bool broke)
{
	const struct fg_hmm_step *steps = series->items;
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

static double rise_unless_broken(struct fg_hmm_posterior posterior)
{
	return posterior.risen > 0 ? posterior.risen / (posterior.risen + posterior.steady) : 0;
}

static void consider_rise(struct fg_change_point *rise, struct fg_assess_workspace *workspace,
			  const struct fg_timeline *timeline, const struct fg_scope *scope)
{
	fg_series_build(&workspace->series, timeline, scope, FG_SERIES_FOR_RISE);
	double chance = rise_unless_broken(
		fg_hmm_infer(&workspace->model, &workspace->series, scoped_rise_prior));

	if (chance <= fmin(rise->chance, 0.9))
		return;
	rise->chance = chance;
	rise->scope = *scope;
	fg_change_point_locate(rise, &workspace->series, false);
}

static struct fg_change_point find_rise(struct fg_assess_workspace *workspace,
					const struct fg_timeline *timeline,
					const struct fg_assessment *so_far,
					struct fg_hmm_posterior overall)
{
	struct fg_change_point rise = { .chance = rise_unless_broken(overall),
					.scope = everywhere };
	size_t recent = timeline->cell_runs.count;

	while (recent > timeline->window &&
	       fg_run_is_recent(timeline->history, timeline->cell_runs.items[recent - 1].run))
		recent--;
	fg_change_point_locate(&rise, &workspace->overall, false);
	struct fg_concentration lately =
		fg_concentration_find(timeline, &workspace->scopes, recent);

	if (lately.chance >= confined_from)
		consider_rise(&rise, workspace, timeline, lately.scope);
	else if (fg_assessment_flake_scope(so_far)->has)
		consider_rise(&rise, workspace, timeline, fg_assessment_flake_scope(so_far));
	rise.scope = fg_scope_copy(&rise.scope, timeline);
	return rise;
}

static void find_confinement(struct fg_assessment *result,
			     const struct fg_assess_workspace *workspace,
			     const struct fg_timeline *timeline)
{
	struct fg_concentration found =
		fg_concentration_find(timeline, &workspace->scopes, timeline->window);

	if (!found.scope)
		return;
	result->confined = fg_scope_copy(found.scope, timeline);
	result->confined_chance = found.chance;
	result->inside = found.inside;
	result->outside = found.outside;
}

struct fg_assessment fg_assess(struct fg_assess_workspace *workspace,
			       const struct fg_timeline *timeline)
{
	struct fg_assessment result = { 0 };

	fg_scopes_find(&workspace->scopes, timeline);
	find_confinement(&result, workspace, timeline);
	fg_series_build(&workspace->overall, timeline, &everywhere, FG_SERIES_FOR_RISE);
	struct fg_hmm_posterior steady = fg_hmm_infer(&workspace->model, &workspace->overall, 1);
	struct fg_change_point broke = fg_break_find(workspace, timeline);
	struct fg_change_point rose = find_rise(workspace, timeline, &result, steady);

	if (fg_assessment_flake_scope(&result)->has || timeline->rerun_passes.count) {
		fg_series_build(&workspace->series, timeline, fg_assessment_flake_scope(&result),
				FG_SERIES_FOR_FLAKE);
		steady = fg_hmm_infer(&workspace->model, &workspace->series, 1);
	}
	result.broken = broke.chance;
	result.risen = (1 - result.broken) * rose.chance;
	result.flaky = (1 - result.broken - result.risen) * steady.will_fail;
	result.quiet = fmax(1 - result.broken - result.risen - result.flaky, 0);
	result.rate = steady.rate;
	result.streak_chance = fg_break_streak_chance(workspace, timeline);
	result.change = result.broken >= result.risen ? broke : rose;
	free(result.broken >= result.risen ? rose.scope.has : broke.scope.has);
	return result;
}

void fg_assessment_release(struct fg_assessment *assessment)
{
	free(assessment->change.scope.has);
	free(assessment->confined.has);
}

void fg_assess_workspace_release(struct fg_assess_workspace *workspace)
{
	fg_hmm_release(&workspace->model);
	fg_scopes_release(&workspace->scopes);
	free(workspace->series.items);
	free(workspace->overall.items);
}
