#include "stats/model/assessment.h"

#include "stats/model/concentration.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct fg_scope *fg_assessment_flake_scope(const struct fg_assessment *assessment)
{
	return assessment->is_confined ? &assessment->confined : &fg_scope_all;
}

/* The chance of a rise, given that the test is not broken. */
static double rise_unless_broken(struct fg_hmm_posterior posterior)
{
	return posterior.risen > 0 ? posterior.risen / (posterior.risen + posterior.steady) : 0;
}

/* Narrows the rise to `scope` if it is likelier there than in all cells, or convincing there. */
static void try_rise_in_scope(struct fg_change_point *rise, struct fg_assess_workspace *workspace,
			      const struct fg_timeline *timeline, const struct fg_scope *scope)
{
	const struct fg_priors *priors = &workspace->hmm.priors;

	fg_series_build(&workspace->series, &workspace->memory, timeline, scope,
			FG_SERIES_FOR_RISE);
	double chance = rise_unless_broken(
		fg_hmm_infer(&workspace->hmm, &workspace->series, priors->scoped_rise_prior));

	if (chance <= fmin(rise->chance, priors->convincing))
		return;
	rise->chance = chance;
	rise->scope = *scope;
	fg_change_point_locate(rise, priors, &workspace->series, FG_CHANGE_POINT_RISE);
}

/*
 * A rise in a few cells is diluted by the others. So besides all cells, one scope is tried: that in
 * which the recent failures cluster, or else that in which all of them do.
 */
static struct fg_change_point find_rise(struct fg_assess_workspace *workspace,
					const struct fg_timeline *timeline,
					const struct fg_scope *flake_scope,
					struct fg_hmm_posterior all_cells)
{
	const struct fg_priors *priors = &workspace->hmm.priors;
	struct fg_change_point rise = { rise_unless_broken(all_cells), .scope = fg_scope_all };
	size_t recent = timeline->cell_runs.count;

	while (recent > timeline->window &&
	       fg_run_is_recent(timeline->history, timeline->cell_runs.items[recent - 1].run))
		recent--;
	fg_change_point_locate(&rise, priors, &workspace->all_cells, FG_CHANGE_POINT_RISE);
	struct fg_concentration lately =
		fg_concentration_find(timeline, priors, &workspace->scopes, recent);

	if (lately.scope && lately.chance >= priors->confined_chance)
		try_rise_in_scope(&rise, workspace, timeline, lately.scope);
	else if (flake_scope->has)
		try_rise_in_scope(&rise, workspace, timeline, flake_scope);
	rise.scope = fg_scope_copy(&rise.scope, timeline);
	return rise;
}

/* It takes long odds to confine a flake, since its quarantine then leaves the other cells out. */
static void find_confinement(struct fg_assessment *result,
			     const struct fg_assess_workspace *workspace,
			     const struct fg_timeline *timeline)
{
	struct fg_concentration found = fg_concentration_find(timeline, &workspace->hmm.priors,
							      &workspace->scopes, timeline->window);

	if (!found.scope)
		return;
	result->confined = fg_scope_copy(found.scope, timeline);
	result->confined_chance = found.chance;
	result->is_confined = found.chance >= workspace->hmm.priors.confined_chance;
	result->inside = found.inside;
	result->outside = found.outside;
}

/* Empties the caches if they were filled under other priors. */
static void use_priors(struct fg_assess_workspace *workspace, const struct fg_priors *priors)
{
	/* NOLINTNEXTLINE: equal values in unequal bytes would only cost a refill. */
	if (!memcmp(&workspace->hmm.priors, priors, sizeof(*priors)))
		return;
	fg_hmm_release(&workspace->hmm);
	workspace->hmm = fg_hmm_new(priors);
	fg_scopes_clear(&workspace->scopes);
}

/*
 * A break, a rise and a flake are each judged on the series that suits them. Their chances are then
 * chained as conditional ones: a rise if it is not broken, and a flake if it is neither.
 */
struct fg_assessment fg_assess(const struct fg_timeline *timeline, const struct fg_priors *priors,
			       struct fg_assess_workspace *workspace)
{
	struct fg_assessment result = { 0 };

	use_priors(workspace, priors);
	fg_scopes_find(&workspace->scopes, priors, timeline);
	find_confinement(&result, workspace, timeline);
	const struct fg_scope *flake_scope = fg_assessment_flake_scope(&result);

	fg_series_build(&workspace->all_cells, &workspace->all_cells_memory, timeline,
			&fg_scope_all, FG_SERIES_FOR_RISE);
	struct fg_hmm_posterior posterior = fg_hmm_infer(&workspace->hmm, &workspace->all_cells, 1);
	struct fg_change_point broke = fg_break_find(workspace, timeline);
	struct fg_change_point rose = find_rise(workspace, timeline, flake_scope, posterior);

	/* Otherwise the flake's series is the one that has just been inferred. */
	if (flake_scope->has || fg_timeline_has_other_evidence(timeline)) {
		fg_series_build(&workspace->series, &workspace->memory, timeline, flake_scope,
				FG_SERIES_FOR_FLAKE);
		posterior = fg_hmm_infer(&workspace->hmm, &workspace->series, 1);
	}
	result.broken = broke.chance;
	result.risen = (1 - result.broken) * rose.chance;
	result.flaky = (1 - result.broken - result.risen) * posterior.will_fail;
	result.quiet = fmax(1 - result.broken - result.risen - result.flaky, 0);
	result.rate = posterior.rate;
	result.streak_chance = fg_break_streak_chance(workspace, timeline);
	result.broken_in = fg_break_runs(workspace);
	result.change = result.broken >= result.risen ? broke : rose;
	free(result.broken >= result.risen ? rose.scope.has : broke.scope.has);
	return result;
}

/* It goes backwards, so a streak is marked from the last run that was read as a break. */
void fg_assessment_mark_breaks(const struct fg_assessment *assessment, struct fg_timeline *timeline)
{
	const fg_run_numbers *runs = &assessment->broken_in;
	struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	size_t next = 0;

	for (size_t at = timeline->cell_runs.count; at-- > timeline->window;) {
		struct fg_cell_run *cell_run = &cell_runs[at];

		while (next < runs->count && runs->items[next] > cell_run->run)
			next++;
		bool read_as_break = next < runs->count && runs->items[next] == cell_run->run;

		if (cell_run->outcome == FG_CELL_ALL_FAILED && cell_run->previous != FG_NONE &&
		    cell_runs[cell_run->previous].outcome == FG_CELL_ALL_FAILED &&
		    (read_as_break || cell_run->in_break))
			cell_run->in_break = cell_runs[cell_run->previous].in_break = true;
	}
}

void fg_assessment_release(struct fg_assessment *assessment)
{
	free(assessment->broken_in.items);
	free(assessment->change.scope.has);
	free(assessment->confined.has);
}

void fg_assess_workspace_release(struct fg_assess_workspace *workspace)
{
	fg_hmm_release(&workspace->hmm);
	fg_scopes_release(&workspace->scopes);
	free(workspace->memory.cells.items);
	free(workspace->all_cells_memory.cells.items);
	free(workspace->series.items);
	free(workspace->all_cells.items);
}
