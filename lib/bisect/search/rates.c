#include "bisect/search/rates.h"

#include "base/alloc.h"

#include <math.h>
#include <stdbool.h>

/* The ends stand for never and always. They stop short, so that no one run rules anything out. */
static const double GRID[FG_RATE_STEPS] = { 0.001, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1,
					    0.15,  0.2,	 0.25, 0.3,   0.37, 0.45,  0.53,
					    0.61,  0.7,	 0.8,  0.88,  0.94, 0.98,  0.999 };
enum { NEVER = 0, ALWAYS = FG_RATE_STEPS - 1 };

/* How likely it is that nothing changed: on the user's word alone, and once CI has seen a rise. */
static const double UNCHANGED = 0.2, UNCHANGED_DESPITE_HISTORY = 0.08;

/* A change multiplies the odds of failing by this much or more. Less could not be traced. */
static const double MIN_ODDS_RATIO = 4;

/*
 * A test that runs alone on another machine may well fail at other rates than it did in CI. So CI's
 * rates are believed only with this probability, and count for at most so many runs.
 */
static const double HISTORY_HOLDS = 0.9;
static const double MAX_HISTORY_RUNS = 100;

static double odds(double rate)
{
	return rate / (1 - rate);
}

static void scale_to(double *weights, size_t count, double total)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += weights[i];
	for (size_t i = 0; i < count; i++)
		weights[i] *= total / sum;
}

/* The two ends get the shares given. The rates between share the rest by a Beta(a, b) density. */
static void set_beta_prior(double *weights, double never, double always, double a, double b)
{
	for (int i = NEVER + 1; i < ALWAYS; i++)
		weights[i] =
			(GRID[i + 1] - GRID[i - 1]) * pow(GRID[i], a - 1) * pow(1 - GRID[i], b - 1);
	scale_to(weights + 1, FG_RATE_STEPS - 2, 1 - never - always);
	weights[NEVER] = never;
	weights[ALWAYS] = always;
}

/*
 * Fills `at` with the tally's likelihood at each rate, raised to `power` and scaled so that the
 * greatest is 1. Returns the logarithm of that scale.
 */
static double likelihood(const struct fg_rate_prior *rates, struct fg_tally tally, double power,
			 double *at)
{
	double most = -INFINITY, passes = (double)(tally.executions - tally.failures);

	for (int i = 0; i < FG_RATE_STEPS; i++) {
		at[i] = power *
			((double)tally.failures * rates->log_fail[i] + passes * rates->log_pass[i]);
		most = FG_MAX(most, at[i]);
	}
	for (int i = 0; i < FG_RATE_STEPS; i++)
		at[i] = exp(at[i] - most);
	return most;
}

static void apply_history(const struct fg_rate_prior *rates, double *weights,
			  struct fg_tally history)
{
	double at[FG_RATE_STEPS];

	likelihood(rates, history,
		   MAX_HISTORY_RUNS / FG_MAX((double)history.executions, MAX_HISTORY_RUNS), at);
	for (int i = 0; i < FG_RATE_STEPS; i++)
		weights[i] *= at[i];
}

static void add_changes(struct fg_rate_prior *rates, struct fg_tally history_before,
			struct fg_tally history_after, double share)
{
	double before[FG_RATE_STEPS], after[FG_RATE_STEPS], pairs[FG_RATE_STEPS * FG_RATE_STEPS];

	/*
	 * Clean breaks are commoner than this says. But they prove themselves in a run or two more,
	 * whereas taking a noisy test for a clean one names the wrong commit.
	 */
	set_beta_prior(before, 0.2, 0, 0.9, 2.5);
	set_beta_prior(after, 0, 0.2, 1.1, 1.6);
	apply_history(rates, before, history_before);
	apply_history(rates, after, history_after);
	for (int i = 0; i < FG_RATE_STEPS; i++)
		for (int j = 0; j < FG_RATE_STEPS; j++) {
			bool rose = odds(GRID[j]) >= MIN_ODDS_RATIO * odds(GRID[i]);

			pairs[i * FG_RATE_STEPS + j] = rose ? before[i] * after[j] : 0;
		}
	scale_to(pairs, FG_LENGTH(pairs), share);
	for (int i = 0; i < FG_RATE_STEPS; i++)
		for (int j = 0; j < FG_RATE_STEPS; j++)
			rates->changed[i][j] += pairs[i * FG_RATE_STEPS + j];
}

void fg_rate_prior_init(struct fg_rate_prior *rates, struct fg_tally before, struct fg_tally after)
{
	const struct fg_tally nothing = { 0 };
	double unchanged = fg_rate(after) > fg_rate(before) ? UNCHANGED_DESPITE_HISTORY : UNCHANGED;

	*rates = (struct fg_rate_prior){ 0 };
	for (int i = 0; i < FG_RATE_STEPS; i++) {
		rates->log_fail[i] = log(GRID[i]);
		rates->log_pass[i] = log1p(-GRID[i]);
	}
	add_changes(rates, before, after, (1 - unchanged) * HISTORY_HOLDS);
	add_changes(rates, nothing, nothing, (1 - unchanged) * (1 - HISTORY_HOLDS));
	set_beta_prior(rates->unchanged, 0.2, 0.2, 0.7, 1.5);
	scale_to(rates->unchanged, FG_RATE_STEPS, unchanged);
}

struct fg_rate_fit fg_rate_fit_change(const struct fg_rate_prior *rates, struct fg_tally before,
				      struct fg_tally after)
{
	double early[FG_RATE_STEPS], late[FG_RATE_STEPS], sum = 0;
	struct fg_rate_fit fit = { .log_weight = likelihood(rates, before, 1, early) +
						 likelihood(rates, after, 1, late) };

	for (int i = 0; i < FG_RATE_STEPS; i++)
		for (int j = i + 1; j < FG_RATE_STEPS; j++) {
			double weight = rates->changed[i][j] * early[i] * late[j];

			sum += weight;
			fit.before += weight * GRID[i];
			fit.after += weight * GRID[j];
		}
	if (sum <= 0) /* the rate plainly fell */
		return (struct fg_rate_fit){ -INFINITY, 0.5, 0.5 };
	return (struct fg_rate_fit){ fit.log_weight + log(sum), fit.before / sum, fit.after / sum };
}

struct fg_rate_fit fg_rate_fit_no_change(const struct fg_rate_prior *rates, struct fg_tally all)
{
	double at[FG_RATE_STEPS], scale = likelihood(rates, all, 1, at), sum = 0, rate = 0;

	for (int i = 0; i < FG_RATE_STEPS; i++) {
		sum += rates->unchanged[i] * at[i];
		rate += rates->unchanged[i] * at[i] * GRID[i];
	}
	return (struct fg_rate_fit){ scale + log(sum), rate / sum, rate / sum };
}

double fg_rate_possible_rise(struct fg_tally before, struct fg_tally after)
{
	double early = fg_rate(before), late = after.executions ? fg_rate(after) : 1;
	double lowest = fg_wilson(before.failures, before.executions).low;
	double highest = fg_wilson(after.failures, after.executions).high;

	return fmax(late - early + hypot(highest - late, early - lowest), 0);
}
