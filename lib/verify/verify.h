/* Decides whether a patch fixes a failing or flaky test; see fg-verify(1). */
#ifndef FG_VERIFY_VERIFY_H
#define FG_VERIFY_VERIFY_H

#include "io/json.h"
#include "math/statistics.h"
#include "verify/checks.h"

enum { FG_ENOUGH_FAILURES = 5 }; /* to measure the baseline's rate */

struct fg_verify_plan {
	struct fg_checks checks;
	const char *patch, *revision;
	const char *save;   /* where a verified patch goes, or NULL */
	const char *config; /* the settings file, or NULL */
	fg_strings protect, test_paths;
	bool allow_test_changes;
	double rate;   /* the failure rate as the user gave it, or 0 */
	double chance; /* how often a patch that fixes nothing may be verified */
	long patience; /* passes in a row after which the baseline is given up */
	long budget;   /* seconds for all runs of the target, or 0 */
};

/* Runs the stages, and tells of each on standard error. Returns the record; see fg-verify(1). */
cJSON *fg_verify(const struct fg_verify_plan *plan);

/* The passes in a row that show a fix, after a baseline with at least one failure. */
long fg_passes_to_verify(struct fg_tally baseline, double given_rate, double chance);

#endif
