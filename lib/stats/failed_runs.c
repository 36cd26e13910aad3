#include "stats/failed_runs.h"

#include "stats/analysis.h"
#include "stats/evidence/place.h"

#include <stdlib.h>

/* A few tests pass even when nothing works: those that are expected to fail, or touch nothing. */
static const double whole_share = 0.9;

enum {
	FEWEST_TESTS = 10, /* in a run that can be said to fail whole */
	MOST_ALIKE = 250,  /* so many tests that are alike still get a record each */
	EXAMPLES = 20,	   /* of a larger number, so many do */
};

struct run_count {
	uint32_t failed, still_failing; /* tests; the latter have not passed since */
	bool lists_tests, whole;
};

struct alike {
	uint32_t tests, examples;
	uint32_t first; /* the first example */
};

void fg_run_sizes_count(struct fg_run_sizes *sizes, const struct fg_history *history, uint32_t test)
{
	const struct fg_result *rows = history->tests.items[test].results.items;
	size_t count = history->tests.items[test].results.count;

	if (!sizes->tests) {
		sizes->tests = fg_alloc(history->runs.count, sizeof(*sizes->tests));
		sizes->last_test = fg_alloc(history->runs.count, sizeof(*sizes->last_test));
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t run = history->jobs.items[rows[i].job].run;

		if (rows[i].status == FG_SKIP || rows[i].isolated)
			continue;
		sizes->tests[run] += sizes->last_test[run] != test + 1;
		sizes->last_test[run] = test + 1;
	}
}

void fg_run_sizes_release(struct fg_run_sizes *sizes)
{
	free(sizes->tests);
	free(sizes->last_test);
}

uint32_t fg_timeline_failing_since(const struct fg_timeline *timeline)
{
	uint32_t since = FG_NONE;

	for (size_t i = 0; i < timeline->cells.count; i++) {
		const struct fg_cell_history *cell = &timeline->cells.items[i];

		if (cell->streak)
			since = FG_MIN(since, timeline->cell_runs.items[cell->streak_start].run);
	}
	return since;
}

static bool may_be_flake(const struct fg_timeline *timeline)
{
	uint32_t transient_run = FG_NONE;

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (!fg_cell_run_is_transient(timeline, cell_run))
			continue;
		if (cell_run->outcome == FG_CELL_FAILED_AND_PASSED ||
		    (transient_run != FG_NONE && transient_run != cell_run->run))
			return true;
		transient_run = cell_run->run;
	}
	return timeline->rerun_passes.count > 0;
}

/* Tests that have failed again and again from their first run are told apart by signature alone. */
static const char *signature_from_birth(const struct fg_timeline *timeline)
{
	const struct fg_history *history = timeline->history;
	const struct fg_cell_run *first = NULL;

	for (size_t at = 0; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (cell_run->outcome == FG_CELL_PASSED && (!first || cell_run->run != first->run))
			break;
		if (!cell_run->raw.failures)
			continue;
		if (!first)
			first = cell_run;
		if (cell_run->run == first->run)
			continue;
		const struct fg_result *row = &timeline->test->results.items[first->first];

		while (!fg_result_is_failure(*row))
			row++;
		return fg_map_key(&history->signatures,
				  history->failure_modes.items[row->failure_mode].signature);
	}
	return "";
}

/* Follows fg-classify, to the rounding, so that no break has only unclear tests for examples. */
static const char *reading_of(const struct fg_timeline *timeline,
			      const struct fg_assessment *assessment)
{
	const struct fg_change_point *change = &assessment->change;
	long failures = 0;

	if (fg_round_chance(assessment->broken) + fg_round_chance(assessment->risen) < 0.5)
		return "steady";
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (fg_scope_has(&change->scope, cell_run->cell) &&
		    (change->onset == FG_NONE || cell_run->run >= change->onset))
			failures += cell_run->counted.failures;
	}
	if (failures < 2)
		return "changing";
	return assessment->broken >= assessment->risen ? "broken" : "risen";
}

char *fg_example_key(const struct fg_timeline *timeline, const struct fg_assessment *assessment)
{
	if (may_be_flake(timeline))
		return NULL;
	return fg_format("%s %s %s", reading_of(timeline, assessment),
			 fg_timeline_failing_since(timeline) == FG_NONE ? "passing" : "failing",
			 signature_from_birth(timeline));
}

static uint32_t run_of(const struct fg_analysis *analysis, const fg_failed_jobs *failed, size_t i)
{
	return analysis->history->jobs.items[failed->items[i].job].run;
}

static bool begins_run(const struct fg_analysis *analysis, const fg_failed_jobs *failed, size_t i)
{
	return !i || run_of(analysis, failed, i) != run_of(analysis, failed, i - 1);
}

static void count_failed_tests(struct run_count *runs, const struct fg_analysis *analysis)
{
	for (size_t test = 0; test < analysis->history->tests.count; test++) {
		const fg_failed_jobs *failed = &analysis->failed_jobs[test];

		for (size_t i = 0; i < failed->count; i++) {
			uint32_t run = run_of(analysis, failed, i);

			if (!begins_run(analysis, failed, i))
				continue;
			runs[run].failed++;
			runs[run].still_failing += run >= analysis->tests[test].failing_since;
		}
	}
}

