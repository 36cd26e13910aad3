#include "run/selection.h"

#include "secrets/redact.h"

#include <stdio.h>

bool fg_selection_is_test(const cJSON *record)
{
	return fg_json_is(record, "kind", "test");
}

static bool is_among(const fg_strings *tests, const char *test)
{
	for (size_t i = 0; i < tests->count; i++)
		if (fg_same_test(tests->items[i], test))
			return true;
	return false;
}

static void read_records(fg_record_list *list, const struct fg_args *args, const fg_strings *only)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, fg_input_paths(args));
	for (cJSON *record; (record = fg_jsonl_next(&in)) != NULL;) {
		if (fg_selection_is_test(record) && !*fg_json_text(record, "test"))
			fg_lines_die(&in.lines, "a test's record needs its id in 'test'");
		if (!only->count ||
		    (fg_selection_is_test(record) && is_among(only, fg_json_text(record, "test"))))
			FG_PUSH(*list, record);
		else
			cJSON_Delete(record);
	}
}

static bool has_record_of(const fg_record_list *list, const char *test)
{
	for (size_t i = 0; i < list->count; i++)
		if (fg_same_test(fg_json_text(list->items[i], "test"), test))
			return true;
	return false;
}

static void collect(fg_record_list *list, const fg_strings *tests, const struct fg_args *args)
{
	if (args->count || !tests->count)
		read_records(list, args, tests);
	for (size_t i = 0; i < tests->count; i++) {
		const char *test = tests->items[i];

		if (has_record_of(list, test))
			continue;
		if (args->count)
			fg_die("the input has no record of the test '%s'", test);
		cJSON *record = fg_record_new("test");

		fg_json_set_text(record, "test", test);
		FG_PUSH(*list, record);
	}
}

const char *fg_selection_read(struct fg_selection *selection, struct fg_launcher *launcher,
			      const struct fg_args *args)
{
	launcher->command = args->command;
	if (!fg_launcher_prepare(launcher))
		return "say how to run a test: --runner NAME, or -- COMMAND with {} for its id";
	if (fg_strings_have(&selection->ids, ""))
		return "--test needs a test's id";
	collect(&selection->records, &selection->ids, args);
	for (size_t i = 0; i < selection->records.count; i++)
		selection->tests += fg_selection_is_test(selection->records.items[i]);
	if (!selection->tests)
		fg_die("the input names no test, so nothing is proven");
	if (selection->tests > 1 && !launcher->names_test) {
		snprintf(selection->usage_error, sizeof(selection->usage_error),
			 "the command has no {}, so it cannot tell %ld tests apart",
			 selection->tests);
		return selection->usage_error;
	}
	return selection->tests > 1 && selection->file ? "--file is for a single test" : NULL;
}

const char *fg_selection_file(const struct fg_selection *selection, const cJSON *record)
{
	return selection->file ? selection->file : fg_json_text(record, "file");
}

int fg_selection_for_each(const struct fg_selection *selection,
			  int (*examine)(void *context, cJSON *record), void *context, bool print)
{
	int worst = FG_EXIT_OK;

	for (size_t i = 0; i < selection->records.count; i++) {
		cJSON *record = selection->records.items[i];
		int status = fg_selection_is_test(record) ? examine(context, record) : FG_EXIT_OK;

		if (status && worst != FG_EXIT_NO)
			worst = status;
		if (print)
			fg_jsonl_print(record);
		fg_finish(worst); /* flush now, so that an interrupt cannot lose the record */
	}
	return worst;
}

void fg_selection_release(struct fg_selection *selection)
{
	fg_strings_release(&selection->ids);
	fg_record_list_release(&selection->records);
}
