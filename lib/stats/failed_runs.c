#include "stats/failed_runs.h"

#include "stats/evidence/place.h"

#include <stdlib.h>

/* A few tests pass even when nothing works: those that are expected to fail, or touch nothing. */
static const double whole_share = 0.9;

enum {
	FEWEST_TESTS = 10,	     /* a run with fewer failing tests does not fail whole */
	MOST_WITHOUT_EXAMPLES = 250, /* up to so many like tests all get records */
	EXAMPLES = 20,		     /* of a larger set, only so many do */
};

struct run_count {
	uint32_t failed;	/* how many tests failed in the run */
	uint32_t still_failing; /* how many of those have not passed since */
	bool lists_tests, whole;
};

/* Tests with the same example key that failed in the same runs. */
struct alike {
	uint32_t tests, examples;
	uint32_t first; /* the first example */
};

static uint32_t run_of(const struct fg_analysis *analysis, const fg_failed_jobs *failed, size_t i)
{
	return analysis->history->jobs.items[failed->items[i].job].run;
}

/* Whether the test's failed job number `i` is its first in that run. */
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
 * A run that is known only from the failures in its logs always seems to have failed entirely. So
 * its failures are also compared with the size of the last run that had a full report.
 */
static void mark_failed_whole(struct run_count *runs, const struct fg_analysis *analysis)
{
	const struct fg_history *history = analysis->history;
	uint32_t last_full_size = FG_NONE;

	for (size_t i = 0; i < history->jobs.count; i++)
		runs[history->jobs.items[i].run].lists_tests |=
			fg_job_lists_tests(&history->jobs.items[i]);
	for (size_t run = 0; run < history->runs.count; run++) {
		uint32_t size = analysis->run_sizes[run];

		if (runs[run].lists_tests && history->runs.items[run].mainline)
			last_full_size = size;
		runs[run].whole = runs[run].failed >= FEWEST_TESTS &&
				  runs[run].failed >= whole_share * FG_MAX(size, last_full_size);
	}
}

/* The number of the test's set in `keys`, or FG_NONE if it needs a record of its own. */
static uint32_t set_of(struct fg_map *keys, const struct fg_analysis *analysis,
		       const struct run_count *runs, uint32_t test)
{
	const fg_failed_jobs *failed = &analysis->failed_jobs[test];
	struct fg_buf key = { 0 };

	if (!analysis->tests[test].example_key || !failed->count)
		return FG_NONE;
	for (size_t i = 0; i < failed->count; i++)
		if (!runs[run_of(analysis, failed, i)].whole)
			return FG_NONE;
	fg_buf_adds(&key, analysis->tests[test].example_key);
	for (size_t i = 0; i < failed->count; i++)
		if (begins_run(analysis, failed, i))
			fg_buf_addf(&key, " %u", run_of(analysis, failed, i));
	uint32_t number = fg_map_adds(keys, key.data);

	fg_buf_release(&key);
	return number;
}

/*
 * Returns whether the test is omitted. One with a ticket never is, since closing that takes a
 * record.
 */
static bool add_to_set(struct alike *set, struct fg_analysis *analysis, uint32_t test)
{
	struct fg_test_analysis *result = &analysis->tests[test];
	const char *name = fg_map_key(&analysis->history->test_names, test);

	if (!set->examples)
		set->first = test;
	result->alike = fg_map_key(&analysis->history->test_names, set->first);
	result->omitted = set->examples == EXAMPLES &&
			  fg_map_finds(&analysis->settings->acted_on, name) == FG_NONE;
	set->examples += set->examples < EXAMPLES;
	analysis->tests[set->first].more_tests += result->omitted;
	return result->omitted;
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

		if (number != FG_NONE && sets[number].tests > MOST_WITHOUT_EXAMPLES)
			omitted += add_to_set(&sets[number], analysis, analysis->order[i]);
	}
	fg_map_release(&keys);
	free(sets);
	free(set_numbers);
	return omitted;
}

/* Whether it failed whole, and most of those tests still fail. */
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
	mark_failed_whole(runs, analysis);
	set_failed_whole(summary, analysis, runs);
	long omitted = pick_examples(analysis, runs);

	if (omitted)
		fg_json_set_count(summary, "omitted_tests", omitted);
	free(runs);
}
