/*
 * The records of fg-judge: a `failure` for each test that failed in each job of a run, and then a
 * `summary` of that run. flakeguard-records(5) defines the keys.
 *
 * The structs own nothing. After reading, their strings and lists are in the reader's arena.
 */
#ifndef FG_RECORDS_FAILURE_RECORD_H
#define FG_RECORDS_FAILURE_RECORD_H

#include "records/test_record.h"

enum fg_call { FG_CALL_NEW, FG_CALL_FLAKE, FG_CALL_BROKEN, FG_CALL_OUTAGE, FG_CALLS };

/* The names used in records. The list ends with NULL. */
extern const char *const fg_call_names[FG_CALLS + 1];

/* An earlier failure that a call rests on. */
struct fg_like_failure {
	struct fg_record_place place;
	const char *test; /* "" if it is the same test */
};

struct fg_failure_record {
	const char *run, *cell, *url;
	long attempt;
	const char *test; /* "" for a job that left only a log */
	const char *file, *signature, *message;
	enum fg_call call;
	double chance_new;
	const char *why;
	FG_LIST(struct fg_like_failure) seen; /* newest first */

	bool passed_later; /* on a retry or in a later attempt, and so on the same code */
	double rate;	   /* for a flake: the share of the test's executions that fail */
	const char *cause; /* for an outage or a log: a name from flakeguard-causes(5) */

	/* For `broken`: the mainline's runs on each side of the break's beginning. */
	bool has_first_bad, has_last_good;
	struct fg_record_place first_bad, last_good;

	fg_real_list evidence; /* the terms of judge/odds.h, if they were asked for */
};

struct fg_run_summary {
	struct fg_record_place place;
	const char *branch;
	bool mainline;	   /* it tested the mainline itself */
	long earlier_runs; /* that the calls could learn from */
	long jobs, red_jobs;

	/* Tests, and jobs with only a log. One with several calls counts under the first of these.
	 */
	long new, broken, outage, flake;
};

/* The member that counts the tests with that call. */
long *fg_run_summary_count(struct fg_run_summary *summary, enum fg_call call);

extern const struct fg_schema fg_failure_record_schema, fg_run_summary_schema;

#endif
