/* Finds a suite's flaky tests with no history, by running it under varied conditions; see
 * fg-scan(1). */
#include "scan/scan.h"
#include "store/layout.h"

int main(int argc, char **argv)
{
	static struct fg_scan_state scan = { .rounds = 60,
					     .budget = 300,
					     .store = FG_STORE_DEFAULT };
	struct fg_scan_conditions conditions = { 0 };
	fg_strings under = { 0 };
	const char *test = NULL;
	const struct fg_option options[] = {
		FG_OPTION(COUNT, "runs", &scan.rounds, "N", "the most runs that look for failures",
			  .letter = 'n'),
		FG_SETTING(COUNT, "scan-budget", &scan.budget, "SECONDS",
			   "time for the whole scan; 0 for no limit"),
		FG_OPTION(FLAG, "json", &scan.json, NULL, "print a record for each test"),
		FG_SETTING(TEXT, "store", &scan.store, "DIR", "where to keep the findings"),
		FG_SETTING(LIST, "link", &scan.links, "PATH",
			   "lend the project's copy this path, not a copy of it"),
		FG_SETTING(TEXT, "libfaketime", &scan.libfaketime, "PATH",
			   "that library, if it is in no usual place"),
		FG_OPTION(TEXT, "test", &test, "ID",
			  "no scan: run the suite until this test fails"),
		FG_OPTION(LIST, "under", &under, "NAME=VALUE", "with --test, under this condition"),
		{ 0 }
	};
	const struct fg_command command = {
		.name = "fg-scan",
		.operands = "-- SUITE COMMAND...",
		.summary = "Find flaky tests with no history, by running the suite in varied ways.",
		.example = "fg-scan -- pytest",
		.options = options,
		.usual_config = FG_CONFIG_PATH,
		.runs_command = true,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);

	if (args.count)
		fg_usage_error("put -- before the suite's command, '%s'", args.operands[0]);
	if (!args.command)
		fg_usage_error("give the suite's command after --");
	if (!scan.rounds)
		fg_usage_error("--runs must be at least 1");
	if (under.count && !test)
		fg_usage_error("--under needs --test");
	for (size_t i = 0; i < under.count; i++) {
		const char *expected = fg_scan_conditions_parse(&conditions, under.items[i]);

		if (expected)
			fg_usage_error("bad value '%s' for --under: expected %s", under.items[i],
				       expected);
	}
	scan.command = args.command;
	int status = test ? fg_scan_replay(&scan, test, conditions) : fg_scan_run(&scan);

	fg_strings_release(&under);
	fg_strings_release(&scan.links);
	return fg_finish(status);
}
