/*
 * Textbook statistics on counts of failures: rates, confidence intervals, an exact test and the
 * beta-binomial distribution. The functions are pure, and safe to call from any thread.
 */
#ifndef FG_MATH_STATISTICS_H
#define FG_MATH_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

/* How often something ran, and how many of those times it failed. */
struct fg_tally {
	long executions, failures;
};

struct fg_interval {
	double low, high;
};

/* Failures per execution; 0 if it never ran. */
double fg_rate(struct fg_tally tally);

bool fg_same_tally(struct fg_tally a, struct fg_tally b);

static inline void fg_tally_add(struct fg_tally *sum, struct fg_tally part)
{
	sum->executions += part.executions;
	sum->failures += part.failures;
}

/*
 * A 95% confidence interval for a rate, by Wilson's score method. Unlike the usual normal
 * approximation it holds for few trials and for rates near 0. With no trials it is 0 to 1.
 */
struct fg_interval fg_wilson(long hits, long trials);

/*
 * Fisher's exact test, one-sided. If both tallies had the same rate, this is the chance that
 * `inside` would get as many of the failures as it did, or more.
 */
double fg_fisher(struct fg_tally inside, struct fg_tally outside);

/*
 * The beta-binomial distribution: the chance of exactly `hits` in `trials` when the rate is itself
 * uncertain, and drawn from Beta(a, b). Its mean is a / (a + b); the smaller a + b, the wider it
 * is.
 */
double fg_beta_binomial(long hits, long trials, double a, double b);

/* Dice's coefficient of two sets of these sizes: 0 if they share nothing, and 1 if they are equal.
 */
static inline double fg_overlap(size_t shared, size_t a, size_t b)
{
	return 2 * (double)shared / (double)(a + b);
}

/* The natural logarithm of the binomial coefficient, "n choose k". */
double fg_log_choose(long n, long k);

/* The logarithm of the chance that just certain `hits` of the `trials` succeed, each at `rate`. */
double fg_log_trials(long hits, long trials, double rate);

/* Rounds a probability to four decimals for output, which hides the differences between libms. */
double fg_round_chance(double chance);

#endif
