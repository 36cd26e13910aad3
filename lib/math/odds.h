/*
 * The odds of a streak of passes. Every decision that a test has passed often enough rests on one
 * question: if it were still as flaky as before, and its runs independent, how likely is so long a
 * streak? The functions differ in what is known of the old failure rate:
 *
 * - "at_rate" takes it as exact. fg-gate uses this to release a test, as do --rate options.
 * - "after_tally" knows only a count of failures, and averages over the rates that could have given
 *   it (a beta-binomial). That needs more passes, and many more when the failures were few.
 */
#ifndef FG_MATH_ODDS_H
#define FG_MATH_ODDS_H

#include "math/statistics.h"

enum { FG_MOST_PASSES = 1000000 };

/*
 * How likely are so many passes in a row? `rate` is the failure rate, from 0 to 1. The second
 * function has Jeffreys' prior, which adds half a failure and half a pass to the tally. fg-stats
 * reports it, and fg-classify calls a test recovered by it.
 */
double fg_odds_chance_at_rate(long passes, double rate);
double fg_odds_chance_after_tally(long passes, struct fg_tally tally);

/*
 * What is the shortest streak that is less likely than `chance`? The answer is capped at
 * FG_MOST_PASSES. The second function has a uniform prior, which adds a whole failure and a whole
 * pass. fg-rerun and fg-verify check a fix by it.
 */
long fg_odds_passes_at_rate(double rate, double chance);
long fg_odds_passes_after_tally(struct fg_tally tally, double chance);

/* How flaky could it still be? The highest rate that gives such a streak 5% of the time or more. */
double fg_odds_possible_rate(long passes);

#endif
