#include "stats/model/emission.h"

#include "math/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { CACHED_EMISSIONS = 4096 };

/*
 * The chance that a fault strikes just these cells. It strikes them all, or else a set whose size
 * has a chance in proportion to 1 / size. Like every chance in this file it is multiplied by
 * exp(`log_scale`), which keeps it from underflowing in a wide matrix.
 */
static double set_chance(const struct fg_priors *priors, uint32_t struck, uint32_t cells,
			 double log_scale)
{
	double harmonic = 0;

	if (!struck)
		return 0;
	if (struck == cells)
		return (cells > 1 ? priors->in_all_cells : 1) * exp(log_scale);
	for (uint32_t size = 1; size < cells; size++)
		harmonic += 1.0 / size;
	return (1 - priors->in_all_cells) / (struck * harmonic) *
	       exp(log_scale - fg_log_choose(cells, struck));
}

/*
 * Results that no break explains come from the test's own rate or from an outlier: one run in which
 * something else fails it. The outlier keeps one bad run from being read as a high rate.
 */
static void fill_unbroken(double *chances, const struct fg_priors *priors,
			  struct fg_run_counts counts, double affinity, double log_scale)
{
	double retries_failed = counts.failures - counts.failing_cells;
	double retries_passed = counts.trials - counts.cells - retries_failed;
	double if_outlier = set_chance(priors, counts.failing_cells, counts.cells, log_scale) *
			    pow(0.5, retries_failed + retries_passed);

	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		double rate = fg_rate_levels[i];
		double outlier =
			counts.cells ? priors->outlier + priors->outlier_per_rate * rate : 0;
		double again = priors->retry_repeats + (1 - priors->retry_repeats) * rate;
		double own =
			exp(log_scale + fg_log_trials(counts.failing_cells, counts.cells, rate)) *
			pow(again, retries_failed) * pow(1 - again, retries_passed);

		chances[i] = (1 - outlier) * own * affinity + outlier * if_outlier;
	}
}

/* The break is taken to be in the red cells, and the test to behave as usual in the others. */
static void fill_beginning(double *chances, const struct fg_priors *priors,
			   struct fg_run_counts counts, double log_scale)
{
	struct fg_run_counts others = { .cells = counts.cells - counts.red_cells,
					.failing_cells = counts.failing_cells - counts.red_cells,
					.trials = counts.trials - counts.red_failures,
					.failures = counts.failures - counts.red_failures };
	double these_cells = set_chance(priors, counts.red_cells, counts.cells, log_scale);

	fill_unbroken(chances, priors, others, 1, 0);
	for (int i = 0; i < FG_RATE_LEVELS; i++)
		chances[i] *= these_cells;
}

/* The chance of the suspect cells' results during a break. */
static double suspects_chance(const struct fg_priors *priors, const struct fg_run_evidence *run)
{
	uint32_t passes = run->suspect.cells - run->suspect.red_cells;

	if (!run->suspect.cells)
		return 1;
	if (!passes)
		return 1 - priors->broken_passes;
	return priors->broken_passes * pow(priors->broken_passes_again, passes - 1);
}

static struct fg_run_counts without(struct fg_run_counts all, struct fg_run_counts some)
{
	return (struct fg_run_counts){
		all.cells - some.cells,		all.failing_cells - some.failing_cells,
		all.red_cells - some.red_cells, all.trials - some.trials,
		all.failures - some.failures,	all.red_failures - some.red_failures,
	};
}

/* A mass failure gives the cells that it struck one more explanation. */
static void add_outage(double *chances, const struct fg_priors *priors, struct fg_run_counts counts,
		       struct fg_run_counts struck, double log_scale)
{
	double others[FG_RATE_LEVELS];

	if (!struck.cells)
		return;
	fill_unbroken(others, priors, without(counts, struck), 1,
		      log_scale + (struck.cells - 1) * log(priors->further_outage));
	for (int i = 0; i < FG_RATE_LEVELS; i++)
		chances[i] += priors->outage * others[i];
}

static struct fg_emission compute(const struct fg_priors *priors, const struct fg_run_evidence *run)
{
	/* exp() of this is far from overflow, and still leaves room to multiply. */
	const double largest_scale = 600;
	double log_scale =
		fmin(fg_log_choose(run->all.cells, run->all.failing_cells), largest_scale);
	double suspects = suspects_chance(priors, run);
	struct fg_run_counts others = without(run->all, run->suspect);
	struct fg_emission emission;

	fill_unbroken(emission.usual, priors, run->all, run->affinity, log_scale);
	fill_beginning(emission.begins, priors, run->all, log_scale);
	fill_unbroken(emission.goes_on, priors, others, 1, log_scale);
	fill_beginning(emission.spreads, priors, others, log_scale);
	add_outage(emission.usual, priors, run->all, run->outage, log_scale);
	add_outage(emission.goes_on, priors, others, run->other_outage, log_scale);
	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		/* No run is quite impossible, or it would leave no state to go on from. */
		emission.usual[i] += 1e-200;
		emission.goes_on[i] *= suspects;
		emission.spreads[i] *= suspects;
	}
	return emission;
}

const struct fg_emission *fg_emission_of(struct fg_emission_cache *cache,
					 const struct fg_priors *priors,
					 const struct fg_run_evidence *run)
{
	if (cache->emissions.count == CACHED_EMISSIONS)
		fg_emission_cache_release(cache);
	uint32_t number = fg_map_add(&cache->keys, run, sizeof(*run));

	if (number == cache->emissions.count)
		FG_PUSH(cache->emissions, compute(priors, run));
	return &cache->emissions.items[number];
}

void fg_emission_cache_release(struct fg_emission_cache *cache)
{
	fg_map_release(&cache->keys);
	free(cache->emissions.items);
	*cache = (struct fg_emission_cache){ 0 };
}
