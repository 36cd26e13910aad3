/* The caches and scratch memory that the parts of the model share, and reuse from test to test. */
#ifndef FG_STATS_MODEL_WORKSPACE_H
#define FG_STATS_MODEL_WORKSPACE_H

#include "stats/model/series.h"

/* Zero it to start, and end with fg_assess_workspace_release(). Each thread needs its own. */
struct fg_assess_workspace {
	struct fg_hmm hmm;	 /* its priors are those for which the caches were filled */
	struct fg_scopes scopes; /* the current test's */

	/* The current test in all its cells, and in whichever scope is being tried. */
	fg_hmm_series all_cells, series;
	struct fg_cell_memory all_cells_memory, memory;
};

#endif
