/* Runs a suite's command once, reads the reports that it wrote, and accounts for its status. */
#ifndef FG_SUITE_EXECUTE_H
#define FG_SUITE_EXECUTE_H

#include "suite/framework.h"

/* How every run of one suite is made and read. */
struct fg_suite_plan {
	char *const *command;
	fg_strings places;    /* as given to --reports; fg_suite_plan_settle() takes out "-" */
	fg_strings converter; /* the flags for fg-junit2tsv */
	int output;	      /* the descriptor that the suite prints to */
	bool runs_once;	      /* it will not be run again, so any framework's signs are sought */

	enum {
		FG_NOT_PRINTED,
		FG_LIKELY_PRINTED,
		FG_PRINTED
	} printed; /* a report, on its output */
	bool named_places;
};

struct fg_execution {
	struct fg_suite suite;
	char *rows;
	char *incomplete; /* why the rows are not the whole story, or NULL */
};

/* Called once the first part is filled in. It dies if the converter refuses its flags. */
void fg_suite_plan_settle(struct fg_suite_plan *plan);
void fg_suite_plan_release(struct fg_suite_plan *plan);

/* `execution` is zeroed or released. */
void fg_suite_execute(struct fg_execution *execution, const struct fg_suite_plan *plan);

/* The same, but it puts back the reports of `first`, which hold the failures that CI must keep. */
void fg_suite_execute_again(struct fg_execution *execution, const struct fg_suite_plan *plan,
			    const struct fg_execution *first);
void fg_execution_release(struct fg_execution *execution);

/* Tells the runners, by our environment, how to make a rerun of one test like this run. */
void fg_suite_tell_runners(const struct fg_suite *suite);

#endif
