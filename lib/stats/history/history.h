/*
 * All observations, in eight bytes a row. Rows arrive in any order; after fg_history_arrange()
 * every order that a result can depend on is canonical, so shuffled rows give the same bytes.
 */
#ifndef FG_STATS_HISTORY_HISTORY_H
#define FG_STATS_HISTORY_HISTORY_H

#include "base/map.h"
#include "records/observation.h"

enum fg_job_conclusion { FG_JOB_UNKNOWN, FG_JOB_GREEN, FG_JOB_RED, FG_JOB_UNFINISHED };

enum fg_job_conclusion fg_job_conclusion_parse(const char *text);

struct fg_job {
	const char *text[FG_JOB_COLUMNS]; /* by column; all but attempt, time and fork */
	fg_time time;
	long attempt;
	uint32_t run, cell;
	uint32_t rank;	       /* by run, then cell, then attempt */
	uint32_t next_in_cell; /* the job of the next rank there, or FG_NONE */
	uint32_t rows;	       /* from the suite's own run */
	enum fg_job_conclusion conclusion;
	bool has_failure, has_retry, has_cached;
	bool has_non_failure; /* it has rows that are not failures */
	bool red;	      /* some test failed its last try */
	bool passes_inferred; /* green with no report, and its passes may be inferred */
};

/* A red job's failures alone, as taken from its log, do not say which tests there were. */
static inline bool fg_job_lists_tests(const struct fg_job *job)
{
	return job->rows && (job->has_non_failure || job->conclusion < FG_JOB_RED);
}

struct fg_run {
	const struct fg_job *first; /* its earliest job, which speaks for it */
	fg_time time;
	double day; /* the model's clock; two runs a day where there are no times */
	uint32_t red_tests;
	bool mainline;
	bool old_commit; /* one that a newer commit had replaced; one run or two, not a reset */
	bool reported;	 /* some job of it left results from the suite */
};

struct fg_result {
	uint32_t job;
	uint32_t failure_mode : 22; /* in `faults`, for a failure */
	uint32_t
	try:
		4;
	uint32_t status : 2;
	uint32_t isolated : 1;
	uint32_t in_incident : 1; /* part of an incident that healed */
	uint32_t
		maybe_incident : 1; /* failed together with many others, and has not passed since */
};

/* One way in which one test failed on one branch, with its latest example. */
struct fg_failure_mode {
	uint32_t test;
	uint32_t signature; /* version 1, which finds one error in many tests */
	uint32_t failures;  /* in `failure_lists`; see fg_failure_mode_signatures() */
	const char *branch; /* one of the history's words */
	fg_time time;
	char *message, *detail;
};

/* In which of the window's runs a test was named; see unstable.h. */
struct fg_test_appearance {
	uint32_t run; /* FG_NONE for several */
	bool seen;
	bool current; /* in the last run of its cell */
};

struct fg_test {
	FG_ARRAY(struct fg_result) results;
	struct fg_packed_results *packed; /* more, all older than the window; see packed.h */
	size_t packed_count;
	FG_ARRAY(uint32_t) cached_jobs; /* no evidence, but they show that it still exists */
	const char *file;
	fg_time file_time;
	uint32_t first_run; /* on the mainline, once it has been surveyed; or FG_NONE */
	struct fg_test_appearance appearance; /* likewise */
	bool failed, isolated;		      /* in some row */
	bool sorted;
};

struct fg_window {
	fg_time as_of;	    /* FG_NO_TIME: the newest observation's */
	const char *branch; /* NULL: chosen from the data */
	long days;	    /* 0: everything */
	long recent_days;
};

struct fg_history {
	struct fg_window window;
	const char *run_url;   /* a pattern for links to jobs that have none; may be NULL */
	struct fg_map strings; /* owns the texts of jobs and files */
	struct fg_map test_names, cell_names, signatures, signature_lists, job_keys,
		failure_mode_keys;
	FG_ARRAY(struct fg_test) tests;
	FG_ARRAY(struct fg_job) jobs;
	FG_ARRAY(struct fg_failure_mode) failure_modes;
	bool infer_passes, doubted_conclusion;
	size_t threads; /* 0 is 1 */
	long rows, later_rows, wrong_clock_rows, fork_rows, cached_rows;
	struct fg_wrong_times wrong_results,
		wrong_jobs; /* to warn of, even if --as-of hides them */
	struct fg_pack *packs;

	/* Set by fg_history_read(), to tell later whether a pack still holds; the times start at 0.
	 */
	fg_time newest_row, nearest_future_row;
	long future_rows;

	/* Set by fg_history_arrange(). */
	FG_ARRAY(struct fg_run) runs; /* oldest first, every branch */
	FG_ARRAY(uint32_t) ranked_jobs;
	size_t inferred_jobs;
	uint32_t *first_in_cell; /* by cell, its job of the lowest rank */
	uint32_t *cell_rank;
	uint32_t first_run; /* of the window */
	double today;
	bool timed, has_commits;
};

void fg_history_read(struct fg_history *history, const char *path);

/* Read the observations first. */
void fg_history_read_manifest(struct fg_history *history, const char *path);

/* Orders runs and jobs, picks the mainline and places the window. Warns of wrong clocks. */
void fg_history_arrange(struct fg_history *history);
void fg_history_release(struct fg_history *history);

/* The test's number; a new test has no results. */
uint32_t fg_history_add_test(struct fg_history *history, const char *name, size_t length);

/* Of the files that a test's rows name, the latest counts. "" is none. */
void fg_history_set_test_file(struct fg_history *history, struct fg_test *test, const char *file,
			      fg_time time);

/* The history's one copy of the text. */
const char *fg_history_intern(struct fg_history *history, const char *text);

/* The job of a row of either table, with the history's words for its texts. */
struct fg_job fg_history_parse_job(struct fg_history *history, const struct fg_table *row);

/* Adds the job, whose texts are the history's words, or merges it into its twin. */
uint32_t fg_history_add_job(struct fg_history *history, struct fg_job job);

static inline bool fg_history_is_after_as_of(const struct fg_history *history, fg_time time)
{
	return history->window.as_of != FG_NO_TIME && time > history->window.as_of;
}

static inline bool fg_history_is_wrong_clock(const struct fg_history *history, fg_time time)
{
	return fg_time_is_wrong_as_of(time, history->window.as_of);
}

static inline bool fg_result_is_failure(struct fg_result result)
{
	return result.status == FG_FAIL || result.status == FG_ERROR;
}

static inline const char *fg_run_commit(const struct fg_history *history, uint32_t run)
{
	return history->runs.items[run].first->text[FG_COL_COMMIT];
}

static inline bool fg_run_is_recent(const struct fg_history *history, uint32_t run)
{
	return history->today - history->runs.items[run].day < (double)history->window.recent_days;
}

#endif
