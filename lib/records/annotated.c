#include "records/annotated.h"

/* clang-format off */
static const struct fg_schema ticket_schema = FG_SCHEMA(
	struct fg_annotated_ticket,
	{ FG_KEY(struct fg_annotated_ticket, number, COUNT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_ticket, id, TEXT, OPTIONAL) });

static const struct fg_schema similar_schema = FG_SCHEMA(
	struct fg_annotated_similar,
	{ FG_KEY(struct fg_annotated_similar, test, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_similar, signature, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_similar, message, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_similar, ended, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_similar, score, REAL, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_similar, place, INLINE, ALWAYS),
	  .schema = &fg_record_place_schema },
	{ FG_KEY(struct fg_annotated_similar, ticket, OBJECT, ALWAYS), .schema = &ticket_schema });

static const struct fg_schema log_line_schema = FG_SCHEMA(
	struct fg_annotated_log_line,
	{ FG_KEY(struct fg_annotated_log_line, line, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_log_line, text, TEXT, ALWAYS) });

static const struct fg_schema cause_schema = FG_SCHEMA(
	struct fg_annotated_cause,
	{ FG_KEY(struct fg_annotated_cause, name, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_cause, confidence, REAL, ALWAYS) },
	{ FG_KEY(struct fg_annotated_cause, explanation, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_cause, mitigation, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_cause, tests, TEXTS, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_cause, excerpt, OBJECTS, OPTIONAL),
	  .schema = &log_line_schema },
	{ FG_KEY(struct fg_annotated_cause, similar, OBJECTS, OPTIONAL),
	  .schema = &similar_schema });

static const struct fg_schema pull_request_schema = FG_SCHEMA(
	struct fg_annotated_pull_request,
	{ FG_KEY(struct fg_annotated_pull_request, number, COUNT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_pull_request, url, TEXT, OPTIONAL) });

static const struct fg_schema commit_schema = FG_SCHEMA(
	struct fg_annotated_commit,
	{ FG_KEY(struct fg_annotated_commit, commit, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_commit, subject, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_commit, author, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_commit, pull_request, OBJECT, ALWAYS),
	  .schema = &pull_request_schema });

static const struct fg_schema file_schema = FG_SCHEMA(
	struct fg_annotated_file,
	{ FG_KEY(struct fg_annotated_file, path, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_file, score, REAL, ALWAYS) },
	{ FG_KEY(struct fg_annotated_file, why, TEXT, OPTIONAL) });

static const struct fg_schema blame_schema = FG_SCHEMA(
	struct fg_annotated_blame,
	{ FG_KEY(struct fg_annotated_blame, commits, OBJECTS, OPTIONAL), .schema = &commit_schema },
	{ FG_KEY(struct fg_annotated_blame, files, OBJECTS, OPTIONAL), .schema = &file_schema },
	{ FG_KEY(struct fg_annotated_blame, truncated, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_blame, note, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_blame, error, TEXT, OPTIONAL) });

#define ANSWER_SCHEMA(choice_key) FG_SCHEMA( \
	struct fg_annotated_answer, \
	{ FG_KEY_AS(choice_key, struct fg_annotated_answer, choice, TEXT, ALWAYS) }, \
	{ FG_KEY(struct fg_annotated_answer, explanation, TEXT, ALWAYS) })

static const struct fg_schema opinion_schema = ANSWER_SCHEMA("verdict");
static const struct fg_schema model_cause_schema = ANSWER_SCHEMA("name");
static const struct fg_schema suspect_schema = ANSWER_SCHEMA("file");

static const struct fg_schema prose_schema = FG_SCHEMA(
	struct fg_annotated_prose,
	{ FG_KEY(struct fg_annotated_prose, summary, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_prose, next_step, TEXT, ALWAYS) });

static const struct fg_schema model_schema = FG_SCHEMA(
	struct fg_annotated_model,
	{ FG_KEY(struct fg_annotated_model, provider, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_model, model, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_model, hold, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_model, held_until, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_model, opinion, OBJECT, ALWAYS), .schema = &opinion_schema },
	{ FG_KEY(struct fg_annotated_model, cause, OBJECT, ALWAYS), .schema = &model_cause_schema },
	{ FG_KEY(struct fg_annotated_model, suspect, OBJECT, ALWAYS), .schema = &suspect_schema },
	{ FG_KEY(struct fg_annotated_model, prose, OBJECT, ALWAYS), .schema = &prose_schema });

static const struct fg_schema axis_schema = FG_SCHEMA(
	struct fg_annotated_axis,
	{ FG_KEY(struct fg_annotated_axis, axis, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_axis, result, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_axis, with, OBJECT, ALWAYS),
	  .schema = &fg_record_rate_schema },
	{ FG_KEY(struct fg_annotated_axis, without, OBJECT, ALWAYS),
	  .schema = &fg_record_rate_schema },
	{ FG_KEY(struct fg_annotated_axis, reproduce, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_axis, advice, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_annotated_axis, why, TEXT, OPTIONAL) });

static const struct fg_schema audit_schema = FG_SCHEMA(
	struct fg_annotated_audit,
	{ FG_KEY(struct fg_annotated_audit, axes, OBJECTS, ALWAYS), .schema = &axis_schema });

static const struct fg_schema record_schema = FG_SCHEMA(
	struct fg_annotated_record,
	{ FG_KEY(struct fg_annotated_record, kind, TEXT, ALWAYS) },
	{ FG_KEY_AS("verdict", struct fg_annotated_record, verdict_name, TEXT, OPTIONAL) },
	{ FG_KEY_AS("reason", struct fg_annotated_record, reason_name, TEXT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_annotated_record, cause, OBJECT), .schema = &cause_schema },
	{ FG_KEY_HAS(struct fg_annotated_record, blame, OBJECT), .schema = &blame_schema },
	{ FG_KEY(struct fg_annotated_record, model, OBJECT, ALWAYS), .schema = &model_schema },
	{ FG_KEY(struct fg_annotated_record, audit, OBJECT, ALWAYS), .schema = &audit_schema },
	{ FG_KEY(struct fg_annotated_record, outcome, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_record, url, TEXT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_annotated_record, screen, OBJECT),
	  .schema = &fg_screen_test_schema },
	{ FG_KEY_HAS(struct fg_annotated_record, screened, OBJECT), .schema = &fg_screened_schema },
	{ FG_KEY(struct fg_annotated_record, message, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_record, ticket_url, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_record, signature, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_record, workflow, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_annotated_record, triaged, OBJECT, ALWAYS),
	  .schema = &fg_triaged_schema },
	{ FG_KEY(struct fg_annotated_record, markdown, TEXT, OPTIONAL) });
/* clang-format on */

void fg_annotated_record_read(struct fg_annotated_record *record, const cJSON *json,
			      struct fg_arena *arena)
{
	fg_schema_read(&record_schema, json, record, arena);
	fg_test_record_read(&record->test, json, FG_AFTER_STATS, arena);
	record->has_finding = fg_finding_of_record(json, &record->finding, arena);
	record->has_counted = fg_json_get(json, "counted") != NULL;
	record->has_recent_red_runs = fg_json_get(json, "red_runs.recent") != NULL;
	/* Callers add these up, and the sums must not overflow. */
	record->test.more_tests = FG_MIN(record->test.more_tests, INT32_MAX);
}
