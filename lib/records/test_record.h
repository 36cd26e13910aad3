/*
 * A test's record as a struct: the evidence that fg-stats writes, the verdict that fg-classify
 * adds, and the decision that fg-gate adds. Members are named after their JSON keys, which
 * flakeguard-records(5) defines. A "cell" is one job of a build matrix.
 *
 * The structs own nothing. After reading, their strings and lists are in the reader's arena. A
 * missing key reads as "", 0, false, FG_NO_TIME or an empty list, and never as NULL.
 */
#ifndef FG_RECORDS_TEST_RECORD_H
#define FG_RECORDS_TEST_RECORD_H

#include "math/statistics.h"
#include "records/decision.h"
#include "records/verdict.h"

/* A CI run, or one job of it if `cell` is set. */
struct fg_record_place {
	const char *run, *commit, *cell, *url;
	fg_time time;
};

/* A rate, and the two ends of its 95% Wilson interval. */
struct fg_record_rate {
	double rate;
	fg_real_list interval;
};

struct fg_record_rate fg_record_rate_of(long hits, long trials, struct fg_arena *arena);

/* A test's results over some period. Each try within a run is an execution. */
struct fg_record_counts {
	long executions, failures, runs, failing_runs;
	double rate;  /* in `counted` only */
	long pending; /* in `counted` only: failures that may yet turn out to be an incident */
};

/* The cells that a finding concerns, by name and as globs. Without `has_cells`, it is all. */
struct fg_record_scope {
	bool has_cells, has_cell_globs;
	fg_text_list cells, cell_globs;
};

struct fg_record_cell {
	const char *cell;
	long executions, failures;
	struct fg_record_rate share;
	long streak;	   /* runs in a row, up to now, in which every try failed */
	long clean;	   /* runs passed since it last failed here */
	long clean_listed; /* those of them that came after its quarantine began */
	bool has_clean_listed, failed;
	fg_time last_failure;
	struct fg_tally recent;
	bool retired;	     /* the test no longer runs here */
	fg_text_list shards; /* the names of those that ran it */
};

struct fg_record_commit {
	const char *commit;
	long executions, failures;
	struct fg_record_rate share;
};

/* How often the test both passed and failed on unchanged code. */
struct fg_record_same_code {
	long retries, commits, other_branches, isolated;
};

/* Its failures on changes that were not yet merged. */
struct fg_record_unmerged {
	long changes;		 /* on how many it had a failure that is evidence */
	long runs, failing_runs; /* the evidence from branches that no other count holds */
	long unproved;		 /* failures that are left out, as they may be an author's bug */
};

/* The runs that the test turned red. */
struct fg_record_red_runs {
	long total, recent, alone;
	long mended; /* of the total, those that only a break turned red which has since ended */
	FG_LIST(struct fg_record_place) latest;
};

/* A record lists only so many signatures, so one that has this many may have had more. */
enum { FG_MOST_SIGNATURES = 20 };

/* One way in which the test fails. A failure is transient if a pass followed it. */
struct fg_record_signature {
	const char *signature;
	fg_text_list aliases;
	long failures, runs, recent_runs, transient, retried;
	fg_time first, last;
	const char *message, *detail;
};

/* The probability of each state that the test may be in now. They sum to 1. */
struct fg_record_readings {
	double broken; /* its key is "break" */
	double rise, flaky, quiet;
};

enum fg_change_to { FG_CHANGE_TO_OFTEN, FG_CHANGE_TO_ALWAYS };

/* The likeliest point at which the test began to fail always, or much more often. */
struct fg_record_change {
	enum fg_change_to to;
	struct fg_record_scope scope;
	bool has_before, has_first_bad, has_last_good, has_latest_bad, has_commit_had_passed;
	struct fg_record_counts after, before;
	struct fg_record_place first_bad, last_good, latest_bad;
	bool commit_had_passed;
	bool unmerged;	    /* no mainline itself has failed since */
	const char *branch; /* which one has, if several are named */
};

/* The cells in which the test's failures gather. */
struct fg_record_concentration {
	struct fg_record_scope scope;
	struct fg_tally inside, outside;
	double p, chance;
	bool confined;
};

/* The longest streak of failing runs that is still going on. */
struct fg_record_streak {
	long runs;
	fg_text_list cells;
	double chance;
};

/* The test's transient failures. */
struct fg_record_flake {
	long executions, failures;
	double rate, rate_now;
	bool has_days;
	long runs, days, commits;
};

