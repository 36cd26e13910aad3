/*
 * Wald's sequential probability ratio test, between the known rate and one at which the test
 * passes half as often: 5% against 52.5%.
 */
#include "screen/rate.h"

#include <math.h>

enum { MOST_RUNS = 20 };

/* Failures come in bursts, so no test is held to a rate below this one. */
#define LOWEST_RATE 0.05

/* How much likelier the higher rate must make the reruns, or how much less likely. */
#define ODDS_TO_CONVICT 100.0
#define ODDS_TO_CLEAR 0.05

enum fg_rate_answer fg_rate_compare(double rate, struct fg_tally reruns)
{
	double known = fmax(rate, LOWEST_RATE), raised = (1 + known) / 2;
	double odds = pow(raised / known, (double)reruns.failures) *
		      pow(0.5, (double)(reruns.executions - reruns.failures));

	if (odds >= ODDS_TO_CONVICT)
		return FG_RATE_FAR_ABOVE;
	return odds <= ODDS_TO_CLEAR || reruns.executions >= MOST_RUNS ? FG_RATE_AS_BEFORE
								       : FG_RATE_UNDECIDED;
}

double fg_known_rate(const struct fg_screening *screening, const struct fg_outcome *outcome,
		     const struct fg_quarantine_line *line)
{
	/* The change cannot raise its own allowance. */
	const struct fg_quarantine_line *old =
		fg_quarantine_match(&screening->terms.before, outcome->test, outcome->cell, NULL);
	double rate = old ? old->rate : line ? line->rate : 0;

	return rate > 0 ? rate : fg_rate(fg_earlier_tally(&screening->earlier, outcome->test));
}
