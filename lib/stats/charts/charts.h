/*
 * The data behind the HTML report's charts, which fg-stats puts into its records. The positions in
 * it refer to the axes of axes.h. flakeguard-records(5) defines the keys.
 */
#ifndef FG_STATS_CHARTS_CHARTS_H
#define FG_STATS_CHARTS_CHARTS_H

#include "records/test_record.h"
#include "stats/charts/axes.h"
#include "stats/timeline/timeline.h"

/* A mainline job of the window in which one test failed, and whether it failed its last try. */
struct fg_failed_job {
	uint32_t job : 31, red : 1;
};

typedef FG_ARRAY(struct fg_failed_job) fg_failed_jobs; /* in the order of their ranks */

/* Fills a zeroed list, which the caller frees. Failures in incidents are included. */
void fg_failed_jobs_list(fg_failed_jobs *failed, const struct fg_timeline *timeline);

/* Sets a test's `grid`, `by_week` and `red_jobs`, which point into `arena`. */
void fg_charts_fill_test(struct fg_test_record *record, const struct fg_axes *axes,
			 const struct fg_timeline *timeline, const fg_failed_jobs *failed,
			 struct fg_arena *arena);

/* Adds the summary's `grid`, `example_run`, `trend` and `red_jobs`. `failed` is by test. */
void fg_charts_write_suite(cJSON *record, const struct fg_axes *axes,
			   const struct fg_history *history, const uint32_t *tests_by_name,
			   const fg_failed_jobs *failed);

#endif
