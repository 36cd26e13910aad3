/*
 * The prior of a bisection: how likely each failure rate is before and after a change, on a fixed
 * grid of rates. Summing over the grid gives the likelihood of a hypothesis for posterior.h.
 */
#ifndef FG_BISECT_SEARCH_RATES_H
#define FG_BISECT_SEARCH_RATES_H

#include "math/statistics.h"

enum { FG_RATE_STEPS = 21 };

/* `changed` sums to the prior probability that something changed, and `unchanged` to the rest. */
struct fg_rate_prior {
	double changed[FG_RATE_STEPS][FG_RATE_STEPS]; /* by the rate before, then after */
	double unchanged[FG_RATE_STEPS];
	double log_fail[FG_RATE_STEPS], log_pass[FG_RATE_STEPS];
};

/* `before` and `after` are the test's results in CI on either side of the range, or zero. */
void fg_rate_prior_init(struct fg_rate_prior *rates, struct fg_tally before, struct fg_tally after);

/* How well a hypothesis explains the runs, and the failure rates that it then expects. */
struct fg_rate_fit {
	double log_weight; /* of the prior times the likelihood */
	double before, after;
};

/* The rate rose between the runs `before` and those `after`; or it stayed the same over `all`. */
struct fg_rate_fit fg_rate_fit_change(const struct fg_rate_prior *rates, struct fg_tally before,
				      struct fg_tally after);
struct fg_rate_fit fg_rate_fit_no_change(const struct fg_rate_prior *rates, struct fg_tally all);

/* The top of Newcombe's 95% interval for the rise from one tally's rate to the other's. */
double fg_rate_possible_rise(struct fg_tally before, struct fg_tally after);

#endif
