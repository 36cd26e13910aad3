/*
 * Runs fg-bisect's probes in disposable git worktrees, several at a time, and caches the worktrees
 * between rounds. A worktree only ever holds one commit, so that no build product of another can
 * affect the result. It has one run at a time, so that runs do not disturb each other.
 */
#ifndef FG_BISECT_RUNNER_H
#define FG_BISECT_RUNNER_H

#include "bisect/settings.h"

/* A worktree with one commit checked out. */
struct fg_bisect_checkout {
	struct fg_worktree tree;
	long round; /* the last that used it */
	bool ready; /* its setup has succeeded */
	bool busy;
};

/* Zero it and set `settings`. */
struct fg_bisect_runner {
	const struct fg_bisect_settings *settings;
	FG_ARRAY(struct fg_bisect_checkout *) kept;
	long round;
};

/* One probe to run. The caller sets `probe` and `hash`, and afterwards releases `run`. */
struct fg_bisect_job {
	struct fg_single_run run; /* must be first; still zeroed if the checkout's setup failed */
	struct fg_search_probe probe;
	const char *hash;
	struct fg_bisect_checkout *checkout; /* valid until the next round */
};

/* Runs one round of jobs to the end. The caller must check for an interrupt during the runs. */
void fg_bisect_runner_run(struct fg_bisect_runner *runner, struct fg_bisect_job *jobs,
			  size_t count);
void fg_bisect_runner_release(struct fg_bisect_runner *runner);

#endif
