#include "llm/tasks/holds.h"

#include "io/files.h"
#include "io/jsonl.h"

#include <stdlib.h>

enum { LONGEST_HOLD_DAYS = 36500 };

/* An object with the start of each hold under its record's key, which the caller deletes. */
static cJSON *read_holds(const char *path)
{
	const char *const paths[] = { path, NULL };
	cJSON *holds = fg_json_object();
	struct fg_record_set earlier = { 0 };
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *json; (json = fg_jsonl_next(&in)); fg_record_set_release(&earlier)) {
		/* Another release may have written it, so a key that we cannot read is no error. */
		fg_record_set_add(&earlier, json, FG_AFTER_GATE);
		if (!earlier.list.items[0]->decision)
			continue;
		char *key = fg_llm_record_key(earlier.list.items[0]);

		fg_json_set_time(holds, key, fg_json_time(json, "model.held_since"));
		free(key);
	}
	return holds;
}

void fg_llm_holds_carry(const struct fg_llm_session *session, const char *path,
			const struct fg_record_set *records)
{
	if (!path || !fg_exists(path))
		return;
	cJSON *holds = read_holds(path);

	for (size_t i = 0; holds->child && i < records->list.count; i++) {
		const struct fg_record *record = records->list.items[i];

		if (!record->decision || record->decision->action == FG_ACTION_NONE)
			continue;
		char *key = fg_llm_record_key(record);
		const cJSON *since = cJSON_GetObjectItemCaseSensitive(holds, key);

		if (since)
			fg_json_set_text(fg_llm_notes_of(session, record->json), "held_since",
					 fg_json_string(since));
		free(key);
	}
	cJSON_Delete(holds);
}

/* While a quarantine excuses a test's failures, its issue is the only alarm. */
static bool may_be_held(const struct fg_decision *decision)
{
	return decision->action == FG_ACTION_QUARANTINE ||
	       (decision->action == FG_ACTION_ISSUE && !decision->quarantined);
}

void fg_llm_hold(struct fg_llm_session *session, const fg_llm_group *group, long days)
{
	fg_time now = fg_json_time(group->items[0]->json, "as_of"), since = now, until = FG_NO_TIME;

	for (size_t i = 0; i < group->count; i++) {
		fg_time began = fg_json_time(group->items[i]->json, "model.held_since");

		if (!may_be_held(group->items[i]->decision) || !days)
			return;
		if (began != FG_NO_TIME)
			since = FG_MIN(since, began);
	}
	if (now != FG_NO_TIME)
		until = since + FG_MIN(days, LONGEST_HOLD_DAYS) * FG_DAY;
	bool holds = now == FG_NO_TIME || now < until;

	session->held += holds;
	for (size_t i = 0; i < group->count; i++) {
		cJSON *notes = fg_llm_notes_of(session, group->items[i]->json);

		fg_json_set_flag(notes, "hold", holds);
		fg_json_set_time(notes, "held_since", since);
		fg_json_set_time(notes, "held_until", until);
	}
}
