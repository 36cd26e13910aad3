/*
 * The body of fg-cause(1). It takes logs, archives of logs, manifests and records, and prints
 * records that have a `cause`, or rows for the tests that the logs name.
 *
 * log/ cuts a log down to an excerpt, rules/ names the cause from that, and similar/ finds earlier
 * failures like it.
 */
#ifndef FG_CAUSE_DIAGNOSE_H
#define FG_CAUSE_DIAGNOSE_H

#include "cause/jobs.h"
#include "cause/log/log.h"
#include "cause/rules/rules.h"
#include "cause/similar/similar.h"
#include "store/jsonl/finding_file.h"

/* The options of fg-cause, and then what it has counted. */
struct fg_diagnosis {
	struct fg_rules *rules;
	struct fg_similar *similar;    /* or NULL */
	struct fg_passing_log passing; /* from the user; a manifest may supply others */
	fg_time as_of;		       /* or FG_NO_TIME */
	struct fg_finding_file findings;
	bool observations;

	int status; /* to exit with */
	long logs, logs_naming_tests;
};

/* These read the files of --passing and of --manifest. */
void fg_diagnose_passing(struct fg_diagnosis *diagnosis, const char *path);
void fg_diagnose_manifest(struct fg_diagnosis *diagnosis, const char *path);

/* Reads any input, and tells by its content what it is. */
void fg_diagnose(struct fg_diagnosis *diagnosis, const char *path);

#endif
