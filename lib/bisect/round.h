/*
 * Makes a round of runs at once. A worktree only ever holds one commit, so that no build product or
 * cache of another can answer for it, and it has one run at a time, so that none spoils another.
 */
#ifndef FG_BISECT_ROUND_H
#define FG_BISECT_ROUND_H

#include "bisect/bisect.h"

struct fg_built {
	struct fg_worktree tree;
	long round; /* the last that used it */
	bool supplied, busy;
};

/* Zero it and set `plan`. */
struct fg_builds {
	const struct fg_bisect_plan *plan;
	FG_ARRAY(struct fg_built *) kept;
	long round;
};

struct fg_errand {
	struct fg_single_run
		one; /* zero if `built` could not be supplied; the caller releases it */
	struct fg_probe probe;
	const char *hash;
	struct fg_built *built; /* valid until the next round */
};

/* Set `probe` and `hash` in each errand. The caller obeys an interrupt that came during the runs.
 */
void fg_round_run(struct fg_builds *builds, struct fg_errand *errands, size_t count);
void fg_builds_release(struct fg_builds *builds);

#endif
