/* Whether a quarantined test now fails far more often than its line says. */
#ifndef FG_SCREEN_RATE_H
#define FG_SCREEN_RATE_H

#include "math/statistics.h"
#include "screen/screening.h"

enum fg_rate_answer { FG_RATE_UNDECIDED, FG_RATE_AS_BEFORE, FG_RATE_FAR_ABOVE };

/*
 * Ask after each rerun, until it is decided. The failure that led to the reruns must not be
 * counted. A test that still fails at `rate` is called far above it at most once in a hundred
 * times.
 */
enum fg_rate_answer fg_rate_compare(double rate, struct fg_tally reruns);

/* By its line, which may be NULL, or else by the history. It is 0 if neither tells. */
double fg_known_rate(const struct fg_screening *screening, const struct fg_outcome *outcome,
		     const struct fg_quarantine_line *line);

#endif
