/* The observations of the one run that is being screened, as an outcome for each test and cell. */
#ifndef FG_SCREEN_RESULTS_H
#define FG_SCREEN_RESULTS_H

#include "base/map.h"
#include "base/text.h"
#include "records/observation.h"
#include "signature/signature.h"

struct fg_try {
	long attempt, number;
	enum fg_status status; /* never a skip */
	bool cached;
	fg_reported_failures failures; /* these three are for a failure */
	char *message, *detail;
};

struct fg_outcome {
	const char *test, *cell; /* the id is cleared of secrets */
	char *raw_id;		 /* with its secrets, for running it again; NULL if it has none */
	char *file;		 /* NULL if unknown */
	char *reported;		 /* its id before a rule changed it, or NULL */
	bool several_files;	 /* it passed in one file and failed in another */
	bool passed;		 /* in some row */
	bool ends_in_pass;	 /* its last row is its only pass */
	bool merged;		 /* a rule gave this id to several tests */
	FG_ARRAY(struct fg_try) tries; /* in order */

	/* Set by fg_screened_run_settle(). */
	const struct fg_try *failure; /* the last one, or NULL */
	bool recovered;		      /* it failed, and passed the framework's own retry */
	bool twin;		      /* two tests have this id */
};

struct fg_skip {
	size_t outcomes_before; /* its place in the run */
};

/* Zero it to start. */
struct fg_screened_run {
	char *job[FG_JOB_COLUMNS]; /* the first value given for each column; "" once settled */
	long attempt;
	fg_time time;
	bool fork;
	struct fg_map tests, cells, runs, pairs;
	FG_ARRAY(struct fg_outcome) outcomes; /* by number in `pairs`; a skipped test has none */
	struct fg_map skipped;		      /* each key is a cell, a tab and a test */
	FG_ARRAY(struct fg_skip) skips;	      /* by number in `skipped` */
	uint32_t last;			      /* the outcome of the last row that ran */
	long fresh;			      /* outcomes that were not replayed from a cache */
	long failures;			      /* outcomes that failed at all */
	char *incomplete; /* why a report said that tests are missing, or NULL */
	bool cut_off;	  /* a file ends inside a row */
};

void fg_screened_run_read(struct fg_screened_run *run, const char *path);
void fg_screened_run_settle(struct fg_screened_run *run);

/*
 * For a run that exited with 0. A report may write a retry as a second test of the same name, but
 * two tests of which one failed would have failed the run.
 */
void fg_screened_run_accept_retries(struct fg_screened_run *run);
void fg_screened_run_release(struct fg_screened_run *run);

/* The first step of settling: a Go test that failed only through its subtests has passed. */
void fg_screened_run_pass_parents(struct fg_screened_run *run);

/* Whether the test passed or failed in that cell. */
bool fg_screened_run_has(const struct fg_screened_run *run, const char *test, const char *cell);

/* NULL unless a row says that the test was skipped in that cell. */
const struct fg_skip *fg_screened_run_skip(const struct fg_screened_run *run, const char *test,
					   const char *cell);

/* How many of its tries failed. */
long fg_outcome_failures(const struct fg_outcome *outcome);

/* Whether two ids are of one file, class or package. */
bool fg_same_group(const char *a, const char *b);

/* Whether a failure is a framework's way to say that tests could not be loaded or built. */
bool fg_outcome_is_load_error(const struct fg_outcome *outcome);

#endif
