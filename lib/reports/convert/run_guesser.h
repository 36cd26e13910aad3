/*
 * Groups reports into runs when nothing says which run they belong to, and prints them. A run holds
 * each test once, so files with different tests are parts of one run, and a file that repeats them
 * starts the next.
 */
#ifndef FG_REPORTS_CONVERT_RUN_GUESSER_H
#define FG_REPORTS_CONVERT_RUN_GUESSER_H

#include "base/map.h"
#include "reports/convert/job.h"
#include "reports/convert/report_id.h"

/* A report with its job and its path, all of which it owns. */
struct fg_job_report {
	struct fg_results report;
	struct fg_job_values job;
	char *path;
	size_t below;		/* where in `path` the `below` of struct fg_walk starts, or 0 */
	struct fg_report_id id; /* set once its results are final */
};

void fg_job_report_release(struct fg_job_report *item);

/* Zero it to start. */
struct fg_run_guesser {
	bool names_only;     /* it prints nothing; see former_runs.h */
	long reports, count; /* of reports added, and of runs printed */

	FG_ARRAY(struct fg_job_report) parts; /* of the run being gathered */
	struct fg_map tests;
	FG_ARRAY(long) last_report; /* by test: the number of the last report with it, from 1 */
	size_t tests_in_run;
	struct fg_map names;
	FG_ARRAY(long) name_uses;
};

/* Takes ownership. Rows are printed once their run is whole; a job that has a run keeps it. */
void fg_run_guesser_add(struct fg_run_guesser *runs, struct fg_job_report *item);

/* Prints the run being gathered, so that the next report starts another. */
void fg_run_guesser_end_run(struct fg_run_guesser *runs);

/* Prints the last run and frees everything, leaving the two counts. */
void fg_run_guesser_finish(struct fg_run_guesser *runs);

#endif
