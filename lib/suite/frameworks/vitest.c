/* Vitest. A hook reads its state as it exits. */
#include "suite/frameworks/javascript.h"

#define FILTERS "-t --testNamePattern --shard --changed"

static const struct fg_suite_option_names names = {
	.valued =
		"-c --config -r --root --dir --workspace --outputFile* --reporter --exclude --project -t --testNamePattern",
	.plain =
		"--run --coverage --coverage.enabled --globals --dom --no-* --isolate --passWithNoTests -w --watch",
	.dropped = FILTERS
	" --run -w --watch --no-watch --coverage* --no-coverage --reporter --outputFile* --bail "
	"--retry* -u --update --cache --no-cache --ui --api*",
};

static void prepare(struct fg_suite *suite)
{
	fg_javascript_preload(suite);
	fg_suite_own_report(suite, "report.xml");
}

static void diagnose(struct fg_suite *suite)
{
	fg_javascript_diagnose(suite, 1);
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	fg_suite_split_arguments(suite, &names, kept, NULL);
}

static bool is_partial(const struct fg_suite *suite)
{
	return fg_javascript_is_partial(suite, &names, fg_strings_have(&suite->arguments, "run"),
					FILTERS " --project --dir");
}

const struct fg_framework fg_vitest_framework = {
	.name = "vitest",
	.programs = (const char *const[]){ "vitest", "vitest.mjs", NULL },
	.prepare = prepare,
	.console_patterns =
		(const struct fg_console_pattern[]){
			{ "^Vitest caught \\d+ unhandled error", FG_SUITE_LIKELY_FAULT,
			  "there was an unhandled error" },
			{ "^\\S+ Failed Suites \\d+ ", FG_SUITE_LIKELY_FAULT,
			  "a file of tests did not load, or a hook failed" },
			{ "^ERROR: (?:Coverage for|Uncovered) .* threshold", FG_SUITE_LIKELY_FAULT,
			  "the coverage is below its floor" },
			{ 0 },
		},
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
