/*
 * Finds why a test is flaky by varying one thing at a time; see fg-audit(1).
 *
 * An axis screens its conditions with a few runs each, and hands a suspect and its control to
 * fg_audit_compare(). Only that implicates, and only on fresh runs, so a screen may be as greedy as
 * it likes. To keep false alarms rare, an axis compares at most FG_MOST_COMPARISONS times.
 */
#ifndef FG_AUDIT_AUDIT_H
#define FG_AUDIT_AUDIT_H

#include "audit/under.h"
#include "io/json.h"
#include "math/statistics.h"
#include "run/single_run.h"

enum { FG_MOST_COMPARISONS = 2 };

/* One test's audit. */
struct fg_audit {
	const struct fg_launcher *launcher;
	const char *test, *file; /* `file` may be "" */
	long runs;		 /* about how many an axis spends on its screen */
	double deadline;	 /* of the current axis, by fg_process_clock(); 0 for none */
	const char *scratch;	 /* a folder for the axes, removed afterwards */
	fg_time now;
	double end;		 /* of the whole budget, which also cuts a run off; 0 for none */
	long load;		 /* busy processes for each processor */
	const char *program;	 /* how we were started, for commands that reproduce */
	const char *libfaketime; /* NULL if there is none */
	const fg_strings *others, *links; /* --others and --link, for isolation; may be NULL */
	struct fg_copy *copy;		  /* of the project, for isolation; made before any run */

	struct fg_tally plain;	    /* the test alone with nothing varied, before any axis */
	double seconds;		    /* that such a run takes */
	struct fg_single_run green; /* one of those that passed; zero if none did */
	long spent;		    /* runs of any sort so far */
};

/* A way to run the test. Zero it, which is the test alone as it is, and fill in the first part. */
struct fg_condition {
	char *name; /* owned; ends "It failed 6 of 6 runs ...": "with TZ=UTC" */
	struct fg_under under;

	/*
	 * If set, it makes one run in place of `under`, and may fill in `message`. It need
	 * not count the run or watch the time.
	 */
	enum fg_trial (*run)(struct fg_audit *audit, struct fg_condition *condition);
	void *context;

	struct fg_tally tally; /* leaves out the runs that could not be made */
	long not_run;
	char *message; /* owned; the first failure's gist, or NULL */
	char *problem; /* owned; why a run could not be made, or NULL */
};

void fg_condition_release(struct fg_condition *condition);

enum fg_axis_result { FG_AXIS_NOT_TRIED, FG_AXIS_CLEAN, FG_AXIS_UNCLEAR, FG_AXIS_IMPLICATED };

/* What an axis found. It starts zeroed, and owns its strings, any of which may be NULL. */
struct fg_axis_finding {
	enum fg_axis_result result;
	struct fg_tally with, without;
	char *condition, *control; /* their names */
	char *message;		   /* a failure under the condition; redacted when it is printed */
	char *reproduce;	   /* a shell command; the axis sets it when it is implicated */
	char *why;		   /* sentences; when not tried, the reason and the remedy */
	cJSON *details;		   /* an object whose keys join the axis's own in the record */
};

struct fg_axis {
	const char *name;
	const char *advice; /* on the fix */
	void (*examine)(struct fg_audit *audit, struct fg_axis_finding *finding);
};

extern const struct fg_axis fg_seeds_axis, fg_clocks_axis, fg_network_axis, fg_isolation_axis,
	fg_contention_axis, fg_output_axis;

bool fg_audit_out_of_time(const struct fg_audit *audit);

/*
 * One run of a condition that has no `run`, left in `kept` for the caller to release. A run that
 * the budget cuts off is FG_TRIAL_NOT_RUN.
 */
enum fg_trial fg_audit_run_keeping(struct fg_audit *audit, struct fg_condition *condition,
				   struct fg_single_run *kept);

/* One run, added to the condition's tally. An interrupt ends the program. */
enum fg_trial fg_audit_run(struct fg_audit *audit, struct fg_condition *condition);

/*
 * Forgets both tallies, and runs the two by turns until `with` has failed more than chance allows
 * (implicated), or no longer looks worse (clean), or runs or time are used up (unclear). If either
 * cannot be run, that is not tried. Fills in all of `finding` but `reproduce` and `details`, and
 * returns whether it is implicated. A second call replaces the finding, but clean never replaces
 * unclear.
 */
bool fg_audit_compare(struct fg_audit *audit, struct fg_condition *with,
		      struct fg_condition *without, struct fg_axis_finding *finding);

/*
 * A whole experiment on one condition: `runs` runs of it, then a comparison if one of them failed.
 * It sets `reproduce` too.
 */
bool fg_audit_try(struct fg_audit *audit, long runs, struct fg_condition *with,
		  struct fg_condition *without, struct fg_axis_finding *finding);

void fg_axis_finding_release(struct fg_axis_finding *finding);

/* Sets `result` and replaces `why`. */
void fg_axis_conclude(struct fg_axis_finding *finding, enum fg_axis_result result,
		      const char *format, ...) FG_PRINTF(3, 4);

/*
 * A shell command that runs the test under the condition until it fails, or just once if nothing is
 * varied. The caller frees it.
 */
char *fg_audit_command(const struct fg_audit *audit, const struct fg_condition *condition);

#endif
