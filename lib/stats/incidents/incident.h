/*
 * An incident is a mass failure that has ended, such as an outage: most of the tests in it have
 * passed again. Mass failures with the same error in consecutive runs are one incident. fg-stats
 * prints a record for each; see flakeguard-verdicts(7).
 */
#ifndef FG_STATS_INCIDENTS_INCIDENT_H
#define FG_STATS_INCIDENTS_INCIDENT_H

#include "stats/incidents/mass_failures.h"

struct fg_incident {
	uint32_t first_run, last_run;
	const struct fg_failure_mode *example; /* one with its commonest signature */
	long tests, failures, jobs, runs;
	uint32_t last_test;	  /* the one that was counted last in `tests` */
	FG_ARRAY(uint32_t) cells; /* numbers in the history's `cell_names`, sorted by name */
};

typedef FG_ARRAY(struct fg_incident) fg_incident_list;

/*
 * Fills a zeroed list, oldest first. `by_test` has been through fg_mass_failures_mark(), and
 * `order` holds the numbers of all tests, sorted by name. The examples point into the history.
 */
void fg_incident_list_build(fg_incident_list *incidents, const struct fg_history *history,
			    const uint32_t *order, const struct fg_incident_membership *by_test);
void fg_incident_list_release(fg_incident_list *incidents);

#endif
