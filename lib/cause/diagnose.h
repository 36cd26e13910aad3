/* Takes logs, archives, manifests and records, and prints records with causes, or observations. */
#ifndef FG_CAUSE_DIAGNOSE_H
#define FG_CAUSE_DIAGNOSE_H

#include "cause/jobs.h"
#include "cause/log/log.h"
#include "cause/rules.h"
#include "cause/similar/similar.h"

struct fg_diagnosis {
	struct fg_rules *rules;
	struct fg_similar *similar; /* or NULL */
	struct fg_passing passing;  /* from the user; a manifest may supply others */
	fg_time as_of;		    /* or FG_NO_TIME */
	bool observations;

	int status;
	long logs, logs_naming_tests;
};

void fg_diagnose_passing(struct fg_diagnosis *diagnosis, const char *path);
void fg_diagnose_manifest(struct fg_diagnosis *diagnosis, const char *path);

/* Tells by its content what the input is. */
void fg_diagnose(struct fg_diagnosis *diagnosis, const char *path);

/* In log_record.c. `job` is NULL for a log that no manifest lists. */
cJSON *fg_log_record(const struct fg_diagnosis *diagnosis, const struct fg_log *log,
		     const char *path, const struct fg_listed_job *job, fg_time as_of);
void fg_print_failed_tests(const struct fg_log *log, const struct fg_job_values *job);

#endif
