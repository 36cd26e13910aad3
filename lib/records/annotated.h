/*
 * A record with all that the optional stages have added to it: a cause from fg-cause, suspects from
 * fg-blame, a language model's notes from fg-ask, the experiments of fg-audit, and the outcome from
 * fg-act. Reports, tickets and fg-explain read this to display a test or a log. Members are named
 * after their JSON keys, which flakeguard-records(5) defines.
 *
 * Reading never fails: a key that is missing or wrong is empty. So nothing that decides or acts may
 * rely on it; that code uses records/record.h. The structs own nothing.
 */
#ifndef FG_RECORDS_ANNOTATED_H
#define FG_RECORDS_ANNOTATED_H

#include "records/finding.h"
#include "records/log_record.h"
#include "records/screen_record.h"
#include "records/test_record.h"

/* A ticket has a number, or on a tracker that does not number them, an id. */
struct fg_annotated_ticket {
	long number;
	const char *id;
};

/* An earlier failure that resembles this one. `test` is "" if it was a job's log. */
struct fg_annotated_similar {
	const char *test, *signature, *message, *ended;
	double score;
	struct fg_record_place place;
	struct fg_annotated_ticket ticket;
};

struct fg_annotated_log_line {
	long line;
	const char *text;
};

struct fg_annotated_cause {
	const char *name, *explanation, *mitigation;
	double confidence;
	FG_LIST(struct fg_annotated_similar) similar;
	fg_text_list tests;			       /* that a log names */
	FG_LIST(struct fg_annotated_log_line) excerpt; /* of a log */
};

struct fg_annotated_pull_request {
	long number;
	const char *url;
};

struct fg_annotated_commit {
	const char *commit, *subject, *author;
	struct fg_annotated_pull_request pull_request;
};

struct fg_annotated_file {
	const char *path, *why;
	double score;
};

/* The suspects of a regression, likeliest first. */
struct fg_annotated_blame {
	FG_LIST(struct fg_annotated_commit) commits;
	FG_LIST(struct fg_annotated_file) files;
	bool truncated;
	const char *note, *error;
};

/* One answer of the model. `choice` is the key `verdict`, `name` or `file`, as the task has it. */
struct fg_annotated_answer {
	const char *choice, *explanation;
};

struct fg_annotated_prose {
	const char *summary, *next_step;
};

struct fg_annotated_model {
	const char *provider, *model;
	bool hold;
	fg_time held_until;
	struct fg_annotated_answer opinion, cause, suspect;
	struct fg_annotated_prose prose;
};

struct fg_annotated_axis {
	const char *axis, *result, *why, *advice, *reproduce;
	struct fg_record_rate with, without;
};

struct fg_annotated_audit {
	FG_LIST(struct fg_annotated_axis) axes;
};

struct fg_annotated_record {
	const char *kind;
	struct fg_test_record test; /* of a log, only its `decision` and `as_of` */

	/* As they were written, so that a word from another release can still be shown. */
	const char *verdict_name, *reason_name;

	/* Records written by hand may lack these, and a zero would then be misleading. */
	bool has_counted, has_recent_red_runs;

	bool has_cause, has_blame, has_finding;
	struct fg_annotated_cause cause;
	struct fg_annotated_blame blame;
	struct fg_annotated_model model;
	struct fg_annotated_audit audit;
	struct fg_finding finding;
	const char *outcome, *url; /* what fg-act did, and the ticket's address */

	/* For a test from fg-screen. */
	bool has_screen, has_screened;
	struct fg_screen_test screen;
	struct fg_screened screened;

	/* For a log. */
	const char *message, *signature, *workflow, *ticket_url;
	struct fg_triaged triaged;

	const char *markdown; /* for a digest */
};

/* Copies the strings and lists into `arena`, so `json` may be deleted afterwards. */
void fg_annotated_record_read(struct fg_annotated_record *record, const cJSON *json,
			      struct fg_arena *arena);

#endif
