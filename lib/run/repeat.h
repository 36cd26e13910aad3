/* Runs one test again and again, and says what that shows; see fg-rerun(1). */
#ifndef FG_RUN_REPEAT_H
#define FG_RUN_REPEAT_H

#include "io/json.h"
#include "run/single_run.h"
#include "worktree/needs.h"
#include "worktree/worktree.h"

struct fg_repeat_plan {
	const struct fg_launcher *launcher;
	const struct fg_worktree *tree; /* where the launcher runs, or NULL */
	const char *revision;		/* what that holds; NULL for what is staged */
	long runs;
	long enough_failures; /* stop after so many, if none has passed; 0 for never */
	long jobs;	      /* runs at once */
	bool keep_going;      /* after both a pass and a failure */
	double deadline;      /* by fg_process_clock(); 0 for none */

	/* If set, called for each pass and failure; `number` counts them from 1. Failures
	 * that may be for want of a withheld variable wait until a pass shows that they are not. */
	void (*observe)(void *context, const struct fg_single_run *one, const char *file,
			long number);
	void *context;
};

enum fg_repeat_result { FG_REPEAT_TRANSIENT, FG_REPEAT_FLAKY, FG_REPEAT_FAILING, FG_REPEAT_ERROR };

struct fg_repeat {
	enum fg_repeat_result result;
	long planned, passes, failures, timeouts, crashes;
	double seconds;
	bool out_of_time, could_not_run;
	struct fg_needs needs; /* in a worktree, for a test that never passed */
	struct fg_single_run
		example; /* the first failure, else the run that could not; zero if neither */
};

/* An interrupt ends the test's processes and then this program. */
void fg_repeat(struct fg_repeat *repeat, const struct fg_repeat_plan *plan, const char *test,
	       const char *file);

/* Sets the record's `rerun`, and returns it. */
cJSON *fg_repeat_describe(cJSON *record, const struct fg_repeat *repeat);
void fg_repeat_release(struct fg_repeat *repeat);

#endif
