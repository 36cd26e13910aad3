#include "llm/tasks/groups.h"

#include "base/map.h"
#include "base/text.h"
#include "io/jsonl.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_UNEXPLAINED = 5 };

enum priority { ISSUES, QUARANTINES, OTHERS, NEVER };

char *fg_llm_record_key(const struct fg_record *record)
{
	const struct fg_decision *decision = record->decision;
	const char *key = record->log ? "signature" : "test";
	const cJSON *json = record->json;

	return fg_format("%s %s %s",
			 fg_action_names[decision->wanted ? decision->wanted : decision->action],
			 record->screen ? "screened" : key,
			 fg_json_text(json, *fg_json_text(json, key) ? key : "path"));
}

static void add_to_group(fg_llm_groups *groups, struct fg_map *keys, const struct fg_record *record)
{
	const char *group = fg_json_text(record->json, "group");
	char *key =
		*group ? fg_format("%s group %s", fg_action_names[record->decision->action], group)
		       : fg_llm_record_key(record);
	uint32_t number = fg_map_adds(keys, key);

	if (number >= groups->count)
		FG_PUSH(*groups, (fg_llm_group){ 0 });
	FG_PUSH(groups->items[number], record);
	free(key);
}

/* The gate also says `issue` to bring one that is open up to date. */
static bool only_updates(enum fg_reason reason)
{
	return reason == FG_REASON_SCREENED_NEWS || reason == FG_REASON_SCREENED_AGAIN ||
	       reason == FG_REASON_LOG_AGAIN;
}

static enum priority priority_of(const struct fg_record *record)
{
	if (!record->decision)
		return NEVER;
	if (record->decision->action == FG_ACTION_ISSUE && !only_updates(record->decision->reason))
		return ISSUES;
	return record->decision->action == FG_ACTION_QUARANTINE ? QUARANTINES : OTHERS;
}

fg_llm_groups fg_llm_groups_find(const struct fg_record_set *records, bool all)
{
	fg_llm_groups groups = { 0 };
	struct fg_map keys = { 0 };

	for (enum priority priority = ISSUES; priority <= (all ? OTHERS : QUARANTINES); priority++)
		for (size_t i = 0; i < records->list.count; i++)
			if (priority_of(records->list.items[i]) == priority)
				add_to_group(&groups, &keys, records->list.items[i]);
	fg_map_release(&keys);
	return groups;
}

static int latest_first(const void *left, const void *right)
{
	const cJSON *a = (*(const struct fg_record *const *)left)->json;
	const cJSON *b = (*(const struct fg_record *const *)right)->json;
	int order = FG_COMPARE(fg_json_time(b, "time"), fg_json_time(a, "time"));

	return order ? order : strcmp(fg_json_text(a, "path"), fg_json_text(b, "path"));
}

fg_llm_groups fg_llm_groups_unexplained(const struct fg_record_set *records)
{
	fg_llm_groups groups = { 0 };
	fg_llm_group logs = { 0 };
	struct fg_map keys = { 0 };

	for (size_t i = 0; i < records->list.count; i++)
		if (records->list.items[i]->decision &&
		    records->list.items[i]->decision->reason == FG_REASON_UNKNOWN_CAUSE)
			FG_PUSH(logs, records->list.items[i]);
	FG_SORT(logs, latest_first);
	for (size_t i = 0; i < logs.count; i++)
		add_to_group(&groups, &keys, logs.items[i]);
	while (groups.count > MOST_UNEXPLAINED)
		free(groups.items[--groups.count].items);
	fg_map_release(&keys);
	free(logs.items);
	return groups;
}

void fg_llm_groups_release(fg_llm_groups *groups)
{
	for (size_t i = 0; i < groups->count; i++)
		free(groups->items[i].items);
	free(groups->items);
}
