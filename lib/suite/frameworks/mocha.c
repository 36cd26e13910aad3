/* Mocha. A hook listens to its runner. */
#include "suite/frameworks/javascript.h"

#include <stdlib.h>

#define FILTERS "-g --grep -f --fgrep -i --invert"

static const struct fg_suite_option_names names = {
	.valued =
		"-r --require --config --package --file --ignore --exclude --import --loader --spec -R --reporter "
		"-O --reporter-option* -g --grep -f --fgrep --watch-*",
	.plain =
		"--recursive --exit -b --bail -p --parallel -i --invert -S --sort --check-leaks --forbid-* --full-trace "
		"-c --color* --no-* --allow-uncaught -A --async-only --delay --fail-zero --inline-diffs",
	.dropped = FILTERS
	" -R --reporter -O --reporter-option* -b --bail -p --parallel -j --jobs -w --watch* -c --color*",
};

static void prepare(struct fg_suite *suite)
{
	char *hook = fg_javascript_hook(suite);

	fg_suite_add_first(suite, "--require=%s", hook);
	fg_suite_own_report(suite, "report.xml");
	free(hook);
}

static void diagnose(struct fg_suite *suite)
{
	fg_javascript_diagnose(suite, 1);
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	fg_javascript_keep_all(suite, &names, kept);
}

static bool is_partial(const struct fg_suite *suite)
{
	return fg_javascript_is_partial(suite, &names, 0, FILTERS);
}

const struct fg_framework fg_mocha_framework = {
	.name = "mocha",
	.programs = (const char *const[]){ "mocha", "_mocha", "mocha.js", NULL },
	.prepare = prepare,
	.console_patterns =
		(const struct fg_console_pattern[]){
			{ "^\\[mocha\\] global \\w+ failed", FG_SUITE_LIKELY_FAULT,
			  "a global fixture failed" },
			{ 0 },
		},
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
