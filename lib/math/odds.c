#include "math/odds.h"

#include <math.h>

#define DOUBT 0.05

/* Clopper and Pearson's one-sided bound, which for no failures solves (1 - rate)^n = DOUBT. */
double fg_possible_rate(long passes)
{
	return passes > 0 ? -expm1(log(DOUBT) / (double)passes) : 1;
}

long fg_passes_for_rate(double rate, double chance)
{
	long passes = 0;
	double luck = 1;

	for (; luck >= chance && passes < FG_MOST_PASSES; passes++)
		luck *= 1 - rate;
	return passes;
}

/* Laplace's rule of succession: after s passes in n runs, the next passes (s + 1) / (n + 2). */
long fg_passes_for_tally(struct fg_tally tally, double chance)
{
	long passes = 0;
	double luck = 1;

	for (; luck >= chance && passes < FG_MOST_PASSES; passes++)
		luck *= (double)(tally.executions - tally.failures + passes + 1) /
			(double)(tally.executions + passes + 2);
	return passes;
}
