/* What is believed of a test's failure rates before and after a change, on a grid of rates. */
#ifndef FG_BISECT_RATES_H
#define FG_BISECT_RATES_H

#include "math/statistics.h"

enum { FG_RATE_STEPS = 21 };

/* Each of `changed` and `unchanged` adds up to the probability of that case before any run. */
struct fg_rates {
	double changed[FG_RATE_STEPS][FG_RATE_STEPS]; /* by the rate before, then after */
	double unchanged[FG_RATE_STEPS];
	double log_fail[FG_RATE_STEPS], log_pass[FG_RATE_STEPS];
};

/* `before` and `after` are from CI, or zero. */
void fg_rates_init(struct fg_rates *rates, struct fg_tally before, struct fg_tally after);

/* How well one case explains the runs, and the rates that it then expects. */
struct fg_fit {
	double log_weight;
	double before, after;
};

struct fg_fit fg_rates_fit_change(const struct fg_rates *rates, struct fg_tally before,
				  struct fg_tally after);
struct fg_fit fg_rates_fit_no_change(const struct fg_rates *rates, struct fg_tally all);

/* The top of Newcombe's 95% interval for the rise from one tally's rate to the other's. */
double fg_possible_rise(struct fg_tally before, struct fg_tally after);

#endif
