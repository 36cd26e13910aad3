/*
 * A history is every test result in memory, with the CI jobs and runs that produced them. fg-stats,
 * fg-screen, fg-hindsight and the search for similar failures each load one.
 *
 * A run is one CI pipeline on one commit. A cell is one entry of its matrix, such as
 * "windows-3.12". A job is one attempt at one cell of one run, or at one shard of it (shards.h),
 * and a result is one try of one test in one job. They refer to each other by number: an index into
 * the history's arrays, or FG_NONE. That keeps a result to eight bytes, so that tens of millions
 * fit.
 *
 * To use one: zero it, set the settings, read the observations, read any manifests, arrange it, and
 * at last release it. Rows may arrive in any order. The numbers of tests, jobs and cells follow
 * that order, so output must go by `rank`, by run or by name, which do not.
 */
#ifndef FG_STATS_HISTORY_HISTORY_H
#define FG_STATS_HISTORY_HISTORY_H

#include "base/map.h"
#include "base/text.h"
#include "records/mainline.h"
#include "records/observation.h"
#include "records/shard.h"

/* How a manifest says that a job ended. Where two rows disagree, the later value here wins. */
enum fg_job_conclusion { FG_JOB_UNKNOWN, FG_JOB_GREEN, FG_JOB_RED, FG_JOB_UNFINISHED };

struct fg_job {
	const char *text[FG_JOB_COLUMNS]; /* by column, interned; "" for attempt, time and fork */
	fg_time time;
	long attempt;
	uint32_t run;	       /* set by fg_history_arrange(), as are `rank` and `next_in_cell` */
	uint32_t name;	       /* in `job_names`: its column `cell`, which may name a shard */
	uint32_t cell;	       /* in `cell_names`; set by fg_history_arrange() */
	uint32_t shards;       /* how many its cell had in this run, as far as is known */
	uint32_t rank;	       /* its place among all jobs: by run, then cell, then attempt */
	uint32_t next_in_cell; /* the job of this cell with the next higher rank */
	uint32_t rows;	       /* how many results it has, other than cached and isolated ones */
	uint32_t first_passes; /* how many of those are a pass at the first try */
	enum fg_job_conclusion conclusion;
	bool listed; /* in a manifest */
	bool has_failure, has_retry, has_cached;
	bool has_non_failure; /* a pass or a skip */
	bool passes_inferred; /* it is green with no report, and is taken to have passed its tests
			       */
	bool cell_reported;   /* in this run, every shard of its cell lists its tests */
	bool cell_known;      /* every one does that or has `passes_inferred` */
	bool red;	      /* some test failed its last try; set by fg_summary_merge() */
};

struct fg_job_name {
	uint32_t cell;
	struct fg_shard shard;
	bool is_shard;
	bool tests_move; /* between this shard and others */
};

struct fg_run {
	const struct fg_job *first; /* the job whose columns stand for the whole run */
	fg_time time;		    /* of its earliest job */
	double day;		    /* the model's clock, which works even without times */
	uint32_t red_tests;	    /* how many tests turned it red; set by fg_summary_merge() */
	uint32_t line;		    /* the same for all runs of one mainline, or of one change */
	uint32_t series; /* the same for one mainline, for its queue, or for all changes */
	enum fg_run_kind kind;
	bool mainline;	 /* it counts towards the mainline: by its kind, or for `only_changes` */
	bool old_commit; /* it ran on a commit that the mainline had already moved past */
	bool reported;	 /* fg_job_lists_tests() holds for one of its jobs */
	bool complete;	 /* and for all shards of that job's cell */
};

enum { FG_RESULT_MODE_BITS = 22, FG_RESULT_TRY_BITS = 4 };

/* clang-format off */
struct fg_result {
	uint32_t job;
	uint32_t failure_mode : FG_RESULT_MODE_BITS; /* of a pass or a skip, its package; see packages.h */
	uint32_t try : FG_RESULT_TRY_BITS;           /* from 1; it stops at the largest that fits */
	uint32_t status : 2;                         /* an enum fg_status */
	uint32_t isolated : 1;                       /* the test was run alone, not in its suite */
	uint32_t in_incident : 1;                    /* see incidents/mass_failures.h for these two */
	uint32_t maybe_incident : 1;
};
/* clang-format on */

