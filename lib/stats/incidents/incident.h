/* Joins the bursts that have healed into incidents; see flakeguard-verdicts(7). */
#ifndef FG_STATS_INCIDENTS_INCIDENT_H
#define FG_STATS_INCIDENTS_INCIDENT_H

#include "stats/incidents/mass_failures.h"

struct fg_incident {
	uint32_t first_run, last_run;
	const struct fg_failure_mode *example; /* of its commonest signature */
	uint32_t last_test;		       /* that was counted */
	long tests, failures, jobs, runs;
	FG_ARRAY(uint32_t) cells; /* in the order of their names */
};

typedef FG_ARRAY(struct fg_incident) fg_incident_list;

/* Oldest first. `order` holds every test's number, by name. */
void fg_incident_list_build(fg_incident_list *incidents, const struct fg_history *history,
			    const uint32_t *order, const struct fg_incident_membership *by_test);
void fg_incident_list_release(fg_incident_list *incidents);

#endif
