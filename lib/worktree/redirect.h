/*
 * Makes paths that lead to the user's checkout lead to a worktree instead. Otherwise a test there
 * would load the checkout's code, through PYTHONPATH, an editable install, a package of an npm
 * workspace or an absolute path in its command. worktree.c and the launcher use it.
 *
 * There is one rule: a path is redirected if the worktree has it, or git tracks it. So an untracked
 * .venv stays where it is. sitecustomize.py applies the same rule to Python's imports.
 */
#ifndef FG_WORKTREE_REDIRECT_H
#define FG_WORKTREE_REDIRECT_H

#include "worktree/worktree.h"

/* `text` with each such path redirected, for the caller to free. */
char *fg_redirect_text(const struct fg_worktree *tree, const char *text);

/*
 * The same for a runner, which may look for the code beside itself. Another version of it may not
 * understand us, so the path stays as it is unless the worktree's copy is identical.
 */
char *fg_redirect_runner(const struct fg_worktree *tree, const char *path);

/*
 * Sets the variables that hold such a path in the worktree's `environment`. Call it again when the
 * worktree's files have changed; only the first call adds to the list.
 */
void fg_redirect_environment(struct fg_worktree *tree);

/*
 * Links `path` in the worktree to `target` in the checkout. If that is a folder with links back to
 * the project, as node_modules is in a workspace, `path` becomes a folder of links instead.
 */
bool fg_redirect_link(const struct fg_worktree *tree, const char *target, const char *path);

#endif
