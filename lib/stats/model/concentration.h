/* Whether a test's failures sit in some of its cells beyond chance. */
#ifndef FG_STATS_MODEL_CONCENTRATION_H
#define FG_STATS_MODEL_CONCENTRATION_H

#include "stats/model/scope.h"

struct fg_concentration {
	const struct fg_scope *scope; /* the likeliest, or NULL if there is no evidence for any */
	double chance;		      /* that the failures are confined to some scope at all */
	struct fg_tally inside, outside;
};

/* Looks at the slots from `from` on. Breaks that were mended count only if nothing else failed. */
struct fg_concentration fg_concentration_find(const struct fg_timeline *timeline,
					      const struct fg_scopes *scopes, size_t from);

#endif
