#include "screen/rules/verdict.h"

#include "render/text/sanitize.h"
#include "screen/rules/broken.h"
#include "screen/rules/calls.h"
#include "screen/rules/judge.h"
#include "screen/rules/missing.h"
#include "screen/rules/problems.h"
#include "screen/rules/suite_retry.h"

#include <stdlib.h>

static int compare_tests(const void *left, const void *right)
{
	const struct fg_run_outcome *a = ((const struct fg_screening_test *)left)->outcome;
	const struct fg_run_outcome *b = ((const struct fg_screening_test *)right)->outcome;
	int order = fg_natural_compare(a->test, b->test);

	return order ? order : fg_natural_compare(a->cell, b->cell);
}

static void judge_failures(struct fg_screening *screening)
{
	const struct fg_run_results *run = &screening->run;

	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_run_outcome *outcome = &run->outcomes.items[i];

		if (!outcome->failure)
			continue;
		FG_PUSH(screening->tests, fg_judge_test(screening, outcome));
	}
	FG_SORT(screening->tests, compare_tests);
	fg_broken_find(screening);
	for (size_t i = 0; i < screening->tests.count; i++) {
		const struct fg_screening_test *test = &screening->tests.items[i];

		if (test->outcome == &run->outcomes.items[run->last])
			screening->last_row_forgiven =
				!test->outcome->recovered && !test->screen.red;
	}
}

static void add_to_fix(struct fg_screening *screening, struct fg_map *listed, const char *test)
{
	if (fg_map_adds_new(listed, test))
		FG_LIST_ADD(&screening->arena, screening->summary.to_fix, test);
}

/* A test that is the change's own in one cell is to fix, whatever it is in another. */
static void list_to_fix(struct fg_screening *screening)
{
	const struct fg_screen_summary *summary = &screening->summary;
	struct fg_map listed = { 0 };

	for (size_t i = 0; i < screening->tests.count; i++)
		if (screening->tests.items[i].screen.call == FG_CALL_NEW)
			add_to_fix(screening, &listed, screening->tests.items[i].outcome->test);
	for (size_t i = 0; screening->settings.fail_on_missing && i < summary->missing.count; i++)
		add_to_fix(screening, &listed, summary->missing.items[i].test);
	for (size_t i = 0; i < screening->tests.count; i++) {
		const struct fg_screening_test *test = &screening->tests.items[i];

		if (test->screen.red && fg_map_adds_new(&listed, test->outcome->test))
			FG_LIST_ADD(&screening->arena, screening->summary.also_red,
				    test->outcome->test);
	}
	fg_map_release(&listed);
}

/* Lists the tests that really ran, and failed in no cell. */
static void list_passed(struct fg_screening *screening)
{
	const struct fg_run_results *run = &screening->run;
	uint32_t count = fg_map_count(&run->tests), *order = fg_map_sorted(&run->tests);
	struct {
		bool ran, failed;
	} *seen = fg_alloc(count, sizeof(*seen));

	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_run_outcome *outcome = &run->outcomes.items[i];
		uint32_t test = fg_map_finds(&run->tests, outcome->test);

		seen[test].failed |= outcome->failure != NULL;
		seen[test].ran |=
			!outcome->tries.items[0].cached && outcome->tries.items[0].number == 1;
	}
	for (uint32_t i = 0; i < count; i++)
		if (seen[order[i]].ran && !seen[order[i]].failed)
			FG_LIST_ADD(&screening->arena, screening->summary.passed,
				    fg_map_key(&run->tests, order[i]));
	free(seen);
	free(order);
}

/* Appends, after `separator`, how many failures are not the change's own. */
static void add_others(struct fg_buf *line, const char *separator,
		       const struct fg_screening *screening)
{
	long excused = 0, tracked = 0, flakes = 0, calls[FG_CALLS] = { 0 };

	for (size_t i = 0; i < screening->tests.count; i++) {
		const struct fg_screen_test *test = &screening->tests.items[i].screen;

		if (test->red || test->call == FG_CALL_BROKEN) {
			calls[test->call]++;
			continue;
		}
		excused += test->result == FG_SCREEN_EXCUSED;
		tracked += test->result == FG_SCREEN_EXCUSED && *test->issue;
		flakes += test->result != FG_SCREEN_EXCUSED;
	}
	if (calls[FG_CALL_BROKEN]) {
		fg_buf_addf(line, "%s%ld already broken on %s", separator, calls[FG_CALL_BROKEN],
			    fg_screening_mainline(screening));
		separator = ", ";
	}
	if (calls[FG_CALL_OUTAGE]) {
		fg_buf_addf(line, "%s%ld from an outage", separator, calls[FG_CALL_OUTAGE]);
		separator = ", ";
	}
	if (calls[FG_CALL_FLAKE]) {
		fg_buf_addf(line, "%s%ld known flake%s not excused", separator,
			    calls[FG_CALL_FLAKE], fg_plural(calls[FG_CALL_FLAKE]));
		separator = ", ";
	}
	if (excused) {
		fg_buf_addf(line, "%s%ld quarantined", separator, excused);
		if (tracked == excused)
			fg_buf_adds(line, " and tracked");
		else if (tracked)
			fg_buf_addf(line, " (%ld tracked)", tracked);
		separator = ", ";
	}
	if (flakes)
		fg_buf_addf(line, "%s%ld flake%s", separator, flakes, fg_plural(flakes));
}

static void set_verdict(struct fg_screening *screening)
{
	struct fg_screen_summary *summary = &screening->summary;
	struct fg_buf line = { 0 };

	if (summary->to_fix.count) {
		summary->verdict = FG_SCREEN_RED;
		fg_buf_addf(&line, "failed, with %zu to fix", summary->to_fix.count);
		add_others(&line, ", ", screening);
	} else if (summary->also_red.count) {
		/* A problem may well be the change's doing. */
		summary->verdict = FG_SCREEN_RED;
		if (summary->problems.count)
			fg_buf_addf(&line, "failed, with %zu problem%s to look into,",
				    summary->problems.count,
				    fg_plural((long)summary->problems.count));
		else
			fg_buf_adds(&line, "failed, though probably not because of this change:");
		add_others(&line, " ", screening);
	} else if (summary->problems.count) {
		summary->verdict = FG_SCREEN_UNKNOWN;
		fg_buf_addf(&line, "could not tell: %s", summary->problems.items[0].text);
	} else {
		summary->verdict = FG_SCREEN_GREEN;
		fg_buf_adds(&line, "succeeded");
		add_others(&line, ", with ", screening);
	}
	summary->line = fg_screening_sanitize(screening, line.data, FG_MAX_TRACEBACK);
	fg_buf_release(&line);
}

int fg_screening_decide(struct fg_screening *screening)
{
	static const int statuses[] = { [FG_SCREEN_UNKNOWN] = FG_EXIT_TROUBLE,
					[FG_SCREEN_RED] = FG_EXIT_NO,
					[FG_SCREEN_GREEN] = FG_EXIT_OK };
	const struct fg_map *cells = &screening->run.cells;

	judge_failures(screening);
	if (screening->suite_run) {
		screening->needs_suite |= fg_missing_skipped_after_failure(screening) != NULL;
		fg_suite_retry(screening);
	} else {
		fg_problems_find(screening);
	}
	fg_calls_make(screening);
	list_to_fix(screening);
	list_passed(screening);
	set_verdict(screening);
	screening->summary.tests = fg_map_count(&screening->run.tests);
	screening->summary.job =
		fg_screening_job(screening, fg_map_count(cells) == 1 ? fg_map_key(cells, 0) : "");
	return statuses[screening->summary.verdict];
}