/* The passing runs since the last failure. There is no chance if it never failed. */
struct fg_record_clean {
	long runs;
	bool has_chance;
	double chance;
	bool after_break; /* its last failure was part of a break */
};

/* How long it is since the test last ran. */
struct fg_record_idle {
	bool has_days;
	long runs, days;
	long usual; /* the most runs that it had missed in a row of late */
};

/* Chart data: a row of marks for each cell, on the axes of the summary record. */
struct fg_record_grid {
	fg_count_list cells;
	fg_text_list rows;
	long more_cells;
};

enum fg_together_by {
	FG_TOGETHER_BY_FAMILY,
	FG_TOGETHER_BY_SIGNATURE,
	FG_TOGETHER_BY_COMMIT,
	FG_TOGETHER_BY_RUN,
	FG_TOGETHER_BY_JOBS
};

extern const char *const fg_together_by_names[];

/* What the test has in common with others that fail for the same reason. */
struct fg_record_together {
	enum fg_together_by by;
	const char *key;
	long tests;
};

/* Where a break began. `commit`, `last_good` and `latest` are commits. */
struct fg_record_onset {
	const char *commit, *last_good, *run, *url, *latest;
	fg_time time;
};

struct fg_test_record {
	/* From fg-stats: plain counts, which include incidents. */
	const char *test, *file;
	fg_time as_of;
	long executions, failures, runs, failing_runs, inferred;
	struct fg_record_rate share;
	FG_LIST(struct fg_record_cell) by_cell;
	FG_LIST(struct fg_record_commit) by_commit;
	const char *strip, *by_week, *red_jobs;
	bool has_grid;
	struct fg_record_grid grid;

	/* From fg-stats: the evidence, which leaves incidents out. */
	bool has_first_failure, has_last_failure, has_last_run, gone;
	bool has_change, has_concentration, has_streak, has_idle, has_together, has_unmerged;
	struct fg_record_counts counted;
	struct fg_record_place first_failure, last_failure, last_run;
	struct fg_record_same_code same_code;
	struct fg_record_unmerged unmerged;
	struct fg_record_red_runs red_runs;
	FG_LIST(struct fg_record_signature) signatures;
	struct fg_record_readings readings;
	struct fg_record_change change;
	struct fg_record_concentration concentration;
	struct fg_record_streak streak;
	struct fg_record_flake flake;
	struct fg_record_clean clean;
	struct fg_record_idle idle;
	struct fg_record_together together;
	const char *successor, *alike;
	long more_tests;

	/* From fg-classify. */
	enum fg_verdict verdict;
	double confidence;
	bool has_onset;
	struct fg_record_onset onset;
	struct fg_record_scope scope;
	const char *group, *why;

	/* From fg-gate. */
	struct fg_decision decision;
};

/* The keys of struct fg_test_record that fg-stats writes, and those that fg-classify adds. */
extern const struct fg_schema fg_evidence_schema, fg_classification_schema;

/* Parts that other kinds of record use too. A tally is `executions` and `failures`. */
extern const struct fg_schema fg_record_place_schema, fg_record_rate_schema, fg_record_tally_schema;

/* The last stage that a record must have been through. */
enum fg_record_stage { FG_AFTER_STATS, FG_AFTER_CLASSIFY, FG_AFTER_GATE };

/*
 * Reads all three parts of the record. Returns NULL, or a message for fg_lines_die() if a key that
 * `stage` or an earlier one writes is missing or wrong. A program that decides or acts must stop
 * at that. One that only displays may go on, because `test` is filled either way.
 */
const char *fg_test_record_read(struct fg_test_record *test, const cJSON *record,
				enum fg_record_stage stage, struct fg_arena *arena);

/* Adds a new record with the test's evidence to `out`, as JSON with no line end. */
void fg_test_record_add_json(struct fg_buf *out, const struct fg_test_record *test);

/* Makes every member empty, as if a record with no keys had been read. */
void fg_test_record_clear(struct fg_test_record *test);

/* The red runs by which a test is ranked. A flake is not to blame for a break that was mended. */
static inline long fg_test_record_cost(const struct fg_test_record *test)
{
	long mended = fg_verdict_is_flake(test->verdict) ? test->red_runs.mended : 0;

	return test->red_runs.total - FG_MIN(mended, test->red_runs.total);
}

#endif
