/* CTest. The evidence is on its console, which numbers each test as it ends. */
#include "suite/interface/command.h"

/* The bit of its exit status that stands for the test step. */
#define TEST_ERRORS 8

#define FILTERS                                                                                    \
	"-R* --tests-regex -E* --exclude-regex -L* --label-regex --label-exclude -I "              \
	"--tests-information --tests-from-file --exclude-from-file --rerun-failed"

static const struct fg_suite_option_names options = {
	.valued = "-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude -I "
		  "--tests-information --tests-from-file --exclude-from-file -C --build-config "
		  "--preset --test-dir --output-junit -O --output-log --resource-spec-file -FA -FS "
		  "-FC --fixture-exclude-* --repeat --repeat-until-fail",
	.dropped = FILTERS " -U --union -F --output-junit -O --output-log --stop-on-failure -Q "
			   "--quiet --progress",
};

static const struct fg_console_pattern console_patterns[] = {
	{ "^Problem executing (?:pre|post)-test command", FG_SUITE_SECOND_FAULT,
	  "a command that CTest runs before or after the tests failed" },
	{ "^Unable to find (?:executable|required file): ", FG_SUITE_SECOND_FAULT,
	  "a test's program, or a file that it requires, is missing" },
	{ "^Failed test dependencies: ", FG_SUITE_CUT_SHORT,
	  "tests did not run because their fixture failed" },
	{ 0 },
};

/* A dashboard or a script does more than test. */
static bool recognises(const struct fg_suite *suite)
{
	return !fg_suite_has_option(suite, "-D --dashboard -M --test-model -T --test-action -S -SP "
					   "--script* --build-and-test");
}

/* A preset may name a report, which the flag would replace. */
static void prepare(struct fg_suite *suite)
{
	if (fg_suite_has_option(suite, "--output-junit --preset"))
		return;
	fg_suite_add_last(suite, "--output-junit");
	fg_suite_add_last(suite, "%s", fg_suite_own_report(suite, "ctest.xml"));
}

static void diagnose(struct fg_suite *suite)
{
	if (suite->status != TEST_ERRORS || !fg_suite_console_count(suite, "^ *\\d+/\\d+ +Test +#"))
		return;
	if (!fg_suite_console_count(suite, "^ *(\\d+)/\\1 +Test +#"))
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT, "CTest stopped before its last test");
	fg_suite_diagnose_by_count(
		suite,
		fg_suite_console_sum(suite, "^\\d+% tests passed, (\\d+) tests failed out of"));
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	fg_suite_split_arguments(suite, &options, kept, NULL);
}

static bool is_partial(const struct fg_suite *suite)
{
	return fg_suite_has_option(suite, FILTERS);
}

const struct fg_framework fg_ctest_framework = {
	.name = "ctest",
	.programs = (const char *const[]){ "ctest", NULL },
	.recognises = recognises,
	.prepare = prepare,
	.console_patterns = console_patterns,
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
