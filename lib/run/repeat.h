/*
 * Runs one test by itself many times on unchanged code, to learn whether it is flaky or just
 * failing. This is the core of fg-rerun(1); fg-verify uses it to check a fix.
 */
#ifndef FG_RUN_REPEAT_H
#define FG_RUN_REPEAT_H

#include "io/json.h"
#include "run/single_run.h"
#include "worktree/needs.h"
#include "worktree/worktree.h"

struct fg_repeat_plan {
	const struct fg_launcher *launcher;
	const struct fg_worktree *tree; /* the worktree that the launcher runs in, or NULL */
	const char *revision;		/* what that worktree holds; NULL for what is staged */
	long runs;			/* at most */
	long enough_failures;		/* stop after so many, if none has passed; 0 for never */
	long jobs;			/* how many run at once */
	bool keep_going;		/* do not stop once it has both passed and failed */
	double deadline;		/* on fg_process_clock(); 0 for none */

	/*
	 * If set, this is called for each run that passed or failed; `number` counts those from 1.
	 * A failure that a withheld variable may explain (worktree/needs.h) is reported only once a
	 * pass rules that out.
	 */
	void (*observe)(void *context, const struct fg_single_run *run, const char *file,
			long number);
	void *context;
};

enum fg_repeat_result {
	FG_REPEAT_TRANSIENT, /* every planned run passed */
	FG_REPEAT_FLAKY,     /* some passed and some failed */
	FG_REPEAT_FAILING,   /* some failed and none passed */
	FG_REPEAT_ERROR, /* it could not run, ran out of time, or may need a withheld variable */
};

/* The names of the results in JSON records, ending with NULL. */
extern const char *const fg_repeat_result_names[];

struct fg_repeat {
	enum fg_repeat_result result;
	long planned, passes, failures;
	long timeouts, crashes; /* these are among the failures */
	double seconds;
	bool out_of_time, could_not_run;
	struct fg_needs needs; /* withheld variables that it may need, if it never passed */
	/* The first failure, or else the run that could not be made. Zero if there is neither. */
	struct fg_single_run example;
};

/*
 * Runs `test` as planned and fills in `repeat`, which the caller releases. `file` is the test's
 * source file, and may be NULL or "". An interrupt ends the test's processes and then this program.
 */
void fg_repeat(struct fg_repeat *repeat, const struct fg_repeat_plan *plan, const char *test,
	       const char *file);

/* Writes the result as the record's `rerun` object, and returns that; see flakeguard-records(5). */
cJSON *fg_repeat_describe(cJSON *record, const struct fg_repeat *repeat);
void fg_repeat_release(struct fg_repeat *repeat);

#endif
