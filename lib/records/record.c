#include "records/record.h"

#include "base/text.h"
#include "io/jsonl.h"
#include "records/untyped.h"

#include <stdlib.h>

/* The keys that a record of any kind may have. */
struct common {
	const char *kind;
	fg_time as_of;
	bool has_model;
	struct model {
		bool hold;
	} model;
};

/* clang-format off */
static const struct fg_schema model_schema = FG_SCHEMA(
	struct model,
	{ FG_KEY(struct model, hold, FLAG, OPTIONAL) });

static const struct fg_schema common_schema = FG_SCHEMA(
	struct common,
	{ FG_KEY(struct common, kind, TEXT, REQUIRED) },
	{ FG_KEY(struct common, as_of, TIME, OPTIONAL) },
	{ FG_KEY_HAS(struct common, model, OBJECT), .schema = &model_schema });
/* clang-format on */

#define NEW(arena, pointer) ((pointer) = fg_arena_alloc(arena, 1, sizeof(*(pointer))))

static const char *first_of(const char *error, const char *later_error)
{
	return error ? error : later_error;
}

static const char *read_screen_test(struct fg_record *record, enum fg_record_stage stage,
				    struct fg_arena *arena)
{
	struct fg_screen_test *screen = NEW(arena, record->screen);
	const cJSON *json = record->json;

	/* It has no evidence, so the only error that matters here is a missing id. */
	fg_test_record_read(record->test, json, FG_AFTER_STATS, arena);
	if (!*record->test->test)
		return "this record names no 'test'; it should come from fg-screen";
	record->warning = fg_schema_read_at(&fg_screen_test_schema, json, "screen", screen, arena);
	if (screen->result == FG_SCREEN_PASSED)
		record->warning =
			fg_schema_read_at(&fg_screen_pass_schema, json, "screen", screen, arena);
	if (record->warning)
		screen->result = FG_SCREEN_FAILING;
	const char *error = fg_decision_read(record->decision, json, stage == FG_AFTER_GATE, arena);

	if (error || !fg_json_get(json, "screened"))
		return error;
	return fg_schema_read_at(&fg_screened_schema, json, "screened",
				 NEW(arena, record->screened), arena);
}

static const char *read_test(struct fg_record *record, enum fg_record_stage stage,
			     struct fg_arena *arena)
{
	record->decision = &NEW(arena, record->test)->decision;
	if (fg_record_is_screened(record->json)) {
		record->kind = FG_RECORD_SCREEN_TEST;
		return read_screen_test(record, stage, arena);
	}
	record->kind = FG_RECORD_TEST;
	const char *error = fg_test_record_read(record->test, record->json, stage, arena);

	/* fg-act needs evidence only for a quarantine line, so people may write other decisions. */
	if (stage == FG_AFTER_GATE && *record->test->test &&
	    record->decision->action != FG_ACTION_QUARANTINE)
		return fg_decision_read(record->decision, record->json, true, arena);
	return error;
}

/* A log may reach fg-act without a decision, and then nothing is done about it. */
static const char *read_log(struct fg_record *record, struct fg_arena *arena)
{
	const char *error =
		fg_schema_read(&fg_log_record_schema, record->json, NEW(arena, record->log), arena);

	record->kind = FG_RECORD_LOG;
	return first_of(error,
			fg_decision_read(NEW(arena, record->decision), record->json, false, arena));
}

static const char *read_summary(struct fg_record *record, struct fg_arena *arena)
{
	if (fg_record_is_screened(record->json)) {
		record->kind = FG_RECORD_SCREEN_SUMMARY;
		record->warning =
			fg_schema_read_at(&fg_screen_summary_schema, record->json, "screen",
					  NEW(arena, record->screen_summary), arena);
		if (record->warning)
			record->screen_summary->verdict = FG_SCREEN_UNKNOWN;
		return NULL;
	}
	record->kind = FG_RECORD_SUMMARY;
	if (!fg_json_get(record->json, "triage")) {
		record->mainline = fg_json_text(record->json, "branch");
		return NULL;
	}
	record->kind = FG_RECORD_TRIAGE;
	return fg_schema_read_at(&fg_triage_schema, record->json, "triage",
				 NEW(arena, record->triage), arena);
}

const char *fg_record_set_add(struct fg_record_set *set, cJSON *json, enum fg_record_stage stage)
{
	struct fg_arena *arena = &set->arena;
	struct fg_record *record = fg_arena_alloc(arena, 1, sizeof(*record));
	struct common common;
	const char *error = fg_schema_read(&common_schema, json, &common, arena);

	*record = (struct fg_record){ .json = json,
				      .as_of = common.as_of,
				      .model_hold = common.model.hold };
	FG_PUSH(set->list, record);
	if (fg_equal(common.kind, "test"))
		return first_of(error, read_test(record, stage, arena));
	if (fg_equal(common.kind, "log"))
		return first_of(error, read_log(record, arena));
	if (fg_equal(common.kind, "summary")) {
		const char *summary_error = read_summary(record, arena);

		return record->triage ? first_of(error, summary_error) : NULL;
	}
	if (fg_equal(common.kind, "digest"))
		record->kind = FG_RECORD_DIGEST;
	/* Other kinds only pass through, so they may use these keys in their own ways. */
	return fg_json_get(json, "kind") ? NULL : error;
}

void fg_record_set_read(struct fg_record_set *set, const char *const *paths,
			enum fg_record_stage stage)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *json; (json = fg_jsonl_next(&in));) {
		const char *error = fg_record_set_add(set, json, stage);
		const char *warning = set->list.items[set->list.count - 1]->warning;

		if (error)
			fg_lines_die(&in.lines, "%s", error);
		if (warning)
			fg_warn("%s:%ld: %s; it counts as neither a flake nor a pass",
				in.lines.name, in.lines.number, warning);
	}
}

void fg_record_put_screened(struct fg_record *record, struct fg_screened *screened)
{
	record->screened = screened;
	if (screened)
		fg_schema_write(&fg_screened_schema, screened,
				fg_json_set_object(record->json, "screened"));
	else
		cJSON_DeleteItemFromObjectCaseSensitive(record->json, "screened");
}

void fg_record_put_triaged(struct fg_record *record, const struct fg_triaged *triaged)
{
	record->log->has_triaged = triaged;
	if (triaged) {
		record->log->triaged = *triaged;
		fg_schema_write(&fg_triaged_schema, triaged,
				fg_json_set_object(record->json, "triaged"));
	} else {
		fg_schema_clear(&fg_triaged_schema, &record->log->triaged);
		cJSON_DeleteItemFromObjectCaseSensitive(record->json, "triaged");
	}
}

void fg_record_set_print(const struct fg_record_set *set)
{
	for (size_t i = 0; i < set->list.count; i++)
		fg_jsonl_print(set->list.items[i]->json);
}

void fg_record_set_release(struct fg_record_set *set)
{
	for (size_t i = 0; i < set->list.count; i++)
		cJSON_Delete(set->list.items[i]->json);
	free(set->list.items);
	fg_arena_release(&set->arena);
	*set = (struct fg_record_set){ 0 };
}
