/* From a history that has been read to the records of fg-stats. */
#ifndef FG_STATS_STATS_H
#define FG_STATS_STATS_H

#include "base/text.h"
#include "stats/history/history.h"

struct fg_stats_settings {
	long incident_size, rise_factor;
	double rise_rate;
	bool all;
	bool allow_empty; /* print nothing, instead of dying, if no result is in the window */
	fg_strings manifests;
	const struct fg_map *quarantined; /* tests that get a record whatever they did */
	struct fg_map acted_on; /* tests in the ledger, which are never omitted for examples */
};

/* Prints the summary, the incidents and the tests. Dies if the window holds no mainline result. */
void fg_stats_print(struct fg_history *history, const struct fg_stats_settings *settings);

#endif
