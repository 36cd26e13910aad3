#include "records/change_record.h"

/* clang-format off */
static const struct fg_schema head_schema = FG_SCHEMA(
	struct fg_change_head,
	{ FG_KEY(struct fg_change_head, commit, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_change_head, branch, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_head, owner, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_head, repository, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_head, pull_request, TEXT, OPTIONAL) });

static const struct fg_schema job_schema = FG_SCHEMA(
	struct fg_change_job,
	{ FG_KEY(struct fg_change_job, name, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_job, cell, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_job, url, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_job, attempt, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_change_job, green, FLAG, REQUIRED) },
	{ FG_KEY(struct fg_change_job, red, FLAG, REQUIRED) },
	{ FG_KEY(struct fg_change_job, ignored, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_change_job, partial, FLAG, OPTIONAL) });

static const struct fg_schema run_schema = FG_SCHEMA(
	struct fg_change_run,
	{ FG_KEY(struct fg_change_run, run, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_change_run, name, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_run, url, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_run, attempt, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_change_run, conclusion, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_run, jobs, OBJECTS, ALWAYS), .schema = &job_schema });

const struct fg_schema fg_change_record_schema = FG_SCHEMA(
	struct fg_change_record,
	{ FG_KEY(struct fg_change_record, head, INLINE, ALWAYS), .schema = &head_schema },
	{ FG_KEY(struct fg_change_record, mainline, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_change_record, runs, OBJECTS, REQUIRED), .schema = &run_schema });
/* clang-format on */
