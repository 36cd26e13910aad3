/* The variables that code in a worktree does not get; see flakeguard-runners(7). */
#ifndef FG_WORKTREE_WITHHELD_H
#define FG_WORKTREE_WITHHELD_H

#include "base/text.h"

/* Whether an entry of the environment, "NAME=VALUE", may be or lead to a secret. */
bool fg_withheld_looks_secret(const char *entry);

/* Adds the sorted names of this process's such variables, but for those in `passed`. */
void fg_withheld_variables(const fg_strings *passed, fg_strings *names);

/* Adds "A, B, C". */
void fg_withheld_add_names(struct fg_buf *out, const fg_strings *names);

#endif
