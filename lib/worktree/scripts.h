/* The user's own scripts, which a command names and an old commit may lack. */
#ifndef FG_WORKTREE_SCRIPTS_H
#define FG_WORKTREE_SCRIPTS_H

#include "worktree/worktree.h"

/*
 * Lists the scripts of `command` (may be NULL) and the setup in `supplies`, and adds their contents
 * to `identity`. A word that leads out of the checkout is made absolute, in a text that `kept`
 * owns.
 */
void fg_scripts_find(struct fg_worktree_settings *supplies, char **command, struct fg_buf *identity,
		     fg_strings *kept);

#endif
