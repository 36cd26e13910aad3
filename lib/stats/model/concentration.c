#include "stats/model/concentration.h"

#include <math.h>
#include <stdlib.h>

/* Log odds beyond this are as good as certain, and exp() of them stays finite. */
#define LARGEST_LOG_ODDS 50

struct failure {
	uint32_t at; /* in the sample's `cells` */
	double weight;
};

/* The cell runs that are evidence here. */
struct sample {
	FG_ARRAY(uint32_t) cells; /* the cell of each, oldest first */
	FG_ARRAY(struct failure) failures;
};

/*
 * Failures in one run often have one cause, and so are not independent. Each of n gets a weight of
 * 1/sqrt(n), which counts them as more than one failure and as fewer than n.
 */
static void take_sample(struct sample *sample, const struct fg_timeline *timeline, size_t from,
			bool with_long_streaks)
{
	const struct fg_cell_run *at = timeline->cell_runs.items;

	sample->cells.count = 0;
	for (size_t i = from, count = timeline->cell_runs.count; i < count;) {
		size_t first = sample->failures.count;

		for (uint32_t run = at[i].run; i < count && at[i].run == run; i++) {
			if (!fg_cell_run_counts(&at[i]) || at[i].maybe_incident ||
			    (at[i].in_long_streak && !with_long_streaks))
				continue;
			if (fg_cell_run_failed(&at[i]))
				FG_PUSH(sample->failures,
					(struct failure){ .at = (uint32_t)sample->cells.count });
			FG_PUSH(sample->cells, at[i].cell);
		}
		for (size_t j = first; j < sample->failures.count; j++)
			sample->failures.items[j].weight =
				1 / sqrt((double)(sample->failures.count - first));
	}
}

static long failures_inside(const struct sample *sample, const struct fg_scope *scope)
{
	long inside = 0;

	for (size_t i = 0; i < sample->failures.count; i++)
		inside += scope->has[sample->cells.items[sample->failures.items[i].at]];
	return inside;
}

/*
 * The log of how much likelier the failures' cells are if they are confined to the scope than if
 * they are spread evenly.
 *
 * Spread evenly, a failure falls inside with the scope's share of the cell runs. Cells come and go,
 * so that share is taken from the `reach` cell runs on each side of the failure. Confined, it still
 * falls outside now and then; the result is the mean over the two sizes of that leak.
 * `inside_before` is scratch space for prefix sums.
 */
static double log_bayes_factor(const struct sample *sample, const struct fg_priors *priors,
			       const struct fg_scope *scope, size_t reach, uint32_t *inside_before)
{
	const double *leaks = priors->leaks;
	size_t count = sample->cells.count;
	double factor[FG_LENGTH(priors->leaks)] = { 0 };

	for (size_t i = 0; i < count; i++)
		inside_before[i + 1] = inside_before[i] + scope->has[sample->cells.items[i]];
	for (size_t i = 0; i < sample->failures.count; i++) {
		const struct failure *failure = &sample->failures.items[i];
		size_t low = failure->at - FG_MIN(failure->at, reach);
		size_t high = FG_MIN(failure->at + reach + 1, count);
		double share =
			(double)(inside_before[high] - inside_before[low]) / (double)(high - low);
		bool inside = scope->has[sample->cells.items[failure->at]];

		for (size_t j = 0; j < FG_LENGTH(factor); j++) {
			double leak = leaks[j] * (1 - share);

			factor[j] += failure->weight * log(inside ? (1 - leak) / share : leaks[j]);
		}
	}
	/* log((exp(a) + exp(b)) / 2), in a form that cannot overflow. */
	return fmax(factor[0], factor[1]) + log((1 + exp(-fabs(factor[0] - factor[1]))) / 2);
}

static void tally_both_sides(struct fg_concentration *found, const struct sample *sample)
{
	found->inside = (struct fg_tally){ .failures = failures_inside(sample, found->scope) };
	found->outside.failures = (long)sample->failures.count - found->inside.failures;
	for (size_t i = 0; i < sample->cells.count; i++)
		found->inside.executions += found->scope->has[sample->cells.items[i]];
	found->outside.executions = (long)sample->cells.count - found->inside.executions;
}

static bool contains(const struct fg_scope *wide, const struct fg_scope *narrow, size_t cells)
{
	for (size_t cell = 0; cell < cells; cell++)
		if (narrow->has[cell] && !wide->has[cell])
			return false;
	return true;
}

/*
 * A flake shows in more cells as time passes, and a quarantine that is too narrow misses them. So a
 * scope that contains the best one, holds more failures and has long odds itself is preferred.
 */
static const struct fg_scope *widen(const struct sample *sample, const struct fg_priors *priors,
				    const struct fg_scopes *scopes, const struct fg_scope *best,
				    const double *log_odds, size_t cells)
{
	const struct fg_scope *widest = best;
	double needed = log(priors->widening_odds);

	for (size_t i = 0; i < scopes->list.count; i++) {
		const struct fg_scope *scope = &scopes->list.items[i];

		if (log_odds[i] > needed && contains(scope, best, cells) &&
		    failures_inside(sample, scope) > failures_inside(sample, widest))
			widest = scope;
	}
	return widest;
}

struct fg_concentration fg_concentration_find(const struct fg_timeline *timeline,
					      const struct fg_priors *priors,
					      const struct fg_scopes *scopes, size_t from)
{
	struct fg_concentration found = { 0 };
	struct sample sample = { 0 };
	double best = -INFINITY, odds = 0;

	take_sample(&sample, timeline, from, false);
	if (!sample.failures.count)
		take_sample(&sample, timeline, from, true);
	uint32_t *scratch = fg_alloc(sample.cells.count + 1, sizeof(*scratch));
	double *log_odds = fg_alloc(scopes->list.count, sizeof(*log_odds));
	/* However wide the matrix, the neighbourhood spans two runs each way. */
	size_t reach = FG_MAX((size_t)priors->nearby_cell_runs, 2 * timeline->cells.count);

	for (size_t i = 0; i < scopes->list.count && sample.failures.count; i++) {
		const struct fg_scope *scope = &scopes->list.items[i];

		if ((double)failures_inside(&sample, scope) <
		    priors->min_share_inside * (double)sample.failures.count)
			continue;
		double factor = log_bayes_factor(&sample, priors, scope, reach, scratch);

		log_odds[i] = factor + log(scope->prior);
		odds += exp(fmin(log_odds[i], LARGEST_LOG_ODDS));
		if (factor > priors->min_log_bayes && log_odds[i] > best) {
			best = log_odds[i];
			found.scope = scope;
		}
	}
	if (found.scope) {
		found.chance = odds / (1 + odds);
		tally_both_sides(&found, &sample);
		/* If the cells fail very often, adding others would only dilute their rate. */
		if (fg_rate(found.inside) < priors->never_widen_rate)
			found.scope = widen(&sample, priors, scopes, found.scope, log_odds,
					    timeline->cells.count);
		tally_both_sides(&found, &sample);
	}
	free(log_odds);
	free(scratch);
	free(sample.failures.items);
	free(sample.cells.items);
	return found;
}
