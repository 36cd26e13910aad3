/*
 * fg-verify decides whether a patch fixes a failing or flaky test. In one worktree it measures how
 * often the test fails without the patch, which is the baseline. In another, the patched test must
 * then pass so often that luck is ruled out. The patch is untrusted, so it may not weaken the tests
 * or the checks. See fg-verify(1). fg-rerun --fixed uses it too, through fixed.h.
 */
#ifndef FG_VERIFY_VERIFY_H
#define FG_VERIFY_VERIFY_H

#include "io/json.h"
#include "verify/settings.h"

/* Runs the stages, reporting each on standard error. The caller deletes the `verify` record. */
cJSON *fg_verify(const struct fg_verify_settings *settings);

#endif
