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
 *	hmm.h		runs a hidden Markov model over those observations
 *	breaks.h	tries that on each scope in which the test is failing now
 *	change_point.h	finds the run at which a break or a rise began
 */
#ifndef FG_STATS_MODEL_ASSESSMENT_H
#define FG_STATS_MODEL_ASSESSMENT_H

#include "stats/model/change_point.h"
#include "stats/model/workspace.h"

struct fg_assessment {
	double broken, risen, flaky, quiet; /* the four chances; they sum to 1 */
	struct fg_change_point change;	    /* the break or the rise, whichever is likelier */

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

/* The cells in which the test is taken to flake: `confined` if `is_confined`, or else all. */
const struct fg_scope *fg_assessment_flake_scope(const struct fg_assessment *assessment);

#endif
