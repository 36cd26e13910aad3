#include "screen/rules/rate.h"

#include <math.h>

enum { MAX_RUNS = 20 };

/* Failures come in bursts, so no test is held to a rate below this one. */
#define LOWEST_RATE 0.05

/* The likelihood ratios, of the raised rate to the known one, at which the test stops. */
#define ODDS_FOR_RAISED 100.0
#define ODDS_FOR_UNCHANGED 0.05

enum fg_rate_answer fg_rate_compare(double rate, struct fg_tally reruns)
{
	double known = fmax(rate, LOWEST_RATE), raised = (1 + known) / 2;
	double odds = pow(raised / known, (double)reruns.failures) *
		      pow(0.5, (double)(reruns.executions - reruns.failures));

	if (odds >= ODDS_FOR_RAISED)
		return FG_RATE_FAR_ABOVE;
	return odds <= ODDS_FOR_UNCHANGED || reruns.executions >= MAX_RUNS ? FG_RATE_AS_BEFORE
									   : FG_RATE_UNDECIDED;
}

double fg_rate_known(const struct fg_screening *screening, const struct fg_run_outcome *outcome,
		     const struct fg_quarantine_line *line)
{
	/* The line at the base comes first, so that the change cannot raise its own allowance. */
	const struct fg_quarantine_line *old =
		fg_quarantine_match(&screening->policy.before, outcome->test, outcome->cell, NULL);
	double rate = old ? old->rate : line ? line->rate : 0;

	return rate > 0 ? rate : fg_rate(fg_past_runs_tally(&screening->past, outcome->test));
}
