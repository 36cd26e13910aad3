#include "screen/rules/problems.h"

#include "screen/inputs/expected.h"
#include "screen/rules/missing.h"

#include <stdlib.h>

/* Whether the framework exits with this status to say no more than that tests failed. */
static bool means_failures(const struct fg_screen_settings *settings, const char *status,
			   long failed)
{
	static const struct {
		const char *runner, *status;
	} own[] = { { "cargo", "100" }, { "cargo", "101" }, { "ctest", "8" } };
	const char *runner = settings->launcher.runner ? settings->launcher.runner : "";

	if (settings->failure_statuses.count)
		return fg_strings_have(&settings->failure_statuses, status);
	/* Mocha exits with the number of failures. */
	if (fg_equal(runner, "mocha") && strtol(status, NULL, 10) == failed)
		return true;
	for (size_t i = 0; i < FG_LENGTH(own); i++)
		if (fg_equal(runner, own[i].runner) && fg_equal(status, own[i].status))
			return true;
	return fg_equal(status, "1");
}

static bool only_tests_failed(const struct fg_screening *screening)
{
	return screening->suite_run &&
	       screening->suite_run->diagnosis == FG_SUITE_ONLY_TESTS_FAILED;
}

static void check_status(struct fg_screening *screening, long failed)
{
	const char *status = screening->status;

	if (!status || fg_equal(status, "0"))
		return;
	if (failed && only_tests_failed(screening) && !screening->settings.failure_statuses.count)
		return;
	if (!failed)
		fg_screening_add_problem(screening, FG_PROBLEM_UNEXPLAINED_STATUS,
					 "the suite exited with %s, and no failed test explains it",
					 status);
	else if (!means_failures(&screening->settings, status, failed))
		fg_screening_add_problem(
			screening, FG_PROBLEM_UNEXPLAINED_STATUS,
			"the suite exited with %s, which failed tests do not explain; look in "
			"its output for a crash or a build error (failure-status names the "
			"statuses that mean only failed tests)",
			status);
}

static void check_count(struct fg_screening *screening, const char *cell)
{
	const struct fg_run_results *run = &screening->run;
	struct fg_expected_count expected = fg_expected_count(&screening->past, cell);
	double share = screening->settings.min_test_share;
	long ran = 0;

	if (screening->suite_run && screening->suite_run->partial)
		share = 0;
	for (size_t i = 0; i < run->outcomes.count; i++)
		ran += run->outcomes.items[i].cell == cell;
	if ((double)ran < share * (double)expected.tests)
		fg_screening_add_problem(
			screening, FG_PROBLEM_FEW_TESTS,
			"only %ld test%s ran%s%s, where %ld usually do; see min-test-share", ran,
			fg_plural(ran), *cell ? " in " : "", cell, expected.tests);
	/* A suite that stops at its first failure exits just like one that ran to the end. */
	else if (share > 0 && expected.missing && !only_tests_failed(screening) &&
		 screening->last_row_forgiven && run->outcomes.items[run->last].cell == cell)
		fg_screening_add_problem(
			screening, FG_PROBLEM_CUT_SHORT,
			"the results end at a failure and lack %ld test%s of the last run; does "
			"the suite stop when a test fails?",
			expected.missing, fg_plural(expected.missing));
}

/* Where results are missing for another reason, the change is not to blame for them. */
static void check_missing(struct fg_screening *screening)
{
	const char *skipped = screening->summary.problems.count
				      ? NULL
				      : fg_missing_skipped_after_failure(screening);

	/* This is called again after another run of the suite. */
	screening->summary.missing.count = 0;
	screening->summary.missing.items = NULL;
	if (skipped)
		fg_screening_add_problem(screening, FG_PROBLEM_CUT_SHORT,
					 "%s usually runs, but was skipped after a failure",
					 skipped);
	if (screening->summary.problems.count)
		return;
	fg_missing_find(screening);
	if (screening->settings.fail_on_missing && !screening->past.has_mainline)
		fg_screening_add_problem(
			screening, FG_PROBLEM_NO_HISTORY,
			"fail-on-missing needs a history (--store or --history) to "
			"know which tests there were");
}

void fg_problems_find(struct fg_screening *screening)
{
	const struct fg_run_results *run = &screening->run;
	long failed = 0, unloaded = 0;

	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_run_outcome *outcome = &run->outcomes.items[i];

		failed += fg_run_outcome_stayed_failed(outcome);
		unloaded += outcome->failure && fg_run_outcome_is_load_error(outcome);
	}
	if (screening->incomplete)
		fg_screening_add_problem(screening, FG_PROBLEM_INCOMPLETE, "%s",
					 *screening->incomplete ? screening->incomplete
								: "the results are incomplete");
	else if (run->incomplete)
		fg_screening_add_problem(screening, FG_PROBLEM_INCOMPLETE,
					 "a report is incomplete: %s", run->incomplete);
	if (!run->fresh)
		fg_screening_add_problem(
			screening, FG_PROBLEM_NO_RESULTS, "%s",
			run->outcomes.count
				? "no test ran: every result came from a cache; go test needs -count=1"
			: run->attempt ? "no test ran in the suite: it skipped them all"
				       : "there are no results");
	/* The change may have written the very line or setting that forgave the failure. */
	if (screening->change.base_problem && screening->tests.count)
		fg_screening_add_problem(screening, FG_PROBLEM_NO_BASE, "nothing is excused: %s",
					 screening->change.base_problem);
	if (run->cut_off)
		fg_screening_add_problem(screening, FG_PROBLEM_CUT_SHORT,
					 "the results end in the middle of a row");
	if (fg_map_count(&run->runs) > 1)
		fg_screening_add_problem(
			screening, FG_PROBLEM_SEVERAL_RUNS,
			"the results are of %u runs; remove stale reports, or give fg-junit2tsv "
			"one --run",
			fg_map_count(&run->runs));
	if (unloaded)
		fg_screening_add_problem(screening, FG_PROBLEM_LOAD_ERROR,
					 "%ld part%s of the suite could not be loaded or built",
					 unloaded, fg_plural(unloaded));
	else
		check_status(screening, failed);
	for (uint32_t i = 0; i < fg_map_count(&run->cells) && run->fresh; i++)
		check_count(screening, fg_map_key(&run->cells, i));
	check_missing(screening);
}
