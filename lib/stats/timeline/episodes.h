/*
 * Tells a flake's failures on unmerged code from its authors' bugs, for unmerged.c. A bug also
 * fails the branches stacked on it and the queue's entries behind it. So the failures of each
 * signature are divided into episodes that one bug could explain, and count only if there are
 * enough of those. flakeguard-verdicts(7) gives the rule.
 *
 * A "line" is one change or one mainline, as in struct fg_run. A "streak" is a row of failures in
 * one cell, among the runs of a mainline, of the queue, or of all changes.
 */
#ifndef FG_STATS_TIMELINE_EPISODES_H
#define FG_STATS_TIMELINE_EPISODES_H

#include "stats/timeline/timeline.h"

struct fg_weighed_run {
	struct fg_cell_run *cell_run;
	const struct fg_run *run;
	uint32_t signature; /* the failure's `signature_list`, or FG_NONE if it passed */

	/* The findings on a failure. */
	bool proved;		/* it is evidence of a flake */
	bool is_bug;		/* it sticks to its line or streak, as no flake's would */
	bool persists;		/* and does so at least `long_streak` times */
	bool in_open_streak;	/* change after change is failing now */
	bool in_lasting_streak; /* one that took in more changes and days than a bug would */

	/* For episodes.c itself. */
	uint32_t streak;    /* FG_NONE unless every try failed */
	long trials;	    /* two if the job was run again */
	long trials_before; /* on its line */
	bool same_code;	    /* it failed, and the same code also passed */
	bool follows;	    /* it is not the first of its streak */
	bool repeats;	    /* it failed in this way in an earlier run of its line */
};

typedef FG_ARRAY(struct fg_weighed_run) fg_weighed_runs;

/*
 * Returns the window's cell runs that count, on all branches, by run and then by cell. They point
 * into the timeline. The caller frees the array.
 */
fg_weighed_runs fg_episodes_weigh(struct fg_timeline *timeline);

#endif
