/*
 * Finds the user's own scripts in a command, so that they can be copied into a worktree. fg-bisect
 * needs this, because a script that was written today does not exist in the old commits.
 */
#ifndef FG_WORKTREE_SCRIPTS_H
#define FG_WORKTREE_SCRIPTS_H

#include "worktree/worktree.h"

/*
 * Searches the argv `command`, which may be NULL, and `settings->setup`. A script is added to
 * `settings->scripts` if it is inside the checkout, and git does not
 * ignore it. The contents of all scripts are appended to `identity`, by which the caller can tell
 * whether they have changed since an earlier run.
 *
 * This also edits `command`: a word that leads out of the checkout with "../" becomes an absolute
 * path. The new string is added to `owned`, which must outlive `command`.
 */
void fg_scripts_find(struct fg_worktree_settings *settings, char **command, struct fg_buf *identity,
		     fg_strings *owned);

#endif
