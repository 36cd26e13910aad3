/*
 * Decides which environment variables are withheld from the code that runs in a worktree, because
 * they look like secrets. It goes by both the name and the value. See flakeguard-runners(7).
 */
#ifndef FG_WORKTREE_WITHHELD_H
#define FG_WORKTREE_WITHHELD_H

#include "base/text.h"

/* Whether an entry of the environment, "NAME=VALUE", may be a secret or lead to one. */
bool fg_withheld_looks_secret(const char *entry);

/*
 * Adds the names of our variables that look secret to `names`, and sorts that. It leaves out those
 * in `passed`, which the user lets through with --pass-env.
 */
void fg_withheld_variables(const fg_strings *passed, fg_strings *names);

/* Appends the names as "A, B, C". */
void fg_withheld_add_names(struct fg_buf *out, const fg_strings *names);

#endif
