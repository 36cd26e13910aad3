#include "llm/tasks/groups.h"

#include "base/map.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_UNEXPLAINED = 5 };

enum turn { ISSUES, QUARANTINES, OTHERS, NEVER };

char *fg_llm_record_key(const cJSON *record)
{
	const char *action =
		fg_json_text(record, fg_json_get(record, "wanted") ? "wanted" : "action");
	const char *key = fg_json_is(record, "kind", "log") ? "signature" : "test";

	return fg_format("%s %s %s", action, fg_record_is_screened(record) ? "screened" : key,
			 fg_json_text(record, *fg_json_text(record, key) ? key : "path"));
}

static void join_subject(fg_llm_groups *subjects, struct fg_map *names, cJSON *record)
{
	const char *group = fg_json_text(record, "group");
	char *name = *group ? fg_format("%s group %s", fg_json_text(record, "action"), group)
			    : fg_llm_record_key(record);
	uint32_t number = fg_map_adds(names, name);

	if (number >= subjects->count)
		FG_PUSH(*subjects, (fg_llm_group){ 0 });
	FG_PUSH(subjects->items[number], record);
	free(name);
}

/* The gate also says `issue` to bring one that is open up to date. */
static bool only_updates(const cJSON *record)
{
	return fg_json_is(record, "reason", "screened-news") ||
	       fg_json_is(record, "reason", "screened-again") ||
	       fg_json_is(record, "reason", "log-again");
}

static enum turn turn_of(const cJSON *record)
{
	if (!fg_json_is(record, "kind", "test") && !fg_json_is(record, "kind", "log"))
		return NEVER;
	if (fg_json_is(record, "action", "issue") && !only_updates(record))
		return ISSUES;
	return fg_json_is(record, "action", "quarantine") ? QUARANTINES : OTHERS;
}

fg_llm_groups fg_llm_groups_find(const fg_record_list *records, bool all)
{
	fg_llm_groups subjects = { 0 };
	struct fg_map names = { 0 };

	for (enum turn turn = ISSUES; turn <= (all ? OTHERS : QUARANTINES); turn++)
		for (size_t i = 0; i < records->count; i++)
			if (turn_of(records->items[i]) == turn)
				join_subject(&subjects, &names, records->items[i]);
	fg_map_release(&names);
	return subjects;
}

static int latest_first(const void *left, const void *right)
{
	const cJSON *a = *(cJSON *const *)left, *b = *(cJSON *const *)right;
	int order = FG_COMPARE(fg_json_time(b, "time"), fg_json_time(a, "time"));

	return order ? order : strcmp(fg_json_text(a, "path"), fg_json_text(b, "path"));
}

fg_llm_groups fg_llm_groups_unexplained(const fg_record_list *records)
{
	fg_llm_groups subjects = { 0 };
	fg_llm_group logs = { 0 };
	struct fg_map names = { 0 };

	for (size_t i = 0; i < records->count; i++)
		if (fg_json_is(records->items[i], "reason", "unknown-cause"))
			FG_PUSH(logs, records->items[i]);
	FG_SORT(logs, latest_first);
	for (size_t i = 0; i < logs.count; i++)
		join_subject(&subjects, &names, logs.items[i]);
	while (subjects.count > MOST_UNEXPLAINED)
		free(subjects.items[--subjects.count].items);
	fg_map_release(&names);
	free(logs.items);
	return subjects;
}

void fg_llm_groups_release(fg_llm_groups *subjects)
{
	for (size_t i = 0; i < subjects->count; i++)
		free(subjects->items[i].items);
	free(subjects->items);
}
