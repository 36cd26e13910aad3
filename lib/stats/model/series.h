/*
 * Prepares the input of the hidden Markov model: it sums a test's cell runs, within one scope and
 * the window, into one count of trials and failures per run.
 */
#ifndef FG_STATS_MODEL_SERIES_H
#define FG_STATS_MODEL_SERIES_H

#include "stats/model/cell_memory.h"
#include "stats/model/hmm.h"
#include "stats/model/scope.h"

/* The question to be asked of the series decides what it includes. None includes incidents. */
enum fg_series_purpose {
	FG_SERIES_FOR_RISE,  /* just the test's own results on the mainline */
	FG_SERIES_FOR_BREAK, /* also mass failures that have not ended, which may be breaks */
	FG_SERIES_FOR_FLAKE, /* as for a rise, and also the timeline's evidence from elsewhere */
};

/* Replaces what the series and the memory held. */
void fg_series_build(fg_hmm_series *series, struct fg_cell_memory *memory,
		     const struct fg_timeline *timeline, const struct fg_scope *scope,
		     enum fg_series_purpose purpose);

#endif
