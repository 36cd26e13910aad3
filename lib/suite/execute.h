/*
 * Runs a suite's command for fg-test or fg-scan, converts the reports that it wrote into rows of
 * flakeguard-observations(5), and finds out why it failed. interface/framework.h has the steps.
 */
#ifndef FG_SUITE_EXECUTE_H
#define FG_SUITE_EXECUTE_H

#include "suite/interface/framework.h"

/* How to run one suite and find its reports. It serves for every run of that suite. */
struct fg_suite_plan {
	/* Set by the caller. */
	char *const *command;
	fg_strings report_paths; /* as given to --reports: files, folders, globs or "-" */
	fg_strings converter;	 /* the flags for fg-junit2tsv */
	int output;		 /* the descriptor that the suite prints to */
	bool runs_once; /* no rerun is allowed, so search even an unknown command's output */

	/* If not 0, the suite is stopped after so many seconds, and what it prints is not shown. */
	double timeout;
	long stall; /* with a timeout only: as in struct fg_condition */
	/* May be NULL. It adds to the command as a framework's `prepare` does, just before that. */
	void (*adjust)(struct fg_suite *suite, const void *context);
	const void *context;

	/* Set by fg_suite_plan_prepare(). */
	enum {
		FG_SUITE_REPORT_NOT_PRINTED,
		FG_SUITE_REPORT_MAYBE_PRINTED,
		FG_SUITE_REPORT_PRINTED
	} printed;	  /* whether its standard output is a report */
	bool paths_given; /* if not, `report_paths` has been set to "." */
};

/* Dies if fg-junit2tsv refuses its flags, so that a mistake shows before the suite has run. */
void fg_suite_plan_prepare(struct fg_suite_plan *plan);
void fg_suite_plan_release(struct fg_suite_plan *plan);

/* One run of the suite, with its converted results. */
struct fg_suite_execution {
	struct fg_suite suite;
	char *rows;	  /* the path of its observations, in the suite's scratch folder */
	char *incomplete; /* why some of them are missing, or NULL */
	bool timed_out;
};

/* `execution` must be zeroed or released. If a signal interrupts the suite, the program ends. */
void fg_suite_execute(struct fg_suite_execution *execution, const struct fg_suite_plan *plan);

/* The same, but it then puts back the reports of `first`, so that CI keeps their failures. */
void fg_suite_execute_again(struct fg_suite_execution *execution, const struct fg_suite_plan *plan,
			    const struct fg_suite_execution *first);
void fg_suite_execution_release(struct fg_suite_execution *execution);

/*
 * Saves the suite's command and options in its scratch folder, and names that in FLAKEGUARD_SUITE.
 * A runner reads them, to rerun one test in the same way.
 */
void fg_suite_export_to_runners(const struct fg_suite *suite);

#endif
