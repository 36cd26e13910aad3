/* Finds installs that would make a test in a worktree import the user's checkout instead. */
#ifndef FG_WORKTREE_EDITABLE_H
#define FG_WORKTREE_EDITABLE_H

#include "base/text.h"

/* Looks in `links` and the active Python environment. `checkout` has no symbolic link in it. */
void fg_editable_warn(const char *checkout, const fg_strings *links);

#endif
