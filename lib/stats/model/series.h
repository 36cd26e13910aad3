/* Turns a test's slots in some of its cells into the steps that the model reads. */
#ifndef FG_STATS_MODEL_SERIES_H
#define FG_STATS_MODEL_SERIES_H

#include "stats/model/hmm.h"
#include "stats/model/scope.h"

enum fg_series_purpose {
	FG_SERIES_FOR_RISE,  /* without mended breaks, and without failures that may yet be an
				incident */
	FG_SERIES_FOR_BREAK, /* with the latter */
	FG_SERIES_FOR_FLAKE, /* as for a rise, and with the proofs from other branches and isolated
				runs */
};

void fg_series_build(fg_series *series, const struct fg_timeline *timeline,
		     const struct fg_scope *scope, enum fg_series_purpose view);

#endif
