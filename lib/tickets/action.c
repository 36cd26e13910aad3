#include "tickets/action.h"

#include "base/text.h"

enum fg_action fg_record_action(const cJSON *record)
{
	enum fg_action action = FG_DO_NOTHING;

	while (action < FG_ACTIONS && !fg_json_is(record, "action", fg_action_names[action]))
		action++;
	return action;
}

static void check_test(const struct fg_jsonl *in, const cJSON *record)
{
	if (!*fg_json_text(record, "test"))
		fg_lines_die(&in->lines,
			     "this record names no 'test'; it should come from fg-stats");
	if (fg_json_get(record, "action") && fg_record_action(record) == FG_ACTIONS)
		fg_lines_die(&in->lines,
			     "unknown action '%s': expected none, review, issue, "
			     "quarantine, release or close",
			     fg_json_text(record, "action"));
	if (fg_json_get(record, "as_of") && fg_json_time(record, "as_of") == FG_NO_TIME)
		fg_lines_die(&in->lines,
			     "bad 'as_of': expected a time such as 2026-06-01T08:00:00Z");
}

void fg_read_decidable(const char *const *paths, const char *key, const char *stage,
		       fg_record_list *records)
{
	struct fg_jsonl in;
	cJSON *record;

	fg_jsonl_open(&in, paths);
	while ((record = fg_jsonl_next(&in))) {
		FG_PUSH(*records, record);
		fg_jsonl_require(&in, record, "kind", stage);
		if (!fg_json_is(record, "kind", "test"))
			continue;
		check_test(&in, record);
		if (!fg_record_is_screened(record) || !fg_equal(key, "verdict"))
			fg_jsonl_require(&in, record, key, stage);
		fg_json_fold(record);
	}
}
