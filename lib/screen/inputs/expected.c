#include "screen/inputs/expected.h"

#include "ci_env/job.h"
#include "stats/history/shards.h"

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

/* The current job as a shard, and the jobs of its cell that it is compared with. */
struct share {
	uint32_t name;	     /* in the history's `job_names`, or FG_NONE */
	long index, shards;  /* the latter is 0 if unknown */
	bool *recent;	     /* by job: it is of the latest runs */
	uint32_t newest_run; /* or FG_NONE */
	uint32_t own_job;    /* the latest of those with this very name, or FG_NONE */
};

/* A cell may run several suites, so some job of it must have a test in common with this run. */
static void find_recent_shards(struct share *share, const struct fg_past_runs *past,
			       const struct job_count *jobs, uint32_t cell)
{
	const struct fg_history *history = &past->history;
	uint32_t run = FG_NONE;
	long runs = 0, shared = 0;

	for (size_t rank = history->jobs.count; rank--;) {
		uint32_t number = history->ranked_jobs.items[rank];
		const struct fg_job *job = &history->jobs.items[number];

		if (job->cell != cell || !jobs[number].tests || job->attempt > 1 ||
		    !fg_past_runs_is_mainline_job(past, job))
			continue;
		if (job->run != run && ++runs > RECENT_JOBS)
			break;
		run = job->run;
		share->recent[number] = true;
		shared += jobs[number].shared;
		if (share->newest_run == FG_NONE)
			share->newest_run = run;
		if (share->own_job == FG_NONE && job->name == share->name)
			share->own_job = number;
	}
	if (!shared)
		share->newest_run = FG_NONE;
}

/* Returns false if the job is no shard. Otherwise the caller frees `recent`. */
static bool find_share(struct share *share, const struct fg_past_runs *past,
		       const struct job_count *jobs, const char *name)
{
	const struct fg_history *history = &past->history;
	struct fg_shard shard;

	if (!fg_shards_find(history, name, &shard))
		shard = (struct fg_shard){ 0 };
	if (!shard.end && !fg_ci_env_shards())
		return false;
	*share = (struct share){ fg_map_finds(&history->job_names, name),
				 shard.index,
				 shard.total ? shard.total : fg_ci_env_shards(),
				 fg_alloc(history->jobs.count, sizeof(bool)),
				 FG_NONE,
				 FG_NONE };
	find_recent_shards(share, past, jobs, fg_shards_cell_of(history, name));
	return true;
}

/* Whether this job has a test that was another shard's when its own name last ran. */
static bool tests_moved_in(const struct fg_history *history, const struct share *share,
			   const struct job_count *jobs)
{
	for (size_t i = 0; i < history->jobs.count; i++)
		if (share->recent[i] && i != share->own_job && jobs[i].shared &&
		    history->jobs.items[i].run == history->jobs.items[share->own_job].run)
			return true;
	return false;
}

/*
 * While a shard keeps its tests, it is held to its own count. Once they move, any shard's count may
 * become its own, so the smallest holds. Counts shrink as the shards grow in number, and if nothing
 * says how many there are now, they may have doubled.
 */
static struct fg_expected_count count_of_share(const struct fg_history *history,
					       const struct share *share,
					       const struct job_count *jobs)
{
	bool settled =
		share->own_job != FG_NONE && !history->names[share->name].tests_move &&
		(!share->shards || share->shards == history->jobs.items[share->own_job].shards) &&
		!tests_moved_in(history, share, jobs);
	FG_ARRAY(long) counts = { 0 };
	struct fg_expected_count expected = { 0 };
	long ran = 0;

	for (size_t i = 0; i < history->jobs.count && share->newest_run != FG_NONE; i++) {
		const struct fg_job *job = &history->jobs.items[i];
		long now =
			share->shards ? share->shards : FG_MAX(share->index, 2 * (long)job->shards);

		if (!share->recent[i] || (settled && job->name != share->name))
			continue;
		ran += job->run == share->newest_run ? jobs[i].shared : 0;
		FG_PUSH(counts, jobs[i].tests * job->shards / FG_MAX(now, (long)job->shards));
	}
	FG_SORT(counts, compare_counts);
	if (counts.count) {
		long usual = counts.items[counts.count / 2];

		expected.tests = settled ? usual : counts.items[0];
		expected.missing =
			settled ? jobs[share->own_job].tests - jobs[share->own_job].shared
				: FG_MAX(usual - ran, 0L);
	}
	free(counts.items);
	return expected;
}

struct fg_expected_count fg_expected_count(const struct fg_past_runs *past, const char *cell)
{
	struct job_count *jobs = count_jobs(past, cell);
	struct fg_expected_count expected;
	struct share share;

	if (find_share(&share, past, jobs, cell)) {
		expected = count_of_share(&past->history, &share, jobs);
		free(share.recent);
	} else if (!(expected = median_count(past, jobs, cell)).tests) {
		expected = median_count(past, jobs, NULL);
	}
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

static fg_expected_tests absent_from_job(const struct fg_past_runs *past, const char *cell,
					 const struct job_count *jobs,
					 const struct fg_map *ancestors)
{
	const struct fg_history *history = &past->history;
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
			FG_PUSH(absent, (struct fg_expected_test){ name, test->file,
								   .same_cell = same_cell });
	}
	free(recent);
	return absent;
}

/* The job that ran the test in the newest run, this shard's own if it can; NULL after any skip. */
static const struct fg_job *last_shard_of(const struct fg_history *history,
					  const struct fg_test *test, const struct share *share)
{
	const struct fg_job *found = NULL;

	for (size_t i = 0; i < test->results.count && history->jobs.items; i++) {
		struct fg_result result = test->results.items[i];
		const struct fg_job *job = &history->jobs.items[result.job];

		if (!share->recent[result.job] || result.isolated)
			continue;
		if (result.status == FG_SKIP)
			return NULL;
		if (result.job == share->own_job || (!found && job->run == share->newest_run))
			found = job;
	}
	return found;
}

static fg_expected_tests absent_from_shard(const struct fg_past_runs *past, const char *cell,
					   const struct share *share)
{
	const struct fg_history *history = &past->history;
	fg_expected_tests absent = { 0 };

	for (uint32_t number = 0; number < history->tests.count; number++) {
		const struct fg_test *test = &history->tests.items[number];
		const char *name = fg_map_key(&history->test_names, number);
		const struct fg_job *job = last_shard_of(history, test, share);

		if (job && !fg_run_results_has(past->run, name, cell))
			FG_PUSH(absent,
				(struct fg_expected_test){
					name, test->file, .same_cell = true, .may_have_moved = true,
					.other_shard = share->own_job != FG_NONE &&
						       job->name != share->name });
	}
	return absent;
}

fg_expected_tests fg_expected_but_not_run(const struct fg_past_runs *past, const char *cell,
					  const struct fg_map *ancestors)
{
	struct job_count *jobs = count_jobs(past, cell);
	struct share share = { 0 };
	fg_expected_tests absent =
		find_share(&share, past, jobs, cell) && share.newest_run != FG_NONE
			? absent_from_shard(past, cell, &share)
			: absent_from_job(past, cell, jobs, ancestors);

	free(share.recent);
	free(jobs);
	return absent;
}
