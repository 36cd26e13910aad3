/*
 * The state of one test's audit, and single runs of that test under a condition, such as "with seed
 * 7". The axes of fg-audit build their experiments from these runs.
 */
#ifndef FG_AUDIT_EXPERIMENT_TRIAL_H
#define FG_AUDIT_EXPERIMENT_TRIAL_H

#include "audit/experiment/failures.h"
#include "base/timestamp.h"
#include "condition/condition.h"
#include "math/statistics.h"
#include "run/single_run.h"

struct fg_audit {
	/* Set by the caller. */
	const struct fg_launcher *launcher;
	const char *test, *file; /* `file` may be "" */
	long runs;		 /* about how many runs an axis spends on screening */
	double deadline;	 /* by fg_process_clock(), or 0; then narrowed for each axis */
	double end;		 /* of the whole budget, which also cuts a run short; or 0 */
	fg_time now;		 /* the clocks axis tries the dates nearest to this */
	long load;		 /* busy processes for each processor */
	const char *program;	 /* argv[0], for commands that reproduce a failure */
	const char *libfaketime; /* its path, or NULL if there is none */
	const char *store;	 /* for the test's history and its finding */
	bool thorough;		 /* go on to the other axes once a cause is found */
	const fg_strings *others, *links; /* --others and --link, for isolation; may be NULL */

	/* Set as the audit goes. */
	const char *scratch;		 /* a temporary folder */
	struct fg_project_copy *copy;	 /* if the isolation axis is chosen */
	struct fg_tally plain;		 /* runs with nothing varied, before any axis */
	double seconds;			 /* the duration of such a run */
	struct fg_single_run passed_run; /* one of them that passed; zeroed if none did */
	double whole_deadline;		 /* `deadline` before it was narrowed */
	long total_runs;
	char *real_id; /* owned; what `test` points to once a run has shown the report's id */
	const fg_strings *suspects; /* the polluters of an earlier finding */
	struct fg_audit_failures failures;
	struct fg_tally overall; /* all runs, by whether they had the failure that is sought */
	long other_failures;	 /* runs of the current axis that failed in another way... */
	size_t other_failure;	 /* ...and the place in `failures` of the first of them */
	int comparisons;	 /* that the current axis has made */
	char seeded[64];	 /* the runtimes that took a seed, as in "Python, Node" */
};

/* A way to run the test, and the results so far. Zeroed, it runs the test alone and as it is. */
struct fg_audit_condition {
	char *name; /* owned; completes "It failed 6 of 6 runs ...", as "with TZ=UTC" does */
	struct fg_condition variation;

	/*
	 * If set, this makes each run, and `variation` is ignored. It passes the run through
	 * fg_audit_judge(), and need not count it or watch the time.
	 */
	enum fg_trial (*run)(struct fg_audit *audit, struct fg_audit_condition *condition);
	void *context;

	struct fg_tally tally; /* passes and failures */
	long not_run;	       /* runs that gave neither, or another failure than the one sought */
	size_t failure;	       /* the place of its first failure in the audit's `failures` */
	char *message;	       /* owned; one line about the first failure, or NULL */
	char *problem;	       /* owned; why a run could not be made, or NULL */
};

void fg_audit_condition_release(struct fg_audit_condition *condition);

bool fg_audit_out_of_time(const struct fg_audit *audit);

/*
 * Notes a run's failure, and returns its result for the experiment. A failure other than the one
 * that is sought says nothing about that one, so it gives FG_TRIAL_NOT_RUN.
 */
enum fg_trial fg_audit_judge(struct fg_audit *audit, struct fg_audit_condition *condition,
			     const struct fg_single_run *run, bool plain);

/*
 * Runs the test once and adds the result to the condition's tally. A run that the budget cuts short
 * is FG_TRIAL_NOT_RUN. An interrupt ends the program.
 */
enum fg_trial fg_audit_run(struct fg_audit *audit, struct fg_audit_condition *condition);

/* The same for a condition that has no `run`. The caller releases the run, which is `kept`. */
enum fg_trial fg_audit_run_and_keep(struct fg_audit *audit, struct fg_audit_condition *condition,
				    struct fg_single_run *kept);

/*
 * A shell command that runs the test under the condition until it fails, or just once if nothing is
 * varied. The caller frees it.
 */
char *fg_audit_command(const struct fg_audit *audit, const struct fg_audit_condition *condition);

#endif
