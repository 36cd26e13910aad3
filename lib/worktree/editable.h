/*
 * Warns of editable installs, such as `pip install -e .` and npm workspaces. They point at the
 * user's checkout, so a test in a worktree would import the checkout's code and not the worktree's.
 */
#ifndef FG_WORKTREE_EDITABLE_H
#define FG_WORKTREE_EDITABLE_H

#include "base/text.h"

/*
 * Looks in the active Python environment and in `links`, the paths given to --link, and prints a
 * warning for each kind that it finds. `checkout` is the root of the user's checkout, with symbolic
 * links resolved.
 */
void fg_editable_warn(const char *checkout, const fg_strings *links);

#endif
