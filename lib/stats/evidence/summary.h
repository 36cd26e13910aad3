/*
 * The two records of fg-stats that are about the whole suite: the summary, and an incident. Each
 * worker thread adds its tests to a struct fg_summary of its own, and those are merged at the end.
 */
#ifndef FG_STATS_EVIDENCE_SUMMARY_H
#define FG_STATS_EVIDENCE_SUMMARY_H

#include "io/json.h"
#include "stats/incidents/incident.h"
#include "stats/timeline/timeline.h"

/* Indexes into the counts. A row is one result in the input. */
enum fg_summary_count {
	FG_SUMMARY_ROWS,
	FG_SUMMARY_LATER_ROWS,
	FG_SUMMARY_WRONG_CLOCK_ROWS,
	FG_SUMMARY_FORK_ROWS,
	FG_SUMMARY_CACHED_ROWS,
	FG_SUMMARY_FAILURE_MODES,
	FG_SUMMARY_FAILURE_MODES_WITH_MESSAGE,
	FG_SUMMARY_TESTS,
	FG_SUMMARY_FAILING_TESTS,
	FG_SUMMARY_EXECUTIONS,
	FG_SUMMARY_FAILURES,
	FG_SUMMARY_SKIPS,
	FG_SUMMARY_INCIDENT_ROWS,
	FG_SUMMARY_ISOLATED_ROWS,
	FG_SUMMARY_EARLIER_ROWS,
	FG_SUMMARY_BRANCH_ROWS,
	FG_SUMMARY_UNPROVED,
	FG_SUMMARY_COUNTS
};

/* Sums over some of the tests. Zero it to start. */
struct fg_summary {
	long counts[FG_SUMMARY_COUNTS];
	bool *red_jobs;	     /* for each job, whether a test made it red; NULL until one is added */
	uint32_t *red_tests; /* for each run, how many tests made it red */
};

/* Adds what was counted while the history was read. */
void fg_summary_count_input(struct fg_summary *summary, const struct fg_history *history);

/* Adds one test, and returns whether it failed on the mainline in the window. */
bool fg_summary_add(struct fg_summary *summary, const struct fg_timeline *timeline);

/* Whether the test failed in the window at all: on any branch, in the suite or run alone. */
bool fg_summary_fails_in_window(const struct fg_history *history, uint32_t test);

/*
 * A shortcut for a test with no failure in the window, which saves building its timeline. Returns
 * false, and adds nothing, if the test needs a timeline even so.
 */
bool fg_summary_add_passing(struct fg_summary *summary, const struct fg_history *history,
			    uint32_t test);

/* Adds `part` to `whole`, and marks the history's red jobs and runs. */
void fg_summary_merge(struct fg_summary *whole, struct fg_history *history,
		      const struct fg_summary *part);
void fg_summary_release(struct fg_summary *summary);

/* The caller deletes these. */
cJSON *fg_summary_record(const struct fg_summary *summary, const struct fg_history *history);
cJSON *fg_summary_incident_record(const struct fg_incident *incident,
				  const struct fg_history *history);

/* Adds and returns an object with `total` and `passed`, for a tally of jobs or of runs. */
cJSON *fg_summary_write_passed(cJSON *parent, const char *key, struct fg_tally tally);

#endif
