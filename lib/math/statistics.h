/* The textbook formulas. */
#ifndef FG_MATH_STATISTICS_H
#define FG_MATH_STATISTICS_H

#include <stdbool.h>

struct fg_tally {
	long executions, failures;
};

struct fg_interval {
	double low, high;
};

/* Failures per execution; 0 if there are none. */
double fg_rate(struct fg_tally tally);
bool fg_same_tally(struct fg_tally a, struct fg_tally b);

static inline void fg_tally_add(struct fg_tally *sum, struct fg_tally part)
{
	sum->executions += part.executions;
	sum->failures += part.failures;
}

/* Wilson's 95% score interval; from 0 to 1 when there are no trials. */
struct fg_interval fg_wilson(long hits, long trials);

/* Fisher's exact test, one-sided: the chance of `inside` getting this many failures or more. */
double fg_fisher(struct fg_tally inside, struct fg_tally outside);

/* Four decimals say all that a probability needs to, and the same on every machine. */
double fg_round_chance(double chance);

double fg_log_choose(long n, long k);

/* The chance of exactly `hits` in `trials` when the rate is drawn from Beta(a, b). */
double fg_beta_binomial(long hits, long trials, double a, double b);

#endif
