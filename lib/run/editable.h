/* Finds installs that would make a test in a worktree import the user's checkout instead. */
#ifndef FG_RUN_EDITABLE_H
#define FG_RUN_EDITABLE_H

#include "base/text.h"

/* Looks in `links` and the active Python environment. `checkout` has no symbolic link in it. */
void fg_warn_of_editable_installs(const char *checkout, const fg_strings *links);

#endif
