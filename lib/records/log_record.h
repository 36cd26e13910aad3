/*
 * The keys of a failed job's `log` record that decide whether it gets an issue, and the summary
 * that fg-triage puts before such records. fg-gate and fg-act read them. flakeguard-records(5)
 * defines the keys, under LOG and TRIAGE.
 *
 * The structs own nothing. After reading, their strings and lists are in the reader's arena.
 */
#ifndef FG_RECORDS_LOG_RECORD_H
#define FG_RECORDS_LOG_RECORD_H

#include "records/schema.h"

/* What fg-cause found in the log. The name is text, because a project's rules can add causes. */
struct fg_log_cause {
	const char *name;
	double confidence;
	fg_text_list tests; /* the failing tests that the log names */
};

/* The job whose log it is. */
struct fg_log_job {
	const char *run, *url, *cell, *branch;
	fg_time time;
	bool has_passed_on_rerun, passed_on_rerun;
};

/* The `triaged` object, in which fg-gate sums up all the logs with one signature. */
struct fg_triaged {
	FG_LIST(struct fg_log_job) jobs; /* the latest few, newest first */
	long failures, runs, passed_on_rerun;
	fg_time first, last;

	/* The id of a test's ticket that covers these failures; see fg_ticket_id(). */
	long handed_to;
	const char *handed_to_id;
	bool handed_to_change;

	const char *job; /* a hash of the latest failure's workflow and cell */
	bool has_streak, has_recurred, has_silent;
	long streak;   /* runs in which that job has failed so since it last passed */
	bool recurred; /* that job had failed so before, and passed in between */
	bool silent;   /* the open issue meets the rule for closing */
};

struct fg_log_record {
	const char *path, *workflow, *event, *signature;
	struct fg_log_job job;
	bool fork;
	bool has_cause; /* false in a record that fg-gate adds for an issue with no log */
	struct fg_log_cause cause;
	bool has_triaged;
	struct fg_triaged triaged;
};

/* When one job passed on the mainline. An empty cell stands for the whole workflow. */
struct fg_triage_job {
	const char *workflow, *cell;
	fg_timestamp_list passes;
	fg_time unread; /* its latest failure whose log was not fetched */
};

/* The `triage` object of a summary. */
struct fg_triage {
	const char *branch;
	long runs, failed_jobs, logs;
	FG_LIST(struct fg_triage_job) jobs;
};

extern const struct fg_schema fg_log_record_schema, fg_triaged_schema, fg_triage_schema;

#endif
