/*
 * A change point: the run at which a break or a sharp rise in a test's failure rate began. It is
 * estimated from the onset probabilities that the hidden Markov model leaves in a series.
 */
#ifndef FG_STATS_MODEL_CHANGE_POINT_H
#define FG_STATS_MODEL_CHANGE_POINT_H

#include "stats/model/hmm.h"
#include "stats/model/scope.h"

enum fg_change_point_kind { FG_CHANGE_POINT_BREAK, FG_CHANGE_POINT_RISE };

/* The three runs are FG_NONE if the test has been like this since the start of the window. */
struct fg_change_point {
	double chance;	       /* that there is such a change, and that it still holds */
	struct fg_scope scope; /* the cells that it concerns */
	uint32_t onset;	       /* the likeliest first failing run */
	uint32_t last_good;    /* the change very probably came after this run */
	uint32_t latest;       /* and no later than this one */
};

/* Sets the three runs, from a series that has been through fg_hmm_infer(). */
void fg_change_point_locate(struct fg_change_point *change, const struct fg_priors *priors,
			    const fg_hmm_series *series, enum fg_change_point_kind kind);

#endif
