#include "records/failure_record.h"

const char *const fg_call_names[] = { "new", "flake", "broken", "outage", NULL };

/* clang-format off */
static const struct fg_schema like_schema = FG_SCHEMA(
	struct fg_like_failure,
	{ FG_KEY(struct fg_like_failure, place, INLINE, ALWAYS), .schema = &fg_record_place_schema },
	{ FG_KEY(struct fg_like_failure, test, TEXT, OPTIONAL) });

const struct fg_schema fg_failure_record_schema = FG_SCHEMA(
	struct fg_failure_record,
	{ FG_KEY(struct fg_failure_record, run, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_failure_record, attempt, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_failure_record, cell, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_failure_record, test, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_failure_record, signature, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_failure_record, call, ENUM, REQUIRED), .names = fg_call_names },
	{ FG_KEY(struct fg_failure_record, chance_new, SHARE, REQUIRED) },
	{ FG_KEY(struct fg_failure_record, why, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_failure_record, seen, OBJECTS, ALWAYS), .schema = &like_schema },
	{ FG_KEY(struct fg_failure_record, message, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_failure_record, file, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_failure_record, url, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_failure_record, passed_later, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_failure_record, rate, SHARE, OPTIONAL) },
	{ FG_KEY(struct fg_failure_record, cause, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_failure_record, evidence, REALS, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_failure_record, first_bad, OBJECT), .schema = &fg_record_place_schema },
	{ FG_KEY_HAS(struct fg_failure_record, last_good, OBJECT), .schema = &fg_record_place_schema });

const struct fg_schema fg_run_summary_schema = FG_SCHEMA(
	struct fg_run_summary,
	{ FG_KEY(struct fg_run_summary, place, INLINE, ALWAYS), .schema = &fg_record_place_schema },
	{ FG_KEY(struct fg_run_summary, branch, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_run_summary, mainline, FLAG, ALWAYS) },
	{ FG_KEY(struct fg_run_summary, earlier_runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_run_summary, jobs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_run_summary, red_jobs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_run_summary, new, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_run_summary, flake, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_run_summary, broken, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_run_summary, outage, COUNT, REQUIRED) });
/* clang-format on */

long *fg_run_summary_count(struct fg_run_summary *summary, enum fg_call call)
{
	long *counts[FG_CALLS] = { [FG_CALL_NEW] = &summary->new,
				   [FG_CALL_FLAKE] = &summary->flake,
				   [FG_CALL_BROKEN] = &summary->broken,
				   [FG_CALL_OUTAGE] = &summary->outage };

	return counts[call];
}