/* One way in which one test failed on one branch, with its latest example; see failure_modes.h. */
struct fg_failure_mode {
	uint32_t test;
	uint32_t signature; /* in `signatures`: version 1, which is the same in different tests */
	uint32_t signature_list; /* in `signature_lists`; see fg_failure_mode_signatures() */
	uint32_t package;	 /* see packages.h */
	const char *branch;	 /* interned */
	fg_time time;
	char *message, *detail;
};

/* In which mainline runs of the window a test's id appeared; see ids/unstable.h. */
struct fg_test_appearance {
	uint32_t run; /* the only such run, or FG_NONE if there were several */
	bool seen;    /* false if there was none */
	bool current; /* that run is the latest of its cell */
};

struct fg_test {
	FG_ARRAY(struct fg_result) results;
	struct fg_packed_results *packed; /* older results that are not loaded yet; see pack.h */
	size_t packed_count;		  /* how many results those are */
	FG_ARRAY(uint32_t) cached_jobs;	  /* jobs that replayed a cached result: it still exists */
	const char *file;		  /* "" if no row names one */
	fg_time file_time;		  /* of the latest row that does */
	uint32_t first_run;		  /* on the mainline; set by fg_analysis_scan_test() */
	struct fg_test_appearance appearance; /* set there too */
	bool failed, isolated;		      /* true of some result, packed or not */
	bool shared_id; /* its packages have tests of their own; see packages.h */
	bool sorted;	/* `results` is known to be in order of rank */
};

/* Which runs are judged. fg_history_arrange() fills in the first two where they are left open. */
struct fg_window {
	fg_time as_of;	    /* its end; FG_NO_TIME for the time of the newest job */
	const char *branch; /* the mainlines; NULL to choose one from the data */
	long days;	    /* its length; 0 for all history */
	long recent_days;   /* how many of the last days count as recent */
};

struct fg_history {
	/* Settings. */
	struct fg_window window;
	const char *run_url;  /* a pattern for links to jobs that have none; may be NULL */
	const char *fork_run; /* a run whose rows are kept even if a fork's; may be NULL */
	bool infer_passes;    /* from green jobs that left no report */
	bool redacted;	      /* it is made of packs whose example messages are redacted already */
	bool keeps_packed;    /* arranging loads no results from packs, so they must be visited */
	long margin_days;     /* if set, runs so long before the window are too old to matter */

	bool warned_of_conclusion;

	/* The contents. A test's number is the same in `tests` and in `test_names`. */
	FG_ARRAY(struct fg_test) tests;
	FG_ARRAY(struct fg_job) jobs;
	FG_ARRAY(struct fg_failure_mode) failure_modes;
	struct fg_map test_names, job_names, packages, signatures, signature_lists;
	struct fg_map strings;			   /* interned: equal texts have equal pointers */
	struct fg_map job_keys, failure_mode_keys; /* to find one that is there already */
	struct fg_pack *packs;
	struct fg_mainline_vote vote; /* it starts with any runs that recent.h has left out */

	/* How many rows were read, and how many of them were left out for each reason. */
	long rows, later_rows, wrong_clock_rows, fork_rows, cached_rows;
	struct fg_wrong_times wrong_results, wrong_jobs; /* for the warnings about clocks */

	/* What a pack needs to tell whether it still holds later on; see fg_pack_is_current(). */
	fg_time newest_row, nearest_future_row;
	long future_rows;

	/* Set by fg_history_arrange(). */
	FG_ARRAY(struct fg_run) runs;	/* of every branch, oldest first */
	uint32_t first_run;		/* the first one in the window */
	uint32_t first_in_margin;	/* the first within `margin_days` of it, or 0 */
	FG_ARRAY(uint32_t) ranked_jobs; /* from a rank to a job's number */
	struct fg_map cell_names;	/* the names of jobs, without their shards */
	struct fg_job_name *names;	/* by number in `job_names` */
	struct fg_map shard_patterns;	/* private to shards.c */
	uint32_t *first_in_cell;	/* by cell: its job of the lowest rank */
	uint32_t *cell_rank;		/* by cell: its place when they are sorted by name */
	size_t inferred_jobs;		/* how many have `passes_inferred` */
	double today;			/* the window's end, on the clock of a run's `day` */
	uint32_t lines;			/* how many values a run's `line` takes */
	bool only_changes; /* no mainline or queue ran in the window, so all runs count */
	bool has_shards;
	bool timed, has_commits; /* some job has a time, or a commit */
};

