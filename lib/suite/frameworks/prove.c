/* Perl's prove. The evidence is its summary, which has a line for each file that went wrong. */
#include "suite/interface/command.h"

#include <stdlib.h>
#include <string.h>

static const struct fg_suite_option_names options = {
	.valued = "-I -M -P -e --exec --ext --harness --formatter --source -a --archive -j --jobs "
		  "--state --statefile --rules --rc --*-option",
	.plain = "*",
	.dropped = "-j* --jobs --state --statefile --rules -a --archive --harness --formatter -q "
		   "--quiet -Q --QUIET -c --color --timer -",
};

static const struct fg_console_pattern console_patterns[] = {
	{ "^(?:Bailout called\\.  |FAILED--)Further testing stopped", FG_SUITE_CUT_SHORT,
	  "a test file bailed out" },
	/* A file that ends early may do so because of the failure, as in "ok(...) or die". */
	{ "^  Parse errors: ", FG_SUITE_CUT_SHORT, "a test file did not keep to its plan" },
	{ 0 },
};

/* Test::More exits with its number of failures, so any other status has another cause. */
static void diagnose_files(struct fg_suite *suite, const char *summary)
{
	static const char status_label[] = "(Wstat: ", failed_label[] = " Failed: ";
	long total = 0;

	for (const char *at = summary; (at = strstr(at, status_label)); at++) {
		const char *count = strstr(at, failed_label);

		if (!count)
			return;
		long wait_status = strtol(at + strlen(status_label), NULL, 10);
		long failed = strtol(count + strlen(failed_label), NULL, 10);

		if (failed < 0 || failed > 1000000)
			return;
		if (wait_status && !failed)
			fg_suite_diagnose(suite, FG_SUITE_SECOND_FAULT,
					  "a test file failed though none of its tests did");
		else if (wait_status && wait_status != FG_MIN(failed, 254) << 8)
			fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
					  "a test file died after a failure");
		total += failed;
	}
	fg_suite_diagnose_by_count(suite, total);
}

/* "skip ... unless $connected" is the usual way to leave out what depends on an earlier test. */
static bool skips_after_a_failure(const char *console)
{
	char *copy = fg_strdup(console), *rest = copy;
	bool failed = false, skipped = false;

	for (const char *line; !skipped && (line = strsep(&rest, "\n"));) {
		const char *text = line + strspn(line, " ");

		if (fg_starts_with(text, "not ok") && !strstr(text, "# TODO"))
			failed = true;
		else if (fg_starts_with(line, "Failed ") && strstr(line, " subtests"))
			failed = false;
		else if (failed && fg_starts_with(text, "ok"))
			skipped = strstr(text, "# skip") || strstr(text, "# SKIP");
	}
	free(copy);
	return skipped;
}

static void diagnose(struct fg_suite *suite)
{
	const char *console = fg_buf_text(&suite->console);
	const char *summary = strstr(console, "\nTest Summary Report\n");

	if (skips_after_a_failure(console))
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
				  "a test file skipped tests after a failure");
	if (suite->status == 1 && summary && fg_suite_console_count(suite, "^Result: FAIL$"))
		diagnose_files(suite, summary);
}

/* A view of the suite that ends before "::", which starts the arguments of the test files. */
static struct fg_suite own_arguments(const struct fg_suite *suite)
{
	struct fg_suite view = { .arguments = suite->arguments };

	for (size_t i = view.arguments.count; i--;)
		if (fg_equal(view.arguments.items[i], "::"))
			view.arguments.count = i;
	return view;
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	struct fg_suite own = own_arguments(suite);

	fg_suite_split_arguments(&own, &options, kept, NULL);
	for (size_t i = own.arguments.count; i < suite->arguments.count; i++)
		fg_strings_add(kept, suite->arguments.items[i]);
}

static bool is_partial(const struct fg_suite *suite)
{
	struct fg_suite own = own_arguments(suite);

	return fg_suite_has_unusual_operand(&own, &options, "t t/ ./t");
}

const struct fg_framework fg_prove_framework = {
	.name = "prove",
	.programs = (const char *const[]){ "prove", NULL },
	.console_patterns = console_patterns,
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