/*
 * Failures that were taken from a red job's log are all that its run seems to hold. So a run with
 * no other results must also be about as large as the last one that had some.
 */
static void mark_whole(struct run_count *runs, const struct fg_analysis *analysis)
{
	const struct fg_history *history = analysis->history;
	uint32_t last_listed = FG_NONE;

	for (size_t i = 0; i < history->jobs.count; i++)
		runs[history->jobs.items[i].run].lists_tests |=
			fg_job_lists_tests(&history->jobs.items[i]);
	for (size_t run = 0; run < history->runs.count; run++) {
		uint32_t size = analysis->run_sizes[run];

		if (runs[run].lists_tests && history->runs.items[run].mainline)
			last_listed = size;
		runs[run].whole = runs[run].failed >= FEWEST_TESTS &&
				  runs[run].failed >= whole_share * FG_MAX(size, last_listed);
	}
}

/* The number of the test's set among `keys`, or FG_NONE if it has evidence of its own. */
static uint32_t set_of(struct fg_map *keys, const struct fg_analysis *analysis,
		       const struct run_count *runs, uint32_t test)
{
	const fg_failed_jobs *failed = &analysis->failed_jobs[test];
	struct fg_buf key = { 0 };

	if (!analysis->tests[test].likeness || !failed->count)
		return FG_NONE;
	for (size_t i = 0; i < failed->count; i++)
		if (!runs[run_of(analysis, failed, i)].whole)
			return FG_NONE;
	fg_buf_adds(&key, analysis->tests[test].likeness);
	for (size_t i = 0; i < failed->count; i++)
		if (begins_run(analysis, failed, i))
			fg_buf_addf(&key, " %u", run_of(analysis, failed, i));
	uint32_t number = fg_map_adds(keys, key.data);

	fg_buf_release(&key);
	return number;
}

/* Returns whether the test is omitted. One with a ticket is not: closing that takes a record. */
static bool join_set(struct alike *set, struct fg_analysis *analysis, uint32_t test)
{
	struct fg_test_analysis *subject = &analysis->tests[test];
	const char *name = fg_map_key(&analysis->history->test_names, test);

	if (!set->examples)
		set->first = test;
	subject->alike = fg_map_key(&analysis->history->test_names, set->first);
	subject->omitted = set->examples == EXAMPLES &&
			   fg_map_finds(&analysis->settings->acted_on, name) == FG_NONE;
	set->examples += set->examples < EXAMPLES;
	analysis->tests[set->first].more_tests += subject->omitted;
	return subject->omitted;
}

/* Returns how many tests are omitted. The examples are the first by name, so they seldom change. */
static long pick_examples(struct fg_analysis *analysis, const struct run_count *runs)
{
	size_t tests = analysis->history->tests.count;
	uint32_t *set_numbers = fg_alloc(tests, sizeof(*set_numbers));
	struct alike *sets = fg_alloc(tests, sizeof(*sets));
	struct fg_map keys = { 0 };
	long omitted = 0;

	for (uint32_t test = 0; test < tests; test++)
		if ((set_numbers[test] = set_of(&keys, analysis, runs, test)) != FG_NONE)
			sets[set_numbers[test]].tests++;
	for (size_t i = 0; i < tests; i++) {
		uint32_t number = set_numbers[analysis->order[i]];

		if (number != FG_NONE && sets[number].tests > MOST_ALIKE)
			omitted += join_set(&sets[number], analysis, analysis->order[i]);
	}
	fg_map_release(&keys);
	free(sets);
	free(set_numbers);
	return omitted;
}

static bool is_ongoing(const struct run_count *run)
{
	return run->whole && run->still_failing * 2 > run->failed;
}

/* Describes the latest run that failed whole, preferring one whose tests still fail. */
static void set_failed_whole(cJSON *summary, const struct fg_analysis *analysis,
			     const struct run_count *runs)
{
	uint32_t chosen = FG_NONE;
	long ongoing = 0;

	for (uint32_t run = 0; run < analysis->history->runs.count; run++) {
		if (is_ongoing(&runs[run]) || (runs[run].whole && !ongoing))
			chosen = run;
		ongoing += is_ongoing(&runs[run]);
	}
	if (chosen == FG_NONE)
		return;
	cJSON *whole = fg_place_write_run(summary, "failed_whole", analysis->history, chosen);

	fg_json_set_count(whole, "tests", analysis->run_sizes[chosen]);
	fg_json_set_count(whole, "failing_tests", runs[chosen].failed);
	fg_json_set_count(whole, "streak", ongoing);
}

void fg_failed_runs_analyse(struct fg_analysis *analysis, cJSON *summary)
{
	struct run_count *runs = fg_alloc(analysis->history->runs.count, sizeof(*runs));

	count_failed_tests(runs, analysis);
	mark_whole(runs, analysis);
	set_failed_whole(summary, analysis, runs);
	long omitted = pick_examples(analysis, runs);

	if (omitted)
		fg_json_set_count(summary, "omitted_tests", omitted);
	free(runs);
}
