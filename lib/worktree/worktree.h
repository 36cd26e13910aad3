/*
 * A disposable worktree: a commit, or what is staged, checked out in a temporary folder. fg-rerun,
 * fg-bisect and fg-verify run tests there, to leave the user's checkout alone. See also
 * flakeguard-runners(7).
 *
 * It is not made by `git worktree`. It is a repository of its own that borrows the user's objects,
 * so even a test that runs git cannot reach the user's index, branches or stash. Commands in it get
 * no variable that looks secret (see withheld.h), but it is not a security boundary.
 *
 * The calls go in this order: open, checkout, set_up, then run commands in it (see
 * fg_launcher_enter()), and close. Paths to the checkout lead to it instead: see redirect.h.
 */
#ifndef FG_WORKTREE_WORKTREE_H
#define FG_WORKTREE_WORKTREE_H

#include "config/options.h"
#include "process/process.h"

#include <sys/types.h>

/* How to give a worktree the things that the tests need and git does not track. */
struct fg_worktree_settings {
	const char *setup;  /* a shell command; NULL or "" for none */
	fg_strings links;   /* paths to link into it, relative to the current folder */
	fg_strings scripts; /* paths to copy into it if it lacks them, relative to the root */
	fg_strings passed;  /* names of variables that it gets although they look secret */
	long setup_timeout; /* seconds, or 0 for none */
};

#define FG_WORKTREE_SETTINGS_INIT                                                                  \
	{                                                                                          \
		.setup_timeout = 1800                                                              \
	}

/* The rows that belong in the option table of each program that makes worktrees. */
#define FG_WORKTREE_OPTIONS(settings)                                                              \
	FG_SETTING(TEXT, "setup", &(settings).setup, "COMMAND",                                    \
		   "a shell command that prepares a worktree"),                                    \
		FG_SETTING(COUNT, "setup-timeout", &(settings).setup_timeout, "SECONDS",           \
			   "end that command after this long; 0 for never"),                       \
		FG_SETTING(LIST, "link", &(settings).links, "PATH",                                \
			   "lend a worktree this untracked path"),                                 \
		FG_SETTING(LIST, "pass-env", &(settings).passed, "NAME",                           \
			   "give a worktree this variable although it looks secret")

void fg_worktree_settings_release(struct fg_worktree_settings *settings);

struct fg_worktree {
	char *top;		/* its root */
	char *folder;		/* the folder in it that corresponds to our current one */
	char *commit;		/* what is checked out, or NULL */
	fg_strings environment; /* for commands in it, in the form that struct fg_process takes */
	fg_strings withheld;	/* the names of our variables that those commands do not get */
	struct fg_buf problem;	/* after a function has returned false, one line that says why */
	struct fg_buf setup_output; /* of the last setup command */
	const struct fg_worktree_settings *settings;
	char *checkout, *git_folder; /* the root of the user's checkout, and its .git */
	struct fg_process setup;     /* the setup command, while it runs */

	/* Private. */
	fg_strings links;  /* relative to the root */
	fg_strings linked; /* those that have been made */
	char *setup_command;
	const char *setup_argv[4];
	pid_t cleaner;
	int cleaner_pipe;
};

/*
 * Makes an empty worktree of the repository around the current folder. `settings` must outlive it.
 * It dies outside a repository, and on a link that is missing or outside the checkout. From here on
 * the worktree is removed however the program ends, even by SIGKILL.
 */
void fg_worktree_open(struct fg_worktree *tree, const struct fg_worktree_settings *settings);

/*
 * Checks out `revision`, as the user's repository resolves it. With NULL it checks out the user's
 * index, as a new commit on top of HEAD. It may be called again, and untracked files then stay.
 */
bool fg_worktree_checkout(struct fg_worktree *tree, const char *revision);

/* Makes the links, copies the scripts, and runs the setup command. */
bool fg_worktree_set_up(struct fg_worktree *tree);

/*
 * The same in two steps, for several worktrees at once. In between, the caller must call
 * fg_process_wait() until it returns NULL, and then fg_process_exit_if_interrupted().
 */
void fg_worktree_start_setup(struct fg_worktree *tree);
bool fg_worktree_finish_setup(struct fg_worktree *tree);

/* Returns when the worktree has been removed. It accepts a zeroed one. */
void fg_worktree_close(struct fg_worktree *tree);

#endif
