/*
 * Tests whether a known flake now fails far more often than it used to. Without this, a change that
 * takes a test from failing 5% of the time to 60% would be forgiven as soon as one rerun passed.
 *
 * It is Wald's sequential probability ratio test, between the known rate and the rate at which the
 * test passes half as often: for example, 5% against 52.5%.
 */
#ifndef FG_SCREEN_RULES_RATE_H
#define FG_SCREEN_RULES_RATE_H

#include "math/statistics.h"
#include "screen/rules/screening.h"

enum fg_rate_answer { FG_RATE_UNDECIDED, FG_RATE_AS_BEFORE, FG_RATE_FAR_ABOVE };

/*
 * `rate` is the known share of failures, and is taken to be at least 5%. Ask after each rerun until
 * it is decided, which takes 20 at most. Do not count the failure that led to the reruns. A test
 * that still fails at `rate` is wrongly called FG_RATE_FAR_ABOVE at most once in a hundred.
 */
enum fg_rate_answer fg_rate_compare(double rate, struct fg_tally reruns);

/*
 * The test's known rate: from its quarantine line as it was before the change, or else from `line`,
 * which may be NULL. If that gives none, it is the history's, or 0.
 */
double fg_rate_known(const struct fg_screening *screening, const struct fg_run_outcome *outcome,
		     const struct fg_quarantine_line *line);

#endif
