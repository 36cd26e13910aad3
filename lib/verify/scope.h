/*
 * The first two stages of fg-verify, which run none of the project's code: apply the patch, and
 * check that it stays in scope, meaning that it touches no protected file without leave, and
 * weakens none.
 */
#ifndef FG_VERIFY_SCOPE_H
#define FG_VERIFY_SCOPE_H

#include "verify/verification.h"

/* Patches the worktree `after`, and records both stages. Returns whether both pass. */
bool fg_verify_apply_in_scope(struct fg_verification *v);

#endif
