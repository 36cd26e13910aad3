/*
 * Finds the runs that failed whole, and picks examples among the tests that failed only in those.
 * Thousands of such tests would have the same record but for their names, and every later stage
 * would have to read and write them all.
 */
#ifndef FG_STATS_FAILED_RUNS_H
#define FG_STATS_FAILED_RUNS_H

#include "io/json.h"
#include "stats/model/assessment.h"

struct fg_analysis;

/* How many tests ran in each run. Zero it to start. */
struct fg_run_sizes {
	uint32_t *tests;     /* by run; NULL until something is counted */
	uint32_t *last_test; /* by run: the test counted last, plus one */
};

void fg_run_sizes_count(struct fg_run_sizes *sizes, const struct fg_history *history,
			uint32_t test);
void fg_run_sizes_release(struct fg_run_sizes *sizes);

/* The first run of the streak of failures that the test is in now, or FG_NONE. */
uint32_t fg_timeline_failing_since(const struct fg_timeline *timeline);

/*
 * What another test must share with this one, besides the runs in which it failed, to stand for it.
 * NULL if the test may be a flake, since a quarantine needs its own record. The caller frees it.
 */
char *fg_example_key(const struct fg_timeline *timeline, const struct fg_assessment *assessment);

/*
 * Once every test is assessed: sets `omitted`, `alike` and `more_tests` in the study's subjects,
 * and `failed_whole` and `omitted_tests` in the summary record.
 */
void fg_failed_runs_analyse(struct fg_analysis *analysis, cJSON *summary);

#endif
