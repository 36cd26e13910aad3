/*
 * Tells a shared flake from an outage. When much the same tests fail together and heal again and
 * again, while most of their job passes, the cause is something that they share, such as a fixture.
 * Those failures are no incidents: they count against the tests. Only mass_failures.c uses this.
 */
#ifndef FG_STATS_INCIDENTS_RECURRING_H
#define FG_STATS_INCIDENTS_RECURRING_H

#include "stats/history/history.h"
#include "stats/priors/priors.h"

/* The mass failures of one run. */
struct fg_mass_failure_run {
	FG_ARRAY(uint32_t) tests; /* each once */
	uint32_t transient;	  /* how many of them soon passed again */
	bool took_a_job;	  /* in some job, no more tests passed than began to fail */
	bool recurring;
};

/* Sets `recurring` in `runs`, which has an item for each run of the history. */
void fg_recurring_mark(struct fg_mass_failure_run *runs, const struct fg_history *history,
		       const struct fg_priors *priors);

#endif
