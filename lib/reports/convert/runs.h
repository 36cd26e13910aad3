/*
 * Sorts reports into runs when nothing says which run they belong to. A run holds a test once, so
 * files with different tests are parts of one run, and a file that repeats them starts the next.
 */
#ifndef FG_REPORTS_CONVERT_RUNS_H
#define FG_REPORTS_CONVERT_RUNS_H

#include "base/map.h"
#include "reports/convert/id.h"
#include "reports/convert/job.h"

/* A report and what is known of it. It owns all of that. */
struct fg_placed_report {
	struct fg_results report;
	struct fg_job_values job;
	char *path;
	struct fg_report_id id; /* set once its results are final */
};

void fg_placed_report_release(struct fg_placed_report *placed);

/* Zero it to start. */
struct fg_runs {
	long reports, count;

	FG_ARRAY(struct fg_placed_report) parts; /* of the run being gathered */
	struct fg_map tests;
	FG_ARRAY(long) last_report; /* by test: the number of the last report with it, from 1 */
	size_t tests_in_run;
	struct fg_map names;
	FG_ARRAY(long) name_uses;
};

/* Takes ownership. Rows are printed once their run is whole; a job that has a run keeps it. */
void fg_runs_add(struct fg_runs *runs, struct fg_placed_report *placed);

/* Prints the last run and frees everything, leaving the two counts. */
void fg_runs_finish(struct fg_runs *runs);

#endif
