#include "explain/context.h"

#include "cause/rules/rules.h"
#include "cause/similar/similar.h"
#include "config/settings.h"
#include "io/files.h"
#include "store/layout.h"
#include "store/sweeps/lookup.h"

#include <stdlib.h>

static void find_group(struct fg_explain_context *context, const fg_record_list *tests)
{
	const char *group = context->record.test.group;

	for (size_t i = 0; *group && i < tests->count; i++) {
		const char *id = fg_json_text(tests->items[i], "test");

		if (fg_json_is(tests->items[i], "group", group) &&
		    !fg_equal(context->record.test.test, id))
			fg_strings_add(&context->group, id);
	}
}

static void read_ledger(struct fg_explain_context *context, const char *store)
{
	char *path = fg_format("%s/" FG_STORE_LEDGER, store);
	struct fg_ledger *ledger = &context->ledger;
	size_t kept = 0;

	fg_ledger_read(ledger, path);
	for (size_t i = 0; i < ledger->entries.count; i++)
		if (fg_equal(context->record.test.test, ledger->entries.items[i].test))
			ledger->entries.items[kept++] = ledger->entries.items[i];
	ledger->entries.count = kept;
	free(path);
}

/* A sweep looks for a cause only where it needs one, so the record may lack it. */
static void complete_cause(cJSON *record, const char *store)
{
	if (!fg_json_get(record, "cause")) {
		struct fg_rules *rules = fg_rules_load(NULL);

		fg_cause_set_for_test(rules, record);
		fg_rules_release(rules);
	}
	if (!fg_json_get(record, "cause.similar")) {
		struct fg_similar *similar = fg_similar_open(store);

		fg_similar_add(similar, record);
		fg_similar_close(similar);
	}
}

bool fg_explain_load(struct fg_explain_context *context, const char *store, const char *name)
{
	fg_record_list tests = { 0 };
	const cJSON *found = fg_sweep_find_test(store, name, &tests);

	*context = (struct fg_explain_context){ .store = store };
	if (found) {
		context->json = fg_allocated(cJSON_Duplicate(found, true));
		context->swept = fg_json_get(found, "verdict") || fg_json_get(found, "screen") ||
				 !fg_json_get(found, FG_FINDING_KEY);
		if (context->swept)
			complete_cause(context->json, store);
		fg_annotated_record_read(&context->record, context->json, &context->arena);
		find_group(context, &tests);
		read_ledger(context, store);
	}
	fg_record_list_release(&tests);
	return context->json != NULL;
}

void fg_explain_release(struct fg_explain_context *context)
{
	cJSON_Delete(context->json);
	fg_arena_release(&context->arena);
	fg_strings_release(&context->group);
	fg_ledger_release(&context->ledger);
}

const char *fg_explain_setting(const struct fg_explain_context *context, const char *key)
{
	const char *value = NULL;
	const struct fg_option options[] = {
		{ .name = key, .target = (void *)&value, .type = FG_OPTION_TEXT, .setting = true },
		{ 0 }
	};
	char *path = fg_format("%s/" FG_STORE_LATEST_SWEEP "/" FG_SWEEP_CONFIG, context->store);

	if (fg_exists(path))
		fg_settings_read(path, options);
	free(path);
	return value;
}
