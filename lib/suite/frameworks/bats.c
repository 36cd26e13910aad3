/* Bats. The evidence is on its console: a plan, and one result for each test in it. */
#include "suite/interface/command.h"

static const struct fg_suite_option_names options = {
	.valued = "-f --filter --negative-filter --filter-status --filter-tags -F --formatter -j "
		  "--jobs --report-formatter -o --output --gather-test-outputs-in "
		  "--code-quote-style --line-reference-format --setup-suite-file "
		  "--parallel-binary-name --tempdir",
	.plain = "*",
	.dropped = "-f --filter --negative-filter --filter-status -F --formatter -j --jobs "
		   "--no-parallelize-* --report-formatter -o --output --gather-test-outputs-in "
		   "--tempdir -p --pretty -t --tap -T --timing --abort",
};

static const struct fg_console_pattern console_patterns[] = {
	{ "^not ok \\d+ (?:setup|teardown)_(?:file failed|suite)$", FG_SUITE_SECOND_FAULT,
	  "the set-up or teardown of a file or of the suite failed" },
	{ "^ *(?:# )?bats warning: Executed \\d+ instead of expected", FG_SUITE_CUT_SHORT,
	  "bats did not run as many tests as it planned" },
	/* A test can see that an earlier one failed, by a file that it left. */
	{ "^not ok \\d+ .*\\n(?:#.*\\n)*ok \\d+ .* # skip", FG_SUITE_CUT_SHORT,
	  "the test after a failure was skipped" },
	{ 0 },
};

static void diagnose(struct fg_suite *suite)
{
	if (suite->status != 1)
		return;
	if (fg_suite_console_sum(suite, "^1\\.\\.(\\d+)$") ==
	    fg_suite_console_count(suite, "^(?:not )?ok \\d+ "))
		fg_suite_diagnose_by_count(suite, fg_suite_console_count(suite, "^not ok \\d+ "));
	else /* The summary of --pretty, which would go on to count the tests that did not run. */
		fg_suite_diagnose_by_count(
			suite,
			fg_suite_console_sum(
				suite, "^\\d+ tests?, (\\d+) failures?(?: in \\d+ seconds)?$"));
}

/* The runner looks for the test's file among the operands. */
static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	fg_suite_split_arguments(suite, &options, kept, kept);
}

static bool is_partial(const struct fg_suite *suite)
{
	return fg_suite_has_unusual_operand(suite, &options, ". test test/ tests tests/") ||
	       fg_suite_has_option(suite, "-f --filter* --negative-filter");
}

const struct fg_framework fg_bats_framework = {
	.name = "bats",
	.programs = (const char *const[]){ "bats", NULL },
	.console_patterns = console_patterns,
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
