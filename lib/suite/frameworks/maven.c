/*
 * Maven with Surefire. A failed test ends the build, so the run is accounted for only if nothing
 * was still to come: no later phase, module or plugin. The evidence is the console and the POMs.
 */
#include "suite/interface/command.h"

#include "io/files.h"

#include <stdlib.h>
#include <string.h>

#define ERROR "^(?:[\\d:.]+ )?\\[ERROR\\] "
#define FAILED_GOAL ERROR "Failed to execute goal "
#define FAILED_TESTS                                                                               \
	FAILED_GOAL "\\S+:maven-(?:surefire|failsafe)-plugin:.*: (?:\\n.*){0,2}?There are test "   \
		    "failures"
#define TOTALS "^(?:[\\d:.]+ )?(?:\\[\\w+\\] )?Tests run: \\d+, "

static const struct fg_suite_option_names options = {
	.valued = "-D --define -P --activate-profiles -f --file -s --settings -gs "
		  "--global-settings -t --toolchains -gt --global-toolchains -pl --projects -rf "
		  "--resume-from -T --threads -b --builder -l --log-file --color",
	.plain = "*",
	.dropped = "-Dtest -Dit.test -l --log-file --color",
};

static const struct fg_console_pattern console_patterns[] = {
	{ ERROR ".*(?:The forked VM terminated without|There was a timeout .*in the fork|There was "
		"an error in the forked process)",
	  FG_SUITE_SECOND_FAULT, "the process that ran the tests crashed or timed out" },
	{ FAILED_GOAL "(?!\\S+:maven-(?:surefire|failsafe)-plugin:)", FG_SUITE_SECOND_FAULT,
	  "a step of the build other than the tests failed" },
	{ "^(?:[\\d:.]+ )?\\[INFO\\] .* \\.* ?SKIPPED$", FG_SUITE_CUT_SHORT,
	  "Maven skipped the modules after the failure" },
	{ 0 },
};

static bool ends_with_the_tests(const struct fg_suite *suite)
{
	fg_strings goals = { 0 };

	fg_suite_split_arguments(suite, &options, NULL, &goals);
	bool ends = goals.count &&
		    fg_suite_word_matches(goals.items[goals.count - 1], "test surefire:test") &&
		    !fg_suite_has_unusual_operand(suite, &options,
						  "clean validate *compile test surefire:test");

	fg_strings_release(&goals);
	return ends;
}

/* Whether the POM of a report's module, or one in a folder above, has a step beside Surefire's. */
static bool has_another_test_step(const char *report)
{
	char *folder = fg_format("%s%s", *report == '/' ? "" : "./", report);
	bool found = false;

	for (char *slash; !found && (slash = strrchr(folder, '/'));) {
		*slash = '\0';
		char *pom = fg_format("%s/pom.xml", folder);

		found = fg_suite_file_matches(pom, "<(?:phase|goal)>\\s*test\\s*</");
		free(pom);
	}
	free(folder);
	return found;
}

static void diagnose_report(struct fg_suite *suite, const char *report)
{
	/* A test that skipAfterFailureCount left out has no reason, or JUnit 4's exception. */
	if (fg_suite_file_matches(report,
				  "<skipped(?: message=\"\")? ?/>|\\.StoppedByUserException|"
				  "depends on not successfully"))
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN,
				  "tests may have been skipped after a failure");
	if (fg_suite_file_matches(report, "<(?:failure|error)\\b") && has_another_test_step(report))
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
				  "the POM has another step in the test phase");
}

static void diagnose(struct fg_suite *suite)
{
	long failed_goals = fg_suite_console_count(suite, FAILED_GOAL);

	if (!failed_goals || failed_goals != fg_suite_console_count(suite, FAILED_TESTS))
		return;
	if (!ends_with_the_tests(suite))
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
				  "Maven stopped before the later phases");
	if (!fg_suite_console_count(suite, "BUILD FAILURE") &&
	    (fg_suite_has_option(suite, "-f --file") ||
	     fg_suite_file_matches("pom.xml", "<module>")))
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN,
				  "a quiet Maven does not list skipped modules");
	for (size_t i = 0; i < suite->reports.count; i++)
		diagnose_report(suite, suite->reports.items[i]);
	/* The totals of a module have no time, unlike those of a class. */
	fg_suite_diagnose_by_count(
		suite,
		fg_suite_console_sum(suite, TOTALS "Failures: (\\d+), (?!.*Time elapsed)") +
			fg_suite_console_sum(suite, TOTALS
					     "Failures: \\d+, Errors: (\\d+), (?!.*Time elapsed)"));
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	fg_suite_split_arguments(suite, &options, kept, NULL);
}

static bool is_partial(const struct fg_suite *suite)
{
	return fg_suite_has_option(suite, "-Dtest -Dit.test -Dgroups -DexcludedGroups -pl "
					  "--projects -rf --resume-from");
}

const struct fg_framework fg_maven_framework = {
	.name = "maven",
	.programs = (const char *const[]){ "mvn", "mvnw", NULL },
	.console_patterns = console_patterns,
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
