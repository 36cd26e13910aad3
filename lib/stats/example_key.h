/*
 * When a whole suite fails at once, a few tests stand as examples for thousands; see failed_runs.h.
 * This key says which tests may stand for each other: those that would get the same verdict.
 */
#ifndef FG_STATS_EXAMPLE_KEY_H
#define FG_STATS_EXAMPLE_KEY_H

#include "stats/model/assessment.h"

/*
 * A text that is equal for such tests, provided that they failed in the same runs. The caller frees
 * it. It is NULL if the test may be a flake, since a quarantine needs the test's own record.
 */
char *fg_example_key(const struct fg_timeline *timeline, const struct fg_assessment *assessment);

#endif
