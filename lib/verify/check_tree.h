/*
 * A disposable worktree in which fg-verify runs its checks, under the user's wrapper command if
 * there is one. A verification has two: one without the patch, and one with it.
 */
#ifndef FG_VERIFY_CHECK_TREE_H
#define FG_VERIFY_CHECK_TREE_H

#include "verify/settings.h"

/* It points into itself, so it must not be moved. */
struct fg_check_tree {
	struct fg_worktree tree;
	const struct fg_verify_checks *checks;
	struct fg_worktree_settings worktree; /* the checks', with the setup command wrapped */
	char *wrapped_setup;
};

/* Checks out `revision`, or dies. The setup command has not run yet: see fg_worktree_set_up(). */
void fg_check_tree_open(struct fg_check_tree *checkout, const struct fg_verify_checks *checks,
			const char *revision);

/* These run a shell command, or the target, and fill in `run` for the caller to release. */
void fg_check_tree_run_shell(struct fg_single_run *run, const struct fg_check_tree *checkout,
			     const char *command);
void fg_check_tree_run_target(struct fg_single_run *run, const struct fg_check_tree *checkout,
			      const struct fg_condition *under);

/*
 * Runs the launcher on any test, under no condition. `setting` is one more NAME=VALUE, or NULL.
 * `timeout` is in seconds: 0 for the usual one, and negative for none.
 */
void fg_check_tree_run_test(struct fg_single_run *run, const struct fg_check_tree *checkout,
			    const char *test, const char *setting, long timeout);

/* Removes the worktree. It accepts a zeroed struct. */
void fg_check_tree_close(struct fg_check_tree *checkout);

/* Replaces the text of a file that exists. `path` is from the root. */
void fg_check_tree_overwrite(const struct fg_check_tree *checkout, const char *path,
			     const char *text);

#endif
