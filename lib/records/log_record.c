#include "records/log_record.h"

/* clang-format off */
static const struct fg_schema cause_schema = FG_SCHEMA(
	struct fg_log_cause,
	{ FG_KEY(struct fg_log_cause, name, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_log_cause, confidence, SHARE, REQUIRED) },
	{ FG_KEY(struct fg_log_cause, tests, TEXTS, REQUIRED) });

static const struct fg_schema job_schema = FG_SCHEMA(
	struct fg_log_job,
	{ FG_KEY(struct fg_log_job, run, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_log_job, url, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_log_job, cell, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_log_job, branch, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_log_job, time, TIME, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_log_job, passed_on_rerun, FLAG) });

const struct fg_schema fg_triaged_schema = FG_SCHEMA(
	struct fg_triaged,
	{ FG_KEY(struct fg_triaged, jobs, OBJECTS, ALWAYS), .schema = &job_schema },
	{ FG_KEY(struct fg_triaged, first, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_triaged, failures, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_triaged, runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_triaged, passed_on_rerun, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_triaged, handed_to, COUNT, OPTIONAL) },
	{ FG_KEY(struct fg_triaged, handed_to_id, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_triaged, handed_to_change, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_triaged, last, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_triaged, job, TEXT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_triaged, streak, COUNT) },
	{ FG_KEY_HAS(struct fg_triaged, recurred, FLAG) },
	{ FG_KEY_HAS(struct fg_triaged, silent, FLAG) });

const struct fg_schema fg_log_record_schema = FG_SCHEMA(
	struct fg_log_record,
	{ FG_KEY(struct fg_log_record, path, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_log_record, workflow, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_log_record, event, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_log_record, job, INLINE, ALWAYS), .schema = &job_schema },
	{ FG_KEY(struct fg_log_record, fork, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_log_record, signature, TEXT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_log_record, cause, OBJECT), .schema = &cause_schema },
	{ FG_KEY_HAS(struct fg_log_record, triaged, OBJECT), .schema = &fg_triaged_schema });

static const struct fg_schema triage_job_schema = FG_SCHEMA(
	struct fg_triage_job,
	{ FG_KEY(struct fg_triage_job, workflow, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_triage_job, cell, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_triage_job, passes, TIMES, REQUIRED) },
	{ FG_KEY(struct fg_triage_job, unread, TIME, OPTIONAL) });

const struct fg_schema fg_triage_schema = FG_SCHEMA(
	struct fg_triage,
	{ FG_KEY(struct fg_triage, branch, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_triage, runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_triage, failed_jobs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_triage, logs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_triage, jobs, OBJECTS, REQUIRED), .schema = &triage_job_schema });
/* clang-format on */
