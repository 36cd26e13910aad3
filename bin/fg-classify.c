#include "classify/classify.h"
#include "config/options.h"
#include "io/jsonl.h"

int main(int argc, char **argv)
{
	struct fg_classify_settings settings = fg_classify_defaults;
	const struct fg_option options[] = {
		FG_CLASSIFY_SETTINGS(&settings),
		{ 0 },
	};
	const struct fg_command command = {
		.name = "fg-classify",
		.operands = "[FILE...]",
		.summary = "Give each test a verdict, with its confidence and the reason.",
		.example =
			"fg-stats history.tsv | fg-classify | jq -r '[.test, .verdict, .why] | @tsv'",
		.options = options,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);
	struct fg_jsonl in;

	fg_jsonl_open(&in, fg_input_paths(&args));
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		struct fg_arena arena = { 0 };
		const char *error = fg_json_is(record, "kind", "test")
					    ? fg_classify_json(record, &settings, &arena)
					    : NULL;

		if (error)
			fg_lines_die(&in.lines, "%s", error);
		fg_jsonl_print(record);
		fg_arena_release(&arena);
	}
	return fg_finish(FG_EXIT_OK);
}
