/*
 * The entry to the statistical model. fg_assess() takes one test's timeline and the priors, and
 * returns the chances of four explanations, which the records call "readings": the test is broken,
 * its failure rate has lately risen, it is flaky, or it is quiet. fg-classify turns those into a
 * verdict. The model reads no file, writes no JSON and starts no thread.
 *
 * Its steps, each in a file of this folder:
 *
 *	scope.h		lists the sets of cells to which a failure might be confined
 *	concentration.h	tests whether the failures do cluster in one of them
 *	series.h	turns the timeline, within one scope, into one observation per run
 *	cell_memory.h	adds to each what the test did before in those cells
 *	emission.h	says how likely an observation is in each hidden state
 *	hmm.h		runs a hidden Markov model over the observations
 *	breaks.h	names the cells of a break, and judges the current streaks
 *	change_point.h	finds the run at which a break or a rise began
 */
#ifndef FG_STATS_MODEL_ASSESSMENT_H
#define FG_STATS_MODEL_ASSESSMENT_H

#include "stats/model/breaks.h"

struct fg_assessment {
	double broken, risen, flaky, quiet; /* the four chances; they sum to 1 */
	struct fg_change_point change;	    /* the break or the rise, whichever is likelier */
	fg_run_numbers broken_in;	    /* from fg_break_runs() */

	/* The scope in which the failures cluster; its `has` is NULL if there is no such scope. */
	struct fg_scope confined;
	double confined_chance;
	bool is_confined;		 /* that chance is high enough to act on */
	struct fg_tally inside, outside; /* cell runs in that scope, and in the other cells */

	double rate;	      /* the estimated failure rate now, in the flake's scope */
	double streak_chance; /* that its earlier rate would give streaks like the current ones */
};

/*
 * `priors` should be those with which the timeline was built. The result depends on nothing else;
 * the workspace only saves time. But it owns the words of the result's scopes, and so must outlive
 * their use.
 */
struct fg_assessment fg_assess(const struct fg_timeline *timeline, const struct fg_priors *priors,
			       struct fg_assess_workspace *workspace);
void fg_assessment_release(struct fg_assessment *assessment);
void fg_assess_workspace_release(struct fg_assess_workspace *workspace);

/* Sets `in_break` on the streaks that the model reads as breaks, however short they were. */
void fg_assessment_mark_breaks(const struct fg_assessment *assessment,
			       struct fg_timeline *timeline);

/* The cells in which the test is taken to flake: `confined` if `is_confined`, or else all. */
const struct fg_scope *fg_assessment_flake_scope(const struct fg_assessment *assessment);

#endif
