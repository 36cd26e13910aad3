/* Playwright. A reporter is added to the project's own. */
#include "suite/frameworks/javascript.h"

#include <stdlib.h>

#define FILTERS                                                                                    \
	"-g --grep -G --grep-invert --shard --last-failed --only-changed --test-list* --project"

static const struct fg_suite_option_names names = {
	.valued =
		"-c --config --tsconfig --output --reporter -g --grep -G --grep-invert --project --test-list*",
	.plain =
		"-x --headed --quiet --forbid-only --fully-parallel --no-deps --ignore-snapshots --last-failed "
		"--pass-with-no-tests --fail-on-flaky-tests",
	.dropped = FILTERS
	" -x --max-failures --reporter --output --retries --repeat-each -j --workers -u "
	"--update-snapshots --ui* --debug",
};

static bool recognises(const struct fg_suite *suite)
{
	return suite->arguments.count && fg_equal(suite->arguments.items[0], "test");
}

static void prepare(struct fg_suite *suite)
{
	if (*fg_suite_getenv(suite, "PW_TEST_REPORTER"))
		return;
	char *hook = fg_javascript_hook(suite);

	fg_suite_setenv(suite, "PW_TEST_REPORTER", "%s", hook);
	fg_suite_own_report(suite, "report.xml");
	free(hook);
}

static void diagnose(struct fg_suite *suite)
{
	fg_javascript_diagnose(suite, 0);
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	fg_suite_split_arguments(suite, &names, kept, NULL);
}

static bool is_partial(const struct fg_suite *suite)
{
	return fg_javascript_is_partial(suite, &names, 1, FILTERS);
}

const struct fg_framework fg_playwright_framework = {
	.name = "playwright",
	.programs = (const char *const[]){ "playwright", NULL },
	.recognises = recognises,
	.prepare = prepare,
	.console_patterns =
		(const struct fg_console_pattern[]){
			{ "^  \\d+ (?:did not run|interrupted)$|^Testing stopped early",
			  FG_SUITE_CUT_SHORT, "a failure kept other tests from running" },
			{ "^  \\d+ errors? w(?:as|ere) not a part of any test",
			  FG_SUITE_LIKELY_FAULT, "there was an error outside any test" },
			{ 0 },
		},
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
