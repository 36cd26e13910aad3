/*
 * The input of fg-gate, fg-ask and fg-act: records of every kind, each parsed once into the struct
 * for its kind. The JSON is kept beside the struct, so that keys and kinds that a program does not
 * know pass through to its output.
 */
#ifndef FG_RECORDS_RECORD_H
#define FG_RECORDS_RECORD_H

#include "records/log_record.h"
#include "records/screen_record.h"
#include "records/test_record.h"

enum fg_record_kind {
	FG_RECORD_OTHER,
	FG_RECORD_TEST,		  /* a test's history, from fg-stats */
	FG_RECORD_SCREEN_TEST,	  /* a test in one run, from fg-screen */
	FG_RECORD_SCREEN_SUMMARY, /* that run as a whole */
	FG_RECORD_LOG,		  /* a failed job's log, from fg-cause */
	FG_RECORD_TRIAGE,	  /* the summary that fg-triage puts before logs */
	FG_RECORD_SUMMARY,	  /* the history as a whole, from fg-stats */
	FG_RECORD_DIGEST,	  /* a week's changes, from fg-compare */
};

/* Each pointer is NULL unless the record is of the kind that its comment names. */
struct fg_record {
	cJSON *json;
	enum fg_record_kind kind;
	fg_time as_of;
	struct fg_decision *decision; /* either kind of test, and LOG */
	bool model_hold;	      /* a language model asked for a person to look first */

	struct fg_test_record *test;   /* either kind of test; a screened one has no evidence */
	struct fg_screen_test *screen; /* SCREEN_TEST */
	struct fg_screened *screened;  /* SCREEN_TEST, on one record of each test */
	struct fg_screen_summary *screen_summary; /* SCREEN_SUMMARY */
	struct fg_log_record *log;		  /* LOG */
	struct fg_triage *triage;		  /* TRIAGE */
	const char *mainline;			  /* SUMMARY: its `branch`, or "" */

	/*
	 * What is wrong with the `screen` object, or NULL. It comes from another machine and is
	 * then stored, so an error would stop every later sweep. Instead the record reads as a
	 * failing test, or as a run whose verdict is unknown.
	 */
	const char *warning;
};

/* Zero it to start. It owns the records and their JSON, and a record never moves. */
struct fg_record_set {
	FG_ARRAY(struct fg_record *) list;
	struct fg_arena arena;
};

/*
 * Takes `json`, and appends its record to the list. Returns NULL, or a message if the record lacks
 * a key that `stage` or an earlier one writes, or has a wrong one; it is appended even then.
 */
const char *fg_record_set_add(struct fg_record_set *set, cJSON *json, enum fg_record_stage stage);

/* Adds every record in the files. A bad one ends the program, naming the file, line and key. */
void fg_record_set_read(struct fg_record_set *set, const char *const *paths,
			enum fg_record_stage stage);

/* These set the key `screened` or `triaged`, in both the struct and the JSON. NULL removes it. */
void fg_record_put_screened(struct fg_record *record, struct fg_screened *screened);
void fg_record_put_triaged(struct fg_record *record, const struct fg_triaged *triaged);

/* Prints each record's JSON on standard output. */
void fg_record_set_print(const struct fg_record_set *set);
void fg_record_set_release(struct fg_record_set *set);

#endif
