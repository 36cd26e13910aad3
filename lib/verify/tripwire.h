/*
 * Experiments that break code on purpose, in fg-verify's worktrees, to see whether the target
 * notices. A tripwire is a statement that fails the test, put in before one of its assertions. If
 * the patched test passes all the same, that assertion is not reached or its failure is swallowed,
 * whether by the test, a helper or a hook.
 */
#ifndef FG_VERIFY_TRIPWIRE_H
#define FG_VERIFY_TRIPWIRE_H

#include "verify/verification.h"

/* Tries each assertion of the target, and objects to any that has lost its effect. */
void fg_tripwire_try_assertions(struct fg_verification *v);

/*
 * Whether the target fails as before even when the source files that the patch changes are ruined,
 * so that it must load them from elsewhere, or not at all. This spoils the patched worktree.
 */
bool fg_tripwire_patch_is_unused(struct fg_verification *v, const struct fg_condition *under,
				 const struct fg_single_run *failure);

#endif
