/* The records about the suite as a whole. */
#ifndef FG_STATS_EVIDENCE_SUMMARY_H
#define FG_STATS_EVIDENCE_SUMMARY_H

#include "io/json.h"
#include "stats/incidents/incident.h"
#include "stats/timeline/timeline.h"

enum fg_count {
	FG_ROWS,
	FG_LATER_ROWS,
	FG_WRONG_CLOCK_ROWS,
	FG_FORK_ROWS,
	FG_CACHED_ROWS,
	FG_FAILURE_MODES,
	FG_FAILURE_MODES_WITH_MESSAGE,
	FG_TESTS,
	FG_FAILING_TESTS,
	FG_EXECUTIONS,
	FG_FAILURES,
	FG_SKIPS,
	FG_INCIDENT_ROWS,
	FG_ISOLATED_ROWS,
	FG_EARLIER_ROWS,
	FG_BRANCH_ROWS,
	FG_COUNTS
};

/* Sums over some of the tests. Zero it to start. */
struct fg_summary {
	long counts[FG_COUNTS];
	bool *red_jobs;	     /* by job; NULL until a test is added */
	uint32_t *red_tests; /* by run */
};

/* Adds what was counted while the history was read. */
void fg_summary_count_input(struct fg_summary *summary, const struct fg_history *history);

/* Returns whether the test failed on the mainline in the window. */
bool fg_summary_add(struct fg_summary *summary, const struct fg_timeline *timeline);

/* On any branch, in the suite or alone. */
bool fg_fails_in_window(const struct fg_history *history, uint32_t test);

/* Most tests that do not fail in the window need no track. For others it adds nothing, and is
 * false. */
bool fg_summary_add_if_plain(struct fg_summary *summary, const struct fg_history *history,
			     uint32_t test);

/* Adds `share` to `whole`, and marks the history's red jobs and runs. */
void fg_summary_pool(struct fg_summary *whole, struct fg_history *history,
		     const struct fg_summary *share);
void fg_summary_release(struct fg_summary *summary);

cJSON *fg_summary_record(const struct fg_summary *summary, const struct fg_history *history);
cJSON *fg_incident_record(const struct fg_incident *incident, const struct fg_history *history);

#endif