/* Adds a file of flakeguard-observations(5); "-" is standard input. Dies if it is malformed. */
void fg_history_read(struct fg_history *history, const char *path);

/* The same for histories in order of `as_of`: each row goes to the first that may hold it. */
void fg_history_read_periods(struct fg_history *periods, size_t count, const char *path);

/* Adds how jobs ended, and the jobs that left no report. Read all observations first. */
void fg_history_read_manifest(struct fg_history *history, const char *path);

/*
 * Gathers the jobs into runs and sorts both, chooses the mainline and places the window. It also
 * redacts the example messages, and warns of wrong clocks. No job may be added afterwards.
 */
void fg_history_arrange(struct fg_history *history);
void fg_history_release(struct fg_history *history);

/* Its first step alone, which sets only `runs`, `ranked_jobs`, `timed` and `has_commits`. */
void fg_history_order_runs(struct fg_history *history);

/* Returns the test's number, adding it with no results if it is new. */
uint32_t fg_history_add_test(struct fg_history *history, const char *name, size_t length);

/* Offers the file that a row of that time names. The latest wins, and "" is ignored. */
void fg_history_set_test_file(struct fg_history *history, struct fg_test *test, const char *file,
			      fg_time time);

/* Returns the history's own copy of the text, which lives until the history is released. */
const char *fg_history_intern(struct fg_history *history, const char *text);

/* The job that a row of observations or of a manifest belongs to. It is not added. */
struct fg_job fg_history_parse_job(struct fg_history *history, const struct fg_table *row);

/* Returns the job's number, adding it or merging it into the same job. Its texts are interned. */
uint32_t fg_history_add_job(struct fg_history *history, struct fg_job job);

/* Knows the words of the common CI services, such as "success" and "FAILED". */
enum fg_job_conclusion fg_job_conclusion_parse(const char *text);

static inline bool fg_history_is_after_as_of(const struct fg_history *history, fg_time time)
{
	return history->window.as_of != FG_NO_TIME && time > history->window.as_of;
}

static inline bool fg_history_keeps_fork(const struct fg_history *history, const struct fg_job *job)
{
	return history->fork_run && fg_equal(history->fork_run, job->text[FG_COL_RUN]);
}

static inline bool fg_history_is_wrong_clock(const struct fg_history *history, fg_time time)
{
	return fg_time_is_wrong_as_of(time, history->window.as_of);
}

static inline bool fg_result_is_failure(struct fg_result result)
{
	return result.status == FG_FAIL || result.status == FG_ERROR;
}

/* Whether its results show which tests exist. Failures taken from a red job's log do not. */
static inline bool fg_job_lists_tests(const struct fg_job *job)
{
	return job->rows && (job->has_non_failure || job->conclusion < FG_JOB_RED);
}

/* The rest need an arranged history. */

static inline const struct fg_job *fg_history_ranked_job(const struct fg_history *history,
							 size_t rank)
{
	return &history->jobs.items[history->ranked_jobs.items[rank]];
}

/* Whether it counts in the suite's pass rate: on the mainline, in the window, with a known end. */
static inline bool fg_job_counts(const struct fg_history *history, const struct fg_job *job)
{
	return job->run >= history->first_run && history->runs.items[job->run].mainline &&
	       (job->rows || job->conclusion == FG_JOB_GREEN || job->conclusion == FG_JOB_RED);
}

/* By the manifest if that tells, and otherwise by its tests, which needs `red` to be set. */
static inline bool fg_job_ended_red(const struct fg_job *job)
{
	return job->conclusion == FG_JOB_RED || (job->red && job->conclusion != FG_JOB_GREEN);
}

/* Interned, and "" if it is unknown. */
static inline const char *fg_run_commit(const struct fg_history *history, uint32_t run)
{
	return history->runs.items[run].first->text[FG_COL_COMMIT];
}

static inline bool fg_run_is_recent(const struct fg_history *history, uint32_t run)
{
	return history->today - history->runs.items[run].day < (double)history->window.recent_days;
}

#endif
