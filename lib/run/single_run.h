/*
 * One run of one test by itself, in a child process. Every program that reruns tests is built on
 * this: fg-rerun, fg-screen, fg-audit, fg-bisect and fg-verify.
 *
 * The exit status decides whether the test passed. The run may also write a report to the path in
 * FLAKEGUARD_REPORT. That supplies the failure's message, and overrules a status of 0 if it shows a
 * failure or a skip. flakeguard-runners(7) describes the protocol.
 *
 * The run is made under the launcher's condition. A pass counts only if all of it was applied.
 */
#ifndef FG_RUN_SINGLE_RUN_H
#define FG_RUN_SINGLE_RUN_H

#include "process/process.h"
#include "run/launcher.h"
#include "signature/same.h"

enum { FG_MAX_PARALLEL_RUNS = 64 };

/* It owns its strings. Once the run has ended, none of them is NULL. */
struct fg_single_run {
	struct fg_process process; /* must stay first: fg_single_run_wait() casts from it */
	enum fg_trial trial;	   /* the result: passed, failed or could not run */
	char *how;		   /* how it ended: "exited with 1", "timed out after 60 s" */
	char *message, *detail;	   /* the failure as the run's report gives it; "" without one */
	char *tail;		   /* the last lines of its output, as valid UTF-8 */
	char *test; /* its id in a report, even if it was given as its framework prints it */

	/* The condition could not be applied, so `trial` is FG_TRIAL_NOT_RUN and `how` says why. */
	bool unapplied;
	bool ordered;	/* the runner said which tests it ran first... */
	fg_strings ran; /* ...and these are they */
	char *seeded;	/* the runtimes that took the seed, as in "Python, Node" */

	/* Private. */
	struct fg_run_group *group;
	pid_t staller, stalled;
	char *scratch, *report;
	FG_ARRAY(const char *) argv, environment;
	fg_strings owned;
};

/*
 * Runs `test` and waits for it, when no other process is running. `file` is the test's source file,
 * and may be NULL or "". An interrupt ends the test's processes and then this program.
 */
void fg_single_run_execute(struct fg_single_run *run, const struct fg_launcher *launcher,
			   const char *test, const char *file);

/*
 * The same in two steps, for several runs at once. A run must not move until fg_single_run_wait()
 * has returned it; that returns NULL when none is left. No other kind of process may be running.
 * The caller must call fg_process_exit_if_interrupted() afterwards.
 */
void fg_single_run_start(struct fg_single_run *run, const struct fg_launcher *launcher,
			 const char *test, const char *file);
struct fg_single_run *fg_single_run_wait(void);

/* The best single line about a run that did not pass: `message`, or else `how`. */
const char *fg_single_run_summary(const struct fg_single_run *run);

/* The failure of a run, for signature/same.h. It points into the run. */
struct fg_failure fg_single_run_failure(const struct fg_single_run *run);

/* Leaves it zeroed, and accepts a zeroed one. */
void fg_single_run_release(struct fg_single_run *run);

#endif
