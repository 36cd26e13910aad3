#include "math/odds.h"

#include <math.h>

#define DOUBT 0.05

/* Clopper and Pearson's one-sided bound, which for no failures solves (1 - rate)^n = DOUBT. */
double fg_odds_possible_rate(long passes)
{
	return passes > 0 ? -expm1(log(DOUBT) / (double)passes) : 1;
}

double fg_odds_chance_at_rate(long passes, double rate)
{
	return pow(1 - rate, (double)passes);
}

double fg_odds_chance_after_tally(long passes, struct fg_tally tally)
{
	return fg_beta_binomial(0, passes, (double)tally.failures + 0.5,
				(double)(tally.executions - tally.failures) + 0.5);
}

/* The logarithms can be out by one, so the answer is checked against the chance itself. */
long fg_odds_passes_at_rate(double rate, double chance)
{
	long passes = (long)fmax(0, fmin(floor(log(chance) / log1p(-rate)), FG_MOST_PASSES));

	while (passes < FG_MOST_PASSES && fg_odds_chance_at_rate(passes, rate) >= chance)
		passes++;
	return passes;
}

/* Laplace's rule of succession: after s passes in n runs, the next passes (s + 1) / (n + 2). */
long fg_odds_passes_after_tally(struct fg_tally tally, double chance)
{
	long passes = 0;
	double luck = 1;

	for (; luck >= chance && passes < FG_MOST_PASSES; passes++)
		luck *= (double)(tally.executions - tally.failures + passes + 1) /
			(double)(tally.executions + passes + 2);
	return passes;
}
