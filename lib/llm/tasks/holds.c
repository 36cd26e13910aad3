#include "llm/tasks/holds.h"

#include "io/files.h"

#include <stdlib.h>

enum { LONGEST_HOLD_DAYS = 36500 };

cJSON *fg_llm_holds_read(const char *path)
{
	cJSON *holds = fg_json_object(), *record;
	const char *const paths[] = { path, NULL };
	struct fg_jsonl in;

	if (!path || !fg_exists(path))
		return holds;
	fg_jsonl_open(&in, paths);
	while ((record = fg_jsonl_next(&in))) {
		char *name = fg_llm_record_key(record);

		fg_json_set_time(holds, name, fg_json_time(record, "model.held_since"));
		free(name);
		cJSON_Delete(record);
	}
	return holds;
}

void fg_llm_holds_carry(const struct fg_llm_session *asking, const fg_record_list *records)
{
	for (size_t i = 0; asking->earlier->child && i < records->count; i++) {
		cJSON *record = records->items[i];
		char *name = fg_llm_record_key(record);
		const cJSON *since = cJSON_GetObjectItemCaseSensitive(asking->earlier, name);

		if (since && !fg_json_is(record, "action", "none"))
			fg_json_set_text(fg_llm_notes_of(asking, record), "held_since",
					 fg_json_string(since));
		free(name);
	}
}

/* While a quarantine excuses a test's failures, its issue is the only alarm. */
static bool may_be_held(const cJSON *record)
{
	return fg_json_is(record, "action", "quarantine") ||
	       (fg_json_is(record, "action", "issue") && !fg_json_flag(record, "quarantined"));
}

void fg_llm_hold(struct fg_llm_session *asking, const fg_llm_group *subject)
{
	fg_time now = fg_json_time(subject->items[0], "as_of"), since = now, until = FG_NO_TIME;

	for (size_t i = 0; i < subject->count; i++) {
		fg_time began = fg_json_time(subject->items[i], "model.held_since");

		if (!may_be_held(subject->items[i]) || !asking->hold_days)
			return;
		if (began != FG_NO_TIME)
			since = FG_MIN(since, began);
	}
	if (now != FG_NO_TIME)
		until = since + FG_MIN(asking->hold_days, LONGEST_HOLD_DAYS) * FG_DAY;
	bool holds = now == FG_NO_TIME || now < until;

	asking->held += holds;
	for (size_t i = 0; i < subject->count; i++) {
		cJSON *notes = fg_llm_notes_of(asking, subject->items[i]);

		fg_json_set_flag(notes, "hold", holds);
		fg_json_set_time(notes, "held_since", since);
		fg_json_set_time(notes, "held_until", until);
	}
}
