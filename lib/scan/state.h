/*
 * What fg-scan knows as it goes: the runs of the suite so far, and what each test did in them. The
 * other files of this folder share it; scan.h says how they fit together.
 */
#ifndef FG_SCAN_STATE_H
#define FG_SCAN_STATE_H

#include "audit/isolation/project_copy.h"
#include "math/statistics.h"
#include "run/launcher.h"
#include "scan/hooks.h"
#include "signature/same.h"
#include "suite/execute.h"

struct fg_scan_run {
	struct fg_scan_conditions conditions;
	double seconds;
	FG_LIST(uint32_t) tests; /* those that passed or failed, in the report's order */
	const char *problem;	 /* why results are missing, or NULL */
	bool excused;		 /* the problem is our doing: the budget, the load or the clock */
};

/* How far one failure of a test that has also passed shows the test to be flaky. */
enum fg_scan_weight {
	FG_SCAN_WORTHLESS, /* a timeout under our load, or a failure that moves among tests */
	FG_SCAN_DOUBTFUL,  /* it may be our doing, or a crash's, until it is provoked again */
	FG_SCAN_TELLING
};

struct fg_scan_failure {
	size_t run;
	struct fg_failure text;
	const char *headline;
	enum fg_scan_weight weight;
	uint32_t kind; /* its number in the scan's `kinds`, or FG_NONE */
};

enum fg_scan_cause {
	FG_SCAN_UNKNOWN,     /* it has not been sought, or was not found */
	FG_SCAN_OUR_DOING,   /* it fails under any seed or clock, or once another test has failed */
	FG_SCAN_BY_CHANCE,   /* it fails now and then, under no condition in particular */
	FG_SCAN_BY_FACTOR,   /* see `factor` */
	FG_SCAN_NEEDS_OTHERS /* it fails alone, and passes after `others` */
};

/* Why a test fails. */
struct fg_scan_explanation {
	enum fg_scan_cause cause;
	enum fg_scan_factor factor;
	struct fg_tally with, without;
	fg_text_list others; /* its polluters, or the tests that it needs */

	bool by_runner; /* it failed by itself under `conditions`; if not, in a run of the suite */
	struct fg_scan_conditions conditions; /* `under.after` is empty: `others` stands for it */
};

struct fg_scan_test {
	const char *id, *raw_id, *file; /* `raw_id` still has any secret, and is never shown */
	FG_LIST(struct fg_scan_failure) failures; /* at most one for each run */
	FG_LIST(size_t) passes;			  /* the runs in which it passed */
	struct fg_scan_explanation why;
	bool sought; /* its cause has been looked for */
};

struct fg_scan_state {
	/* Set by the caller. */
	char *const *command;
	long rounds, budget; /* the most runs that search for failures; seconds, or 0 */
	const char *store, *libfaketime;
	fg_strings links;
	bool json;

	double start, end; /* by fg_process_clock(); `end` is 0 without a budget */
	char *scratch, *home, *commit, *found_libfaketime;
	bool dirty, interrupted;
	struct fg_project_copy copy;
	const char *in_place; /* why the suite runs in the checkout itself, or NULL */
	struct fg_suite_plan plan;
	struct fg_suite_execution execution; /* the one under way */
	const struct fg_scan_framework *framework;
	unsigned possible; /* the factors that can be varied here */

	/* For runs of one test. `launcher.runner` is NULL if there can be none. */
	struct fg_launcher launcher;
	fg_strings runner_arguments;
	char *runner_command; /* for FLAKEGUARD_RUNNER_COMMAND */
	bool needs_runner_command, runner_works;

	FG_ARRAY(struct fg_scan_run) runs;
	struct fg_map ids; /* numbered like `tests` */
	FG_ARRAY(struct fg_scan_test) tests;
	struct fg_map kinds; /* of the failures that might move among tests */
	char *tail;	     /* the end of what the last run printed */
	struct fg_arena arena;
};

/* The seconds until `deadline`, which may be 0 for none. */
double fg_scan_time_left(double deadline);

/*
 * Makes ready for a run, of the suite or of one test: it undoes what the last one left in the copy.
 * If a signal has come, it ends the program instead.
 */
void fg_scan_reset(struct fg_scan_state *scan);

/* From now on, a signal between two runs waits for fg_scan_reset(). */
void fg_scan_defer_signals(void);

#endif
