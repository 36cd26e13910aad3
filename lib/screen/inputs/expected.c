#include "screen/inputs/expected.h"

#include <stdlib.h>

enum { RECENT_JOBS = 9 };

struct job_count {
	long tests, shared;
	uint32_t last_test; /* the last test counted, plus one, so that retries count once */
};

/* By job: how many tests it ran, and how many of those this run's cell ran too. */
static struct job_count *count_jobs(const struct fg_past_runs *past, const char *cell)
{
	const struct fg_history *history = &past->history;
	struct job_count *jobs = fg_alloc(history->jobs.count, sizeof(*jobs));

	for (uint32_t number = 0; number < history->tests.count; number++) {
		const struct fg_test *test = &history->tests.items[number];
		bool shared = fg_run_results_has(past->run,
						 fg_map_key(&history->test_names, number), cell);

		for (size_t i = 0; i < test->results.count; i++) {
			struct fg_result result = test->results.items[i];
			struct job_count *job_count = &jobs[result.job];

			if (result.status == FG_SKIP || result.isolated ||
			    job_count->last_test == number + 1)
				continue;
			*job_count = (struct job_count){ job_count->tests + 1,
							 job_count->shared + shared, number + 1 };
		}
	}
	return jobs;
}

static int compare_counts(const void *left, const void *right)
{
	return FG_COMPARE(*(const long *)left, *(const long *)right);
}

/* The jobs of this suite are those that share a test with it. A NULL `cell` stands for any. */
static bool is_comparable(const struct fg_past_runs *past, const struct job_count *jobs,
			  uint32_t number, const char *cell)
{
	const struct fg_job *job = &past->history.jobs.items[number];

	return jobs[number].shared && job->attempt <= 1 &&
	       fg_past_runs_is_mainline_job(past, job) &&
	       (!cell || fg_equal(job->text[FG_COL_CELL], cell));
}

static struct fg_expected_count median_count(const struct fg_past_runs *past,
					     const struct job_count *jobs, const char *cell)
{
	const struct fg_history *history = &past->history;
	struct fg_expected_count expected = { 0 };
	long counts[RECENT_JOBS];
	size_t found = 0;

	for (size_t rank = history->jobs.count; rank-- && found < RECENT_JOBS;) {
		uint32_t number = history->ranked_jobs.items[rank];

		if (!is_comparable(past, jobs, number, cell))
			continue;
		if (!found)
			expected.missing = jobs[number].tests - jobs[number].shared;
		counts[found++] = jobs[number].tests;
	}
	fg_sort(counts, found, sizeof(*counts), compare_counts);
	expected.tests = found ? counts[found / 2] : 0;
	return expected;
}

struct fg_expected_count fg_expected_count(const struct fg_past_runs *past, const char *cell)
{
	struct job_count *jobs = count_jobs(past, cell);
	struct fg_expected_count expected = median_count(past, jobs, cell);

	if (!expected.tests)
		expected = median_count(past, jobs, NULL);
	free(jobs);
	return expected;
}

/* Marks the latest comparable jobs in `recent`, and returns the newest, or FG_NONE. */
static uint32_t latest_jobs(const struct fg_past_runs *past, const struct job_count *jobs,
			    const char *cell, const struct fg_map *commits, bool *recent)
{
	const struct fg_history *history = &past->history;
	uint32_t newest = FG_NONE;

	for (size_t rank = history->jobs.count, found = 0; rank-- && found < RECENT_JOBS;) {
		uint32_t number = history->ranked_jobs.items[rank];
		const char *commit = history->jobs.items[number].text[FG_COL_COMMIT];

		if (!is_comparable(past, jobs, number, cell) ||
		    (commits && fg_map_finds(commits, commit) == FG_NONE))
			continue;
		recent[number] = true;
		if (!found++)
			newest = number;
	}
	return newest;
}

static bool always_ran(const struct fg_test *test, uint32_t newest, const bool *recent)
{
	bool ran = false;

	for (size_t i = 0; i < test->results.count; i++) {
		struct fg_result result = test->results.items[i];

		if (result.status == FG_SKIP && recent[result.job])
			return false;
		ran |= result.job == newest && !result.isolated;
	}
	return ran;
}

fg_expected_tests fg_expected_but_not_run(const struct fg_past_runs *past, const char *cell,
					  const struct fg_map *ancestors)
{
	const struct fg_history *history = &past->history;
	struct job_count *jobs = count_jobs(past, cell);
	bool *recent = fg_alloc(history->jobs.count, sizeof(*recent));
	uint32_t newest = latest_jobs(past, jobs, cell, ancestors, recent);
	fg_expected_tests absent = { 0 };

	if (newest == FG_NONE)
		newest = latest_jobs(past, jobs, cell, NULL, recent);
	bool same_cell = newest != FG_NONE;

	if (!same_cell)
		newest = latest_jobs(past, jobs, NULL, NULL, recent);
	for (uint32_t number = 0; newest != FG_NONE && number < history->tests.count; number++) {
		const struct fg_test *test = &history->tests.items[number];
		const char *name = fg_map_key(&history->test_names, number);

		if (!fg_run_results_has(past->run, name, cell) && always_ran(test, newest, recent))
			FG_PUSH(absent, (struct fg_expected_test){ name, test->file, same_cell });
	}
	free(recent);
	free(jobs);
	return absent;
}
