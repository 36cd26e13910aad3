#include "screen/inputs/base_results.h"

#include "stats/history/failure_modes.h"
#include "stats/history/shards.h"

#include <stdlib.h>
#include <string.h>

/* How the test did in one run of the mainline. */
struct step {
	const struct fg_job *job;
	enum fg_base_outcome outcome;
	bool failed_alike; /* in some try, even if another passed */
	const char *message;
};

typedef FG_ARRAY(struct step) step_list;

bool fg_base_failures_cover(const struct fg_run_outcome *outcome, const struct fg_signatures *seen,
			    size_t count)
{
	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_run_try *try = &outcome->tries.items[i];

		for (size_t k = 0; k < try->failures.count; k++) {
			bool found = false;

			for (size_t n = 0; n < count && !found; n++)
				found = fg_same_failure(&try->failures.items[k], &seen[n]);
			if (!found || (!*try->message && !*try->detail))
				return false;
		}
	}
	return true;
}

static enum fg_base_outcome compare(const struct fg_history *history, struct fg_result result,
				    const struct fg_run_outcome *outcome)
{
	size_t count;

	if (!fg_result_is_failure(result))
		return FG_BASE_PASSED;
	const struct fg_signatures *seen = fg_failure_mode_signatures(
		history, &history->failure_modes.items[result.failure_mode], &count);

	return fg_base_failures_cover(outcome, seen, count) ? FG_BASE_FAILED_ALIKE
							    : FG_BASE_FAILED_OTHERWISE;
}

static int compare_steps(const void *left, const void *right)
{
	return FG_COMPARE(((const struct step *)left)->job->rank,
			  ((const struct step *)right)->job->rank);
}

/* A step for each result, oldest first. */
static step_list list_results(const struct fg_past_runs *past, const struct fg_run_outcome *outcome)
{
	const struct fg_history *history = &past->history;
	fg_past_results results = fg_past_runs_results(past, outcome->test);
	uint32_t cell = fg_shards_cell_of(history, outcome->cell);
	step_list steps = { 0 };

	for (size_t i = 0; i < results.count; i++) {
		struct fg_result result = results.items[i];
		const struct fg_job *job = &history->jobs.items[result.job];

		if (result.status == FG_SKIP || result.isolated ||
		    (*outcome->cell && job->cell != cell) ||
		    !fg_past_runs_is_mainline_job(past, job))
			continue;
		enum fg_base_outcome then = compare(history, result, outcome);
		bool alike = then == FG_BASE_FAILED_ALIKE;
		const char *message =
			alike ? history->failure_modes.items[result.failure_mode].message : NULL;

		FG_PUSH(steps, (struct step){ job, then, alike, message });
	}
	free(results.items);
	FG_SORT(steps, compare_steps);
	return steps;
}

/* Leaves a step for each run of one mainline, since each has streaks of its own. */
static void keep_runs_of(const struct fg_history *history, step_list *steps, uint32_t line)
{
	size_t kept = 0;

	for (size_t i = 0; i < steps->count; i++) {
		struct step step = steps->items[i], *last = &steps->items[kept ? kept - 1 : 0];

		if (history->runs.items[step.job->run].line != line)
			continue;
		if (!kept || last->job->run != step.job->run) {
			steps->items[kept++] = step;
			continue;
		}
		step.failed_alike = last->failed_alike |= step.failed_alike;
		if (step.outcome > last->outcome)
			*last = step;
	}
	steps->count = kept;
}

/* A history may hold short hashes. */
static bool is_at(const struct fg_job *job, const char *commit)
{
	enum { SHORTEST_HASH = 7 };
	const char *own = job->text[FG_COL_COMMIT];

	return commit && strlen(own) >= SHORTEST_HASH && fg_starts_with(commit, own);
}

/* Describes the streak that holds step number `at`, which failed alike. */
static void measure_streak(struct fg_base_results *found, const step_list *steps, size_t at)
{
	size_t first = at, end = at;

	while (first && steps->items[first - 1].outcome == FG_BASE_FAILED_ALIKE)
		first--;
	while (end < steps->count && steps->items[end].outcome == FG_BASE_FAILED_ALIKE)
		end++;
	found->streak = (long)(end - first);
	found->seen = steps->items[at].job;
	found->message = steps->items[at].message;
	found->first_bad = steps->items[first].job;
	if (first && steps->items[first - 1].outcome == FG_BASE_PASSED)
		found->last_good = steps->items[first - 1].job;
}

struct fg_base_results fg_base_results_find(const struct fg_past_runs *past,
					    const struct fg_run_outcome *outcome, const char *base)
{
	struct fg_base_results found = { 0 };
	step_list steps = list_results(past, outcome);
	uint32_t run = steps.count ? steps.items[steps.count - 1].job->run : FG_NONE;
	bool failed = false;

	for (size_t i = 0; i < steps.count; i++)
		if (is_at(steps.items[i].job, base)) {
			found.at_base = FG_MAX(found.at_base, steps.items[i].outcome);
			run = steps.items[i].job->run;
		}
	if (run != FG_NONE)
		keep_runs_of(&past->history, &steps, past->history.runs.items[run].line);
	for (size_t i = 0; i < steps.count && steps.items[i].job->run <= run; i++) {
		const struct step *step = &steps.items[i];

		failed |= step->failed_alike;
		found.failing = step->outcome == FG_BASE_PASSED ? 0 : found.failing + 1;
		found.came_and_went |= failed && step->outcome == FG_BASE_PASSED;
		if (step->job->run == run && step->outcome == FG_BASE_FAILED_ALIKE)
			measure_streak(&found, &steps, i);
	}
	free(steps.items);
	return found;
}

bool fg_base_numbers_differ(const struct fg_base_results *stored,
			    const struct fg_run_outcome *outcome)
{
	for (size_t i = 0; stored->message && i < outcome->tries.count; i++) {
		const struct fg_run_try *try = &outcome->tries.items[i];

		if (try->status != FG_PASS && !fg_equal(fg_failure_numbers(try->message).text,
							fg_failure_numbers(stored->message).text))
			return true;
	}
	return false;
}

bool fg_base_passed_in(const struct fg_past_runs *past, const struct fg_job *job, const char *test)
{
	fg_past_results results = fg_past_runs_results(past, test);
	bool passed = false;

	for (size_t i = 0; i < results.count; i++)
		passed |= &past->history.jobs.items[results.items[i].job] == job &&
			  results.items[i].status == FG_PASS;
	free(results.items);
	return passed;
}
