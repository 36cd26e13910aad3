/* The caches and scratch memory that the parts of the model share, and reuse from test to test. */
#ifndef FG_STATS_MODEL_WORKSPACE_H
#define FG_STATS_MODEL_WORKSPACE_H

#include "stats/model/hmm.h"
#include "stats/model/scope.h"

/* Zero it to start, and end with fg_assess_workspace_release(). Each thread needs its own. */
struct fg_assess_workspace {
	struct fg_priors priors; /* a copy of those for which the caches were filled */
	struct fg_hmm_cache hmm;
	struct fg_scopes scopes; /* the current test's */
	fg_hmm_series all_cells; /* the current test in all its cells, after fg_hmm_infer() */
	fg_hmm_series series;	 /* the current test in whichever scope is being tried */
};

#endif
