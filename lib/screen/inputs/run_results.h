/*
 * The results of the one run that fg-screen is judging. It reads the run's rows (see
 * flakeguard-observations(5)), and groups them into one outcome for each test and matrix cell. An
 * outcome has several tries if the framework retried the test, or if the CI job was run again.
 *
 * Zero the struct, read each file, and call fg_run_results_finish() before using it.
 */
#ifndef FG_SCREEN_INPUTS_RUN_RESULTS_H
#define FG_SCREEN_INPUTS_RUN_RESULTS_H

#include "base/map.h"
#include "base/text.h"
#include "records/observation.h"
#include "signature/signature.h"

/* One execution of a test. */
struct fg_run_try {
	long attempt, number;  /* the job's attempt and the try within it, from 1 */
	enum fg_status status; /* never a skip */
	bool cached;	       /* the build tool replayed an old result */

	/* Set only for a failure. */
	char *message, *detail;
	fg_reported_failures failures; /* a signature for each failure in that text */
};

/* What one test did in one cell. */
struct fg_run_outcome {
	const char *test, *cell; /* any secret in the id is redacted */
	char *raw_id;	/* the id with its secret, for running it again; NULL if it has none */
	char *reported; /* the id before an id rule rewrote it, or NULL */
	char *file;	/* NULL if unknown */
	FG_ARRAY(struct fg_run_try) tries; /* in order */
	const struct fg_run_try *failure;  /* the last try that failed, or NULL */
	bool recovered; /* it failed, and then passed the framework's own retry */

	/* Signs that several tests share the id, so that one's pass may hide a failure. */
	bool duplicate_id;  /* the report has it twice, or `several_files` */
	bool several_files; /* it passed in one file or package and failed in another */
	bool merged;	    /* an id rule gave this id to several tests */

	/* Private. */
	const char *package; /* of its first row that has one, or NULL */
	bool passed;	     /* in some row */
	bool ends_in_pass;   /* its last row is its only pass */
};

struct fg_run_skip {
	size_t outcomes_before; /* how many outcomes came before the skipped test */
};

/* Whether several packages have a test of this id. `package` is the row's, and may be "". */
typedef bool fg_shared_id_test(const void *context, const char *test, const char *package);

struct fg_run_results {
	/* Optional. A test for which it holds is named by fg_test_in_package(). */
	fg_shared_id_test *is_shared;
	const void *context;

	char *job[FG_JOB_COLUMNS]; /* the first value that any row gave for each column, or "" */
	long attempt;		   /* the highest; 0 if there were no rows */
	fg_time time;		   /* the latest */
	bool fork;		   /* the run is of a pull request from a fork */
	struct fg_map tests, cells, runs, packages; /* the distinct values of these columns */
	FG_ARRAY(struct fg_run_outcome) outcomes; /* in the run's order; skipped tests have none */
	FG_ARRAY(struct fg_run_skip) skips;
	uint32_t last;	  /* the index of the outcome that the last row belongs to */
	long fresh;	  /* outcomes that really ran, and were not replayed from a cache */
	long failures;	  /* outcomes with any failed try */
	char *incomplete; /* why a report said that tests are missing, or NULL */
	bool cut_off;	  /* a file ends in the middle of a row */

	/* Private: the indexes of `outcomes` and of `skips`. */
	struct fg_map pairs, skipped;
	struct fg_buf rows; /* all that were read, as a table without its header */
};

/* Adds the rows of a file, or of "-". It dies on a bad row. */
void fg_run_results_read(struct fg_run_results *run, const char *path);
void fg_run_results_finish(struct fg_run_results *run);
void fg_run_results_release(struct fg_run_results *run);

/*
 * Groups a finished run's rows afresh, with that test for shared ids. It comes late because the
 * history that it needs can only be read once the run's time is known.
 */
void fg_run_results_tell_packages_apart(struct fg_run_results *run, fg_shared_id_test *is_shared,
					const void *context);

/*
 * Call this after finishing a run that exited with 0. Some reports write a retry as a second test
 * of the same name. Had they really been two tests, the failed one would have failed the run, so
 * such a duplicate becomes `recovered`.
 */
void fg_run_results_accept_retries(struct fg_run_results *run);

/* Whether the test passed or failed in that cell. */
bool fg_run_results_has(const struct fg_run_results *run, const char *test, const char *cell);

/* NULL unless a row says that the test was skipped in that cell. */
const struct fg_run_skip *fg_run_results_find_skip(const struct fg_run_results *run,
						   const char *test, const char *cell);

/* Whether it failed and passed no retry. It accepts NULL. */
bool fg_run_outcome_stayed_failed(const struct fg_run_outcome *outcome);

/* How many of its tries failed. */
long fg_run_outcome_failures(const struct fg_run_outcome *outcome);

/*
 * Whether a failed outcome is a framework's placeholder for tests that it could not load or build.
 */
bool fg_run_outcome_is_load_error(const struct fg_run_outcome *outcome);

/* Whether two ids are in the same file, class or package. */
bool fg_run_same_group(const char *a, const char *b);

#endif
