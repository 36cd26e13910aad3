#define _REENTRANT 1 /* NOLINT: lgamma_r() on macOS */
#include "math/statistics.h"

#include "base/alloc.h"

#include <math.h>

double fg_rate(struct fg_tally tally)
{
	return tally.executions ? (double)tally.failures / (double)tally.executions : 0;
}

bool fg_same_tally(struct fg_tally a, struct fg_tally b)
{
	return a.executions == b.executions && a.failures == b.failures;
}

struct fg_interval fg_wilson(long hits, long trials)
{
	const double z = 1.959963984540054;
	double k = (double)hits, n = (double)trials;

	if (!trials)
		return (struct fg_interval){ 0, 1 };
	double centre = (k + z * z / 2) / (n + z * z);
	double reach = z * sqrt(k * (n - k) / n + z * z / 4) / (n + z * z);

	return (struct fg_interval){ hits ? centre - reach : 0,
				     hits < trials ? centre + reach : 1 };
}

/* lgamma() writes to a global, which threads would share. */
static double log_gamma(double x)
{
	int sign;

	return lgamma_r(x, &sign);
}

double fg_log_choose(long n, long k)
{
	return log_gamma((double)n + 1) - log_gamma((double)k + 1) - log_gamma((double)(n - k) + 1);
}

double fg_fisher(struct fg_tally inside, struct fg_tally outside)
{
	long failures = inside.failures + outside.failures;
	double ways = fg_log_choose(inside.executions + outside.executions, failures), chance = 0;

	for (long k = inside.failures; k <= FG_MIN(failures, inside.executions); k++)
		chance += exp(fg_log_choose(inside.executions, k) +
			      fg_log_choose(outside.executions, failures - k) - ways);
	return fmin(chance, 1);
}

static double log_beta(double a, double b)
{
	return log_gamma(a) + log_gamma(b) - log_gamma(a + b);
}

double fg_beta_binomial(long hits, long trials, double a, double b)
{
	return exp(fg_log_choose(trials, hits) +
		   log_beta(a + (double)hits, b + (double)(trials - hits)) - log_beta(a, b));
}

double fg_log_trials(long hits, long trials, double rate)
{
	return (hits ? (double)hits * log(rate) : 0) + (double)(trials - hits) * log1p(-rate);
}

double fg_round_chance(double chance)
{
	return round(chance * 1e4) / 1e4;
}
