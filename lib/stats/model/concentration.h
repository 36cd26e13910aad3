/*
 * Tests whether a test's failures cluster in some of its cells, as when it flakes only on Windows.
 * It is a Bayesian comparison of hypotheses: for each scope, "the failures are confined to these
 * cells" against "they fall evenly on whichever cells ran". fg_assess() is the only caller.
 */
#ifndef FG_STATS_MODEL_CONCENTRATION_H
#define FG_STATS_MODEL_CONCENTRATION_H

#include "stats/model/scope.h"

struct fg_concentration {
	const struct fg_scope *scope; /* the best of `scopes`; NULL if the evidence favours none */
	double chance;		      /* that the failures are confined to any scope at all */
	struct fg_tally inside, outside; /* cell runs, and how many of them failed */
};

/*
 * Looks at the timeline's cell runs from index `from` on. The failures of breaks that have been
 * fixed count only if there are no others.
 */
struct fg_concentration fg_concentration_find(const struct fg_timeline *timeline,
					      const struct fg_priors *priors,
					      const struct fg_scopes *scopes, size_t from);

#endif
