#include "stats/model/concentration.h"

#include <math.h>
#include <stdlib.h>

/* The share of a confined test's failures that still fall elsewhere: likely, and at the most. */
static const double leaks[] = { 0.01, 0.08 };

/* A scope must hold this share of the failures to be considered at all. */
static const double least_share = 0.85, convincing_odds = 100;

/* Cells that fail this often are named on their own: a wider scope would water their rate down. */
static const double hot_rate = 0.3;

/* Cells come and go, so a failure's chance of falling in a scope is taken from the runs near it. */
enum { NEARBY_SLOTS = 60 };

struct failure {
	uint32_t cell_run;
	double weight; /* less than 1 where one run holds several */
};

struct sample {
	FG_ARRAY(struct failure) failures;
	FG_ARRAY(uint32_t) cells; /* of every slot that counts, oldest first */
};

static bool counts(const struct fg_cell_run *cell_run, bool with_mended)
{
	return fg_cell_run_counts(cell_run) && !cell_run->maybe_incident &&
	       (with_mended || !cell_run->in_fixed_break);
}

static void take_sample(struct sample *sample, const struct fg_timeline *timeline, size_t from,
			bool with_mended)
{
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items;

	sample->cells.count = 0;
	for (size_t at = from; at < timeline->cell_runs.count;) {
		size_t first = sample->failures.count;

		for (uint32_t run = cell_runs[at].run;
		     at < timeline->cell_runs.count && cell_runs[at].run == run; at++) {
			if (!counts(&cell_runs[at], with_mended))
				continue;
			if (fg_cell_run_failed(&cell_runs[at]))
				FG_PUSH(sample->failures,
					(struct failure){ .cell_run =
								  (uint32_t)sample->cells.count });
			FG_PUSH(sample->cells, cell_runs[at].cell);
		}
		for (size_t i = first; i < sample->failures.count; i++)
			sample->failures.items[i].weight =
				1 / sqrt((double)(sample->failures.count - first));
	}
}

static long failures_inside(const struct sample *sample, const struct fg_scope *scope)
{
	long inside = 0;

	for (size_t i = 0; i < sample->failures.count; i++)
		inside += scope->has[sample->cells.items[sample->failures.items[i].cell_run]];
	return inside;
}

/* How much likelier the failures' places are if confined to the scope than if spread evenly. */
static double log_bayes_factor(const struct sample *sample, const struct fg_scope *scope,
			       size_t reach, uint32_t *before)
{
	size_t count = sample->cells.count;
	double factor[FG_LENGTH(leaks)] = { 0 };

	for (size_t i = 0; i < count; i++)
		before[i + 1] = before[i] + scope->has[sample->cells.items[i]];
	for (size_t i = 0; i < sample->failures.count; i++) {
		const struct failure *failure = &sample->failures.items[i];
		size_t low = failure->cell_run - FG_MIN(failure->cell_run, reach);
		size_t high = FG_MIN(failure->cell_run + reach + 1, count);
		double share = (double)(before[high] - before[low]) / (double)(high - low);
		bool inside = scope->has[sample->cells.items[failure->cell_run]];

		for (size_t j = 0; j < FG_LENGTH(leaks); j++) {
			double leak = leaks[j] * (1 - share);

			factor[j] += failure->weight * log(inside ? (1 - leak) / share : leaks[j]);
		}
	}
	return fmax(factor[0], factor[1]) + log((1 + exp(-fabs(factor[0] - factor[1]))) / 2);
}

static void count_sides(struct fg_concentration *found, const struct sample *sample)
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

/* A flake spreads as its rate rises, so a wider scope that is convincing and holds more is safer.
 */
static const struct fg_scope *widen(const struct sample *sample, const struct fg_scopes *scopes,
				    const struct fg_scope *best, const double *scores, size_t cells)
{
	const struct fg_scope *widest = best;

	for (size_t i = 0; i < scopes->list.count; i++) {
		const struct fg_scope *scope = &scopes->list.items[i];

		if (scores[i] > log(convincing_odds) && contains(scope, best, cells) &&
		    failures_inside(sample, scope) > failures_inside(sample, widest))
			widest = scope;
	}
	return widest;
}

struct fg_concentration fg_concentration_find(const struct fg_timeline *timeline,
					      const struct fg_scopes *scopes, size_t from)
{
	struct fg_concentration found = { 0 };
	struct sample sample = { 0 };
	double best = -INFINITY, odds = 0;

	take_sample(&sample, timeline, from, false);
	if (!sample.failures.count)
		take_sample(&sample, timeline, from, true);
	uint32_t *before = fg_alloc(sample.cells.count + 1, sizeof(*before));
	double *scores = fg_alloc(scopes->list.count, sizeof(*scores));
	size_t reach = FG_MAX(NEARBY_SLOTS, 2 * timeline->cells.count);

	for (size_t i = 0; i < scopes->list.count && sample.failures.count; i++) {
		const struct fg_scope *scope = &scopes->list.items[i];

		if ((double)failures_inside(&sample, scope) <
		    least_share * (double)sample.failures.count)
			continue;
		double factor = log_bayes_factor(&sample, scope, reach, before);
		double score = scores[i] = factor + log(scope->prior);

		odds += exp(fmin(score, 50));
		if (factor > 0.1 && score > best) {
			best = score;
			found.scope = scope;
		}
	}
	if (found.scope) {
		found.chance = odds / (1 + odds);
		count_sides(&found, &sample);
		if (fg_rate(found.inside) < hot_rate)
			found.scope =
				widen(&sample, scopes, found.scope, scores, timeline->cells.count);
		count_sides(&found, &sample);
	}
	free(scores);
	free(before);
	free(sample.failures.items);
	free(sample.cells.items);
	return found;
}
