/*
 * A disposable worktree: a commit, or what is staged, checked out in a temporary folder; see
 * flakeguard-runners(7). It is a repository of its own that borrows the user's objects, so not even
 * a test that runs git can reach the user's index, branches or stash. Commands there get no
 * variable that looks secret, but it is no security boundary.
 */
#ifndef FG_WORKTREE_WORKTREE_H
#define FG_WORKTREE_WORKTREE_H

#include "config/options.h"
#include "process/process.h"

#include <sys/types.h>

/* What git does not track, and the tests need. */
struct fg_worktree_settings {
	const char *setup;  /* a shell command; NULL or "" for none */
	fg_strings links;   /* paths from the current folder */
	fg_strings scripts; /* paths from the root, copied to a worktree that lacks them */
	fg_strings passed;  /* names of variables that it gets although they look secret */
	long setup_timeout;
};

#define FG_WORKTREE_SETTINGS_INIT                                                                  \
	{                                                                                          \
		.setup_timeout = 1800                                                              \
	}

/* The rows that belong in the option table of each program that makes worktrees. */
#define FG_WORKTREE_OPTIONS(supplies)                                                              \
	FG_SETTING(TEXT, "setup", &(supplies).setup, "COMMAND",                                    \
		   "a shell command that prepares a worktree"),                                    \
		FG_SETTING(COUNT, "setup-timeout", &(supplies).setup_timeout, "SECONDS",           \
			   "end that command after this long; 0 for never"),                       \
		FG_SETTING(LIST, "link", &(supplies).links, "PATH",                                \
			   "lend a worktree this untracked path"),                                 \
		FG_SETTING(LIST, "pass-env", &(supplies).passed, "NAME",                           \
			   "give a worktree this variable although it looks secret")

struct fg_worktree {
	char *top;		    /* its root */
	char *folder;		    /* its counterpart of the current folder */
	char *commit;		    /* what it holds, or NULL */
	fg_strings environment;	    /* for commands in it, as in struct fg_process */
	fg_strings withheld;	    /* the names of our variables that they do not get */
	struct fg_buf problem;	    /* after a failure, one line that says why */
	struct fg_buf setup_output; /* the output of the last setup */

	const struct fg_worktree_settings *supplies;
	char *checkout, *git_folder; /* the user's root, and the user's own .git */
	fg_strings links;	     /* from the root */
	struct fg_process setup;
	const char *setup_words[4];
	pid_t janitor;
	int lifeline;
};

/*
 * Makes an empty worktree of the repository around the current folder. It dies outside one, and on
 * a link that cannot be made. From here on the worktree is removed however the program ends.
 */
void fg_worktree_open(struct fg_worktree *tree, const struct fg_worktree_settings *supplies);

/*
 * Checks out `revision`, as the user's repository reads it, or with NULL the user's index, as a
 * commit on top of HEAD. It may be called again for another; untracked files then stay.
 */
bool fg_worktree_checkout(struct fg_worktree *tree, const char *revision);

/* Makes the links, then runs the setup command. */
bool fg_worktree_set_up(struct fg_worktree *tree);

/* The same for several at once. In between, the caller waits for all processes and obeys
 * interrupts. */
void fg_worktree_start_setup(struct fg_worktree *tree);
bool fg_worktree_finish_setup(struct fg_worktree *tree);

void fg_worktree_settings_release(struct fg_worktree_settings *supplies);

/* Returns when the worktree is gone. It accepts a zeroed one. */
void fg_worktree_close(struct fg_worktree *tree);

#endif
