/* Decides whether one run is green, from its observations; see fg-screen(1). */
#include "io/jsonl.h"
#include "screen/screen.h"

static int print_base(const struct fg_screen_options *options)
{
	struct fg_merge_base base = fg_screen_options_base(options, true);
	cJSON *answer = fg_json_object();

	fg_json_set_nonempty(answer, "base", base.commit ? base.commit : "");
	fg_json_set_nonempty(answer, "problem", base.problem ? base.problem : "");
	fg_json_set_flag(answer, "pull_request", base.pull_request);
	fg_jsonl_print(answer);
	cJSON_Delete(answer);
	fg_merge_base_release(&base);
	return FG_EXIT_OK;
}

int main(int argc, char **argv)
{
	bool only_base = false;
	const struct fg_option own_options[] = {
		FG_OPTION(FLAG, "print-base", &only_base, "",
			  "only print where the change starts, as JSON"),
		{ 0 },
	};
	const struct fg_command command = {
		.name = "fg-screen",
		.operands = "[FILE...] [-- COMMAND...]",
		.summary =
			"Decide one run: green only if each failure is quarantined or an old flake.",
		.example =
			"fg-junit2tsv report.xml | fg-screen --status 1 --base origin/main --runner pytest",
		.options = own_options,
		.runs_command = true,
	};
	struct fg_screen_options options;
	struct fg_buf misuse = { 0 };

	fg_screen_options_parse(&options, &command, argc, argv);
	int status = only_base ? print_base(&options) : fg_screen_run(&options, NULL, &misuse);

	if (misuse.length)
		fg_usage_error("%s", misuse.data);
	fg_screen_options_release(&options);
	return fg_finish(status);
}
