/*
 * The records of fg-screen, which tells the flakes of one CI run from its real failures, as
 * structs: one summary of the run, and one record for each test that failed in it. Their content is
 * in an object called `screen`. fg-gate reads them to file flakes that the history has not seen.
 * flakeguard-records(5) defines the keys, under SCREEN.
 *
 * The structs own nothing. After reading, their strings and lists are in the reader's arena.
 */
#ifndef FG_RECORDS_SCREEN_RECORD_H
#define FG_RECORDS_SCREEN_RECORD_H

#include "records/failure_record.h"

/* In both enums the cautious value comes first, because that is what a bad key reads as. */
enum fg_screen_verdict { FG_SCREEN_UNKNOWN, FG_SCREEN_RED, FG_SCREEN_GREEN };

enum fg_screen_result {
	FG_SCREEN_FAILING,
	FG_SCREEN_EXCUSED,
	FG_SCREEN_FLAKE,
	FG_SCREEN_BROKEN, /* at the base too, and excused by allow-broken */
	FG_SCREEN_PASSED, /* only in a record that fg-gate adds, to close a ticket */
};

/* The CI job that was screened. */
struct fg_screen_job {
	const char *suite, *repo, *workflow, *run, *event, *branch, *commit, *url, *cell;
	long attempt;
	bool fork;
};

/* Something other than a failed test that keeps the run from being green. */
struct fg_screen_problem {
	const char *reason, *text;
};

/* A test that ran before the change and no longer does. `how` is "skipped" or "removed". */
struct fg_screen_missing {
	const char *test, *cell, *how;
};

struct fg_screen_summary {
	enum fg_screen_verdict verdict;
	const char *line;
	struct fg_screen_job job;
	long tests;
	fg_text_list to_fix, also_red, passed;
	FG_LIST(struct fg_screen_problem) problems;
	FG_LIST(struct fg_screen_missing) missing;
};

struct fg_screen_reruns {
	long runs, passes;
};

struct fg_screen_test {
	enum fg_screen_result result;
	bool red;
	fg_text_list flags;
	const char *why;
	struct fg_screen_job job;
	const char *signature;
	bool has_aliases;
	fg_text_list aliases;
	const char *message, *detail, *issue;
	struct fg_screen_reruns reruns;

	/* Whose failure it is. Unless a run has `shown` that, a red test's call is only odds. */
	enum fg_call call;
	bool shown, has_chance_new;
	double chance_new;
	const char *last_good,
		*first_bad; /* of a break: the commits on each side of its beginning */
	double rate;	    /* this and the rest are of a flake */
	const char *ticket;
	fg_text_list owners;
};

/* Each describes a `screen` object. The last is for a test whose result is FG_SCREEN_PASSED. */
extern const struct fg_schema fg_screen_summary_schema, fg_screen_test_schema,
	fg_screen_pass_schema;

/* One way in which a screened test flaked. The signature is the short hash of the real one. */
struct fg_screened_signature {
	const char *signature;
	bool has_aliases;
	fg_text_list aliases;
	const char *message;
};

/* The `screened` object, in which fg-gate sums up all the screen records of one test. */
struct fg_screened {
	fg_time as_of; /* the latest time in the gate's input */
	const char *suite;
	fg_time last_flake, last_pass;
	FG_LIST(struct fg_screened_signature) signatures;
	long flakes;	 /* runs in which it flaked */
	bool relapsed;	 /* a green run lies between two flakes */
	long clean_runs; /* since the last flake */
	bool clean;	 /* those runs meet the rule for release */
};

extern const struct fg_schema fg_screened_schema;

#endif
