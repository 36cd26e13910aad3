/*
 * What the mainline's stored results say of a test that has just failed: how it did at the base of
 * the change, and when it began to fail in that way. rules/broken.c takes them as evidence.
 */
#ifndef FG_SCREEN_INPUTS_BASE_RESULTS_H
#define FG_SCREEN_INPUTS_BASE_RESULTS_H

#include "screen/inputs/past_runs.h"

/* In rising order. Of several results at one commit the highest counts, so one pass is enough. */
enum fg_base_outcome {
	FG_BASE_UNKNOWN,
	FG_BASE_FAILED_ALIKE,
	FG_BASE_FAILED_OTHERWISE,
	FG_BASE_PASSED
};

/* The jobs belong to the history, and may be NULL. */
struct fg_base_results {
	enum fg_base_outcome at_base;

	/*
	 * The streak of runs that failed alike: the one that holds the base or, if the base has no
	 * result, the one that ends with the latest run.
	 */
	long streak;
	const struct fg_job *first_bad, *last_good;
	const struct fg_job *seen; /* that run of the base, or that latest run */
	const char *message;	   /* of the mainline's latest such failure, or NULL */

	long failing;	    /* runs in a row, up to that one, that failed in any way */
	bool came_and_went; /* it failed alike before that streak, and passed afterwards */
};

/* Only the results of the outcome's own cell count. If that has no name, those of every cell do. */
struct fg_base_results fg_base_results_find(const struct fg_past_runs *past,
					    const struct fg_run_outcome *outcome, const char *base);

/* Whether each failure of the outcome is among those `seen`. One with no message never is. */
bool fg_base_failures_cover(const struct fg_run_outcome *outcome, const struct fg_signatures *seen,
			    size_t count);

/*
 * Whether the outcome's message has other numbers than the mainline's. A signature leaves them out,
 * so that "assert 20 == 10" and "assert 7770 == 10" have the same one.
 */
bool fg_base_numbers_differ(const struct fg_base_results *stored,
			    const struct fg_run_outcome *outcome);

/* Whether the history has a pass of the test in that job. */
bool fg_base_passed_in(const struct fg_past_runs *past, const struct fg_job *job, const char *test);

#endif
