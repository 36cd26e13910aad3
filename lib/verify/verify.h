/*
 * fg-verify decides whether a patch fixes a failing or flaky test. In one worktree it measures how
 * often the test fails without the patch, which is the baseline. In another, the patched test must
 * then pass so often that luck is ruled out. The patch is untrusted, so it may not change the tests
 * or the checks. See fg-verify(1).
 */
#ifndef FG_VERIFY_VERIFY_H
#define FG_VERIFY_VERIFY_H

#include "io/json.h"
#include "math/statistics.h"
#include "verify/settings.h"

/* The baseline stops at this many failures, which are enough to estimate its rate. */
enum { FG_VERIFY_BASELINE_FAILURES = 5 };

/* Runs the stages, reporting each on standard error. The caller deletes the `verify` record. */
cJSON *fg_verify(const struct fg_verify_settings *settings);

/*
 * The passes in a row that show a fix, after a baseline with at least one failure. `given_rate` and
 * `chance` are as in the settings.
 */
long fg_verify_passes_needed(struct fg_tally baseline, double given_rate, double chance);

#endif
