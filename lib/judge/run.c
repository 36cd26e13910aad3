#include "judge/run.h"

#include "stats/history/failure_modes.h"
#include "stats/history/pack.h"

#include <stdlib.h>

/* The comparison needs the history, and qsort() passes it no context. */
static _Thread_local const struct fg_history *sorting;

/* Within one try a failure comes first, since tests that share a name pass only if all do. */
static int compare_results(const void *left, const void *right)
{
	struct fg_result a = ((const struct fg_judge_result *)left)->result;
	struct fg_result b = ((const struct fg_judge_result *)right)->result;

	if (a.job != b.job)
		return FG_COMPARE(sorting->jobs.items[a.job].rank, sorting->jobs.items[b.job].rank);
	if (a.try != b.try)
		return FG_COMPARE((int)a.try, (int)b.try);
	if (!fg_result_is_failure(a) || !fg_result_is_failure(b))
		return fg_result_is_failure(b) - fg_result_is_failure(a);
	return fg_failure_mode_compare(sorting, &sorting->failure_modes.items[a.failure_mode],
				       &sorting->failure_modes.items[b.failure_mode]);
}

static bool is_wanted(const struct fg_history *history, struct fg_result result, uint32_t from)
{
	return result.status != FG_SKIP && !result.isolated &&
	       history->jobs.items[result.job].run >= from;
}

/* A counting sort by run. The tests are taken by name, and so stay in that order within a run. */
struct fg_judge_run fg_judge_run_new(struct fg_history *history, uint32_t from)
{
	size_t runs = history->runs.count;
	struct fg_judge_run run = { .history = history,
				    .result_starts = fg_alloc(runs + 2, sizeof(size_t)),
				    .rank_starts = fg_alloc(runs + 1, sizeof(size_t)) };
	uint32_t *order = fg_map_sorted(&history->test_names);
	size_t *next = run.result_starts + 1;

	for (size_t t = 0; t < history->tests.count; t++) {
		struct fg_test *test = &history->tests.items[t];

		fg_pack_load_runs(test, from, FG_NONE);
		for (size_t i = 0; i < test->results.count; i++)
			next[history->jobs.items[test->results.items[i].job].run + 1] +=
				is_wanted(history, test->results.items[i], from);
	}
	for (size_t i = 0; i < history->jobs.count; i++)
		run.rank_starts[history->jobs.items[i].run + 1]++;
	for (size_t i = 0; i < runs; i++) {
		next[i + 1] += next[i];
		run.rank_starts[i + 1] += run.rank_starts[i];
	}
	run.all_results = fg_alloc(next[runs], sizeof(*run.all_results));
	for (size_t t = 0; t < history->tests.count; t++) {
		const struct fg_test *test = &history->tests.items[order[t]];

		for (size_t i = 0; i < test->results.count; i++) {
			struct fg_result result = test->results.items[i];

			if (is_wanted(history, result, from))
				run.all_results[next[history->jobs.items[result.job].run]++] =
					(struct fg_judge_result){ order[t], result };
		}
	}
	free(order);
	return run;
}

void fg_judge_run_release(struct fg_judge_run *run)
{
	free(run->tests.items);
	free(run->outcomes.items);
	free(run->result_starts);
	free(run->rank_starts);
	free(run->all_results);
}

static void add_result(struct fg_judge_outcome *outcome, const struct fg_history *history,
		       const struct fg_judge_result *results, size_t at)
{
	struct fg_result result = results[at].result, first = results[outcome->first].result;
	bool same_try = outcome->count++ && results[at - 1].result.job == result.job &&
			results[at - 1].result.try == result.try;

	if (same_try)
		return;
	outcome->tries++;
	if (!fg_result_is_failure(result)) {
		outcome->passed = true;
		outcome->passed_at_once |= history->jobs.items[result.job].attempt ==
					   history->jobs.items[first.job].attempt;
	} else if (outcome->mode == FG_NONE) {
		outcome->mode = result.failure_mode;
		outcome->job = result.job;
	}
}

/* Whether that job was run again, and was green with no report. */
static bool passed_unreported(const struct fg_history *history, const struct fg_job *failed)
{
	for (const struct fg_job *job = failed; job->next_in_cell != FG_NONE;) {
		job = &history->jobs.items[job->next_in_cell];
		if (job->run != failed->run)
			break;
		if (job->name == failed->name && job->passes_inferred)
			return true;
	}
	return false;
}

static void add_test(struct fg_judge_run *run, size_t first, size_t end)
{
	struct fg_judge_test test = { run->results[first].test, .first = run->outcomes.count };

	for (size_t i = first + 1; i < end; i++)
		if (compare_results(&run->results[i - 1], &run->results[i]) > 0)
			fg_sort(&run->results[first], end - first, sizeof(*run->results),
				compare_results);
	for (size_t at = first; at < end; test.count++) {
		uint32_t job = run->results[at].result.job;
		struct fg_judge_outcome outcome = { .cell = run->history->jobs.items[job].cell,
						    .job = job,
						    .mode = FG_NONE,
						    .first = at };

		while (at < end &&
		       run->history->jobs.items[run->results[at].result.job].cell == outcome.cell)
			add_result(&outcome, run->history, run->results, at++);
		if (fg_judge_outcome_failed(&outcome) &&
		    passed_unreported(run->history, &run->history->jobs.items[outcome.job])) {
			outcome.passed = true;
			outcome.tries++;
		}
		test.failing += fg_judge_outcome_failed(&outcome);
		FG_PUSH(run->outcomes, outcome);
	}
	FG_PUSH(run->tests, test);
}

void fg_judge_run_load(struct fg_judge_run *run, uint32_t number)
{
	size_t count = run->result_starts[number + 1] - run->result_starts[number];

	sorting = run->history;
	run->number = number;
	run->first_rank = run->rank_starts[number];
	run->end_rank = run->rank_starts[number + 1];
	run->results = run->all_results + run->result_starts[number];
	run->tests.count = run->outcomes.count = 0;
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && run->results[end].test == run->results[first].test)
			end++;
		add_test(run, first, end);
	}
}
