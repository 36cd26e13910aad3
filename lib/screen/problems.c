/* Signs that the results are not the whole story. Any one of them rules out green. */
#include "render/text/sanitize.h"
#include "screen/missing.h"
#include "screen/suite_run.h"

#include <stdlib.h>

void fg_screening_add_problem(struct fg_screening *screening, const char *reason,
			      const char *format, ...)
{
	cJSON *problem = fg_json_set_object(screening->problems, NULL);
	struct fg_buf text = { 0 };
	va_list args;

	va_start(args, format);
	fg_buf_vaddf(&text, format, args);
	va_end(args);
	char *tamed = fg_sanitize(fg_buf_text(&text), FG_MAX_PHRASE);

	fg_json_set_text(problem, "reason", reason);
	fg_json_set_text(problem, "text", tamed);
	fg_buf_release(&text);
	free(tamed);
}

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

static bool is_accounted(const struct fg_screening *screening)
{
	return screening->suite_run && screening->suite_run->account == FG_ACCOUNTED;
}

static void check_status(struct fg_screening *screening, long failed)
{
	const char *status = screening->status;

	if (!status || fg_equal(status, "0"))
		return;
	if (failed && is_accounted(screening) && !screening->settings.failure_statuses.count)
		return;
	if (!failed)
		fg_screening_add_problem(screening, "unexplained_status",
					 "the suite exited with %s, and no failed test explains it",
					 status);
	else if (!means_failures(&screening->settings, status, failed))
		fg_screening_add_problem(
			screening, "unexplained_status",
			"the suite exited with %s, which failed tests do not explain; look in "
			"its output for a crash or a build error (failure-status names the "
			"statuses that mean only failed tests)",
			status);
}

static void check_count(struct fg_screening *screening, const char *cell)
{
	const struct fg_screened_run *run = &screening->run;
	struct fg_usual usual = fg_earlier_usual(&screening->earlier, cell);
	double share = screening->settings.min_test_share;
	long ran = 0;

	if (screening->suite_run && screening->suite_run->partial)
		share = 0;
	for (size_t i = 0; i < run->outcomes.count; i++)
		ran += run->outcomes.items[i].cell == cell;
	if ((double)ran < share * (double)usual.tests)
		fg_screening_add_problem(
			screening, "few_tests",
			"only %ld test%s ran%s%s, where %ld usually do; see min-test-share", ran,
			fg_plural(ran), *cell ? " in " : "", cell, usual.tests);
	/* A suite that stops at its first failure exits just like one that ran to the end. */
	else if (share > 0 && usual.missing && !is_accounted(screening) &&
		 screening->last_row_forgiven && run->outcomes.items[run->last].cell == cell)
		fg_screening_add_problem(
			screening, "cut_short",
			"the results end at a failure and lack %ld test%s of the last run; does "
			"the suite stop when a test fails?",
			usual.missing, fg_plural(usual.missing));
}

/* Where results are missing for another reason, the change is not to blame for them. */
static void check_missing(struct fg_screening *screening)
{
	const char *behind =
		screening->problems->child ? NULL : fg_skipped_behind_failure(screening);

	/* Problems are sought again after another run of the suite. */
	while (screening->missing->child)
		cJSON_DeleteItemFromArray(screening->missing, 0);
	if (behind)
		fg_screening_add_problem(screening, "cut_short",
					 "%s usually runs, but was skipped after a failure",
					 behind);
	if (screening->problems->child)
		return;
	fg_missing_find(screening, screening->missing);
	if (screening->settings.fail_on_missing && !screening->earlier.known)
		fg_screening_add_problem(
			screening, "no_history",
			"fail-on-missing needs a history (--store or --history) to "
			"know which tests there were");
}

void fg_screening_find_problems(struct fg_screening *screening)
{
	const struct fg_screened_run *run = &screening->run;
	long failed = 0, unloaded = 0;

	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_outcome *outcome = &run->outcomes.items[i];

		failed += outcome->failure && !outcome->recovered;
		unloaded += outcome->failure && fg_outcome_is_load_error(outcome);
	}
	if (screening->incomplete)
		fg_screening_add_problem(screening, "incomplete", "%s",
					 *screening->incomplete ? screening->incomplete
								: "the results are incomplete");
	else if (run->incomplete)
		fg_screening_add_problem(screening, "incomplete", "a report is incomplete: %s",
					 run->incomplete);
	if (!run->fresh)
		fg_screening_add_problem(
			screening, "no_results", "%s",
			run->outcomes.count
				? "no test ran: every result came from a cache; go test needs -count=1"
			: run->attempt ? "no test ran in the suite: it skipped them all"
				       : "there are no results");
	/* The change may have written the very line or setting that forgave the failure. */
	if (screening->change.base_problem && screening->records.count > 1)
		fg_screening_add_problem(screening, "no_base", "nothing is excused: %s",
					 screening->change.base_problem);
	if (run->cut_off)
		fg_screening_add_problem(screening, "cut_short",
					 "the results end in the middle of a row");
	if (fg_map_count(&run->runs) > 1)
		fg_screening_add_problem(
			screening, "several_runs",
			"the results are of %u runs; remove stale reports, or give fg-junit2tsv "
			"one --run",
			fg_map_count(&run->runs));
	if (unloaded)
		fg_screening_add_problem(screening, "load_error",
					 "%ld part%s of the suite could not be loaded or built",
					 unloaded, fg_plural(unloaded));
	else
		check_status(screening, failed);
	for (uint32_t i = 0; i < fg_map_count(&run->cells) && run->fresh; i++)
		check_count(screening, fg_map_key(&run->cells, i));
	check_missing(screening);
}
