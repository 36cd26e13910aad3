/* What a row of passes proves, if runs are independent. */
#ifndef FG_MATH_ODDS_H
#define FG_MATH_ODDS_H

#include "math/statistics.h"

enum { FG_MOST_PASSES = 1000000 };

/* The highest failure rate that gives so many passes in a row at least 5% of the time. */
double fg_possible_rate(long passes);

/*
 * The fewest passes in a row that a test would give less often than `chance`, or FG_MOST_PASSES.
 * The first takes its failure rate as known. The second knows only a tally, and so needs more
 * passes when that holds few failures.
 */
long fg_passes_for_rate(double rate, double chance);
long fg_passes_for_tally(struct fg_tally tally, double chance);

#endif
