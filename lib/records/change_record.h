/*
 * The `change` record, which fg-fetch --run prints and fg-act --comment reads beside fg-judge's
 * calls: the newest run of each workflow on one commit, with its jobs. It is how the comment knows
 * of a red job that has no call. flakeguard-records(5) defines the keys.
 *
 * The structs own nothing. After reading, their strings and lists are in the reader's arena.
 */
#ifndef FG_RECORDS_CHANGE_RECORD_H
#define FG_RECORDS_CHANGE_RECORD_H

#include "records/schema.h"

/* The tip of the branch that a run was for. For a pull request, that is not the merge commit. */
struct fg_change_head {
	const char *commit, *branch;
	const char *owner, *repository; /* who has the branch, and the id of their repository */
	const char
		*pull_request; /* its number, from a CI service that knows neither; or "" or NULL */
};

/* One execution of a job. A job that was run again is listed once for each attempt. */
struct fg_change_job {
	const char *name, *cell, *url;
	long attempt;
	bool green, red; /* one that was cancelled is neither */
	bool ignored;	 /* the setting only-job says that it runs no tests */
	bool partial;	 /* it hung, or some report of it is cut short or unread */
};

struct fg_change_run {
	const char *run, *name, *url;
	long attempt;
	const char *conclusion;		    /* "" while it is running */
	FG_LIST(struct fg_change_job) jobs; /* those that have ended; none if it passed at once */
};

struct fg_change_record {
	struct fg_change_head head;
	const char *mainline; /* as in the setting `branch` */
	FG_LIST(struct fg_change_run) runs;
};

extern const struct fg_schema fg_change_record_schema;

#endif
