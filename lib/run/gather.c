#include "run/gather.h"

bool fg_record_is_test(const cJSON *record)
{
	return fg_json_is(record, "kind", "test");
}

static void read_records(fg_record_list *list, const struct fg_args *args, const fg_strings *only)
{
	struct fg_records in;

	fg_records_open(&in, fg_input_paths(args));
	for (cJSON *record; (record = fg_records_next(&in)) != NULL;) {
		if (fg_record_is_test(record) && !*fg_json_text(record, "test"))
			fg_lines_die(&in.lines, "a test's record needs its id in 'test'");
		if (!only->count || (fg_record_is_test(record) &&
				     fg_strings_have(only, fg_json_text(record, "test"))))
			FG_PUSH(*list, record);
		else
			cJSON_Delete(record);
	}
}

static bool lists(const fg_record_list *list, const char *test)
{
	for (size_t i = 0; i < list->count; i++)
		if (fg_json_is(list->items[i], "test", test))
			return true;
	return false;
}

void fg_gather_tests(fg_record_list *list, const fg_strings *tests, const struct fg_args *args)
{
	if (args->count || !tests->count)
		read_records(list, args, tests);
	for (size_t i = 0; i < tests->count; i++) {
		const char *test = tests->items[i];

		if (!*test)
			fg_usage_error("--test needs a test's id");
		if (lists(list, test))
			continue;
		if (args->count)
			fg_die("the input has no record of the test '%s'", test);
		cJSON *record = fg_record_new("test");

		fg_json_set_text(record, "test", test);
		FG_PUSH(*list, record);
	}
}
