/*
 * The stages of fg-verify that run the target: `baseline` without the patch, and `target` with it.
 * Each function records what it finds, and returns whether the verification goes on.
 */
#ifndef FG_VERIFY_TARGET_H
#define FG_VERIFY_TARGET_H

#include "math/statistics.h"
#include "verify/verification.h"

/* The baseline stops at this many failures, which are enough to estimate its rate. */
enum { FG_VERIFY_BASELINE_FAILURES = 5 };

/* The passes in a row that tell a patch from none, after a baseline with at least one failure. */
long fg_verify_passes_needed(struct fg_tally baseline, double chance);

/* Opens the unpatched worktree, sees the target fail there, and works out the passes needed. */
bool fg_target_fails_without(struct fg_verification *v);

/* The passes are made in two parts, so that the other checks can refute a patch before the long
 * one. */
bool fg_target_passes_with(struct fg_verification *v);
bool fg_target_keeps_passing(struct fg_verification *v);

/* A service that came back, or a cache that warmed, would make any patch look good. */
bool fg_target_still_fails_without(struct fg_verification *v);

#endif
