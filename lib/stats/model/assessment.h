/* Weighs the readings of one test against each other. */
#ifndef FG_STATS_MODEL_ASSESSMENT_H
#define FG_STATS_MODEL_ASSESSMENT_H

#include "stats/model/concentration.h"
#include "stats/model/hmm.h"

/* A break or a sharp rise that is still going on. Runs are FG_NONE where there is none. */
struct fg_change_point {
	double chance;
	struct fg_scope scope;
	uint32_t onset;	    /* the likeliest first failing run; none if it failed from the start */
	uint32_t last_good; /* it very probably began after this run */
	uint32_t latest;    /* and no later than this one */
};

struct fg_assessment {
	double broken, risen, flaky, quiet; /* they sum to 1 */
	struct fg_change_point change;	    /* the likelier of the break and the rise */
	struct fg_scope confined;	    /* where its failures are concentrated, if anywhere */
	double confined_chance;
	struct fg_tally inside, outside;
	double rate;	      /* now, in its cells */
	double streak_chance; /* that its earlier rate gives as striking a streak as today's */
};

/* Zero it and set the model's thresholds; it keeps scratch space from one test to the next. */
struct fg_assess_workspace {
	struct fg_hmm model;
	struct fg_scopes scopes;
	fg_series series, overall;
};

/* The result refers to the assessor's words, so release it first. */
struct fg_assessment fg_assess(struct fg_assess_workspace *workspace,
			       const struct fg_timeline *timeline);
void fg_assessment_release(struct fg_assessment *assessment);
void fg_assess_workspace_release(struct fg_assess_workspace *workspace);

/* The cells that a steady flake concerns. */
const struct fg_scope *fg_assessment_flake_scope(const struct fg_assessment *assessment);

/* For fg_assess(): these need `overall`, the weighed series of every cell. */
struct fg_change_point fg_break_find(struct fg_assess_workspace *workspace,
				     const struct fg_timeline *timeline);
double fg_break_streak_chance(const struct fg_assess_workspace *workspace,
			      const struct fg_timeline *timeline);

/* Places the onset of a break, or else of a rise, in a series that has been weighed. */
void fg_change_point_locate(struct fg_change_point *change, const fg_series *series, bool broke);

#endif
