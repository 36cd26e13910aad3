#include "screen/inputs/expected.h"

#include "ci_env/shard.h"
#include "stats/history/pack.h"
#include "stats/history/shards.h"

#include <math.h>
#include <stdlib.h>

enum { RECENT_JOBS = 9 };

struct job_count {
	long tests, shared;
	uint32_t last_test; /* the last test counted, plus one, so that retries count once */
};

struct counter {
	struct job_count *jobs;
	uint32_t test;
	bool shared;
};

static void count_result(void *context, struct fg_result result)
{
	struct counter *counter = context;
	struct job_count *job = &counter->jobs[result.job];

	if (result.status != FG_SKIP && !result.isolated && job->last_test != counter->test + 1)
		*job = (struct job_count){ job->tests + 1, job->shared + counter->shared,
					   counter->test + 1 };
}

/*
 * By job: how many tests it ran, and how many of those this run's cell ran too. Only first attempts
 * on the mainline are counted and, unless `any_cell`, only those of that cell or its other shards.
 */
static struct job_count *count_jobs(const struct fg_past_runs *past, const char *cell,
				    bool any_cell)
{
	const struct fg_history *history = &past->history;
	struct counter counter = { .jobs = fg_alloc(history->jobs.count, sizeof(*counter.jobs)) };
	bool *counted = fg_alloc(history->jobs.count, sizeof(*counted));
	uint32_t own_cell = fg_shards_cell_of(history, cell);

	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		counted[i] = (any_cell || job->cell == own_cell) && job->attempt <= 1 &&
			     fg_past_runs_is_mainline_job(past, job);
	}
	struct fg_job_filter filter = fg_job_filter_new(history, counted);

	for (; counter.test < history->tests.count; counter.test++) {
		counter.shared = fg_run_results_has(
			past->run, fg_map_key(&history->test_names, counter.test), cell);
		fg_test_visit_jobs(&history->tests.items[counter.test], &filter, count_result,
				   &counter);
	}
	fg_job_filter_release(&filter);
	free(counted);
	return counter.jobs;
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

	return jobs[number].shared && (!cell || fg_equal(job->text[FG_COL_CELL], cell));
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

		if (job->cell != cell || !jobs[number].tests)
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
 * The fewest tests that a shard may get from a split that changes. An uneven one, such as by hash,
 * can give fewer than it has so far. `counts` is sorted, and not empty.
 */
static long fewest_by_chance(const long *counts, size_t count)
{
	enum { DEVIATIONS = 3 };
	double mean = 0, variance = 0;

	for (size_t i = 0; i < count; i++)
		mean += (double)counts[i] / (double)count;
	for (size_t i = 0; i < count; i++)
		variance += pow((double)counts[i] - mean, 2) / (double)count;
	long fewest = lround(mean - DEVIATIONS * sqrt(variance));

	return FG_MIN(counts[0], FG_MAX(fewest, (counts[0] + 1) / 2));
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

		expected.tests = settled ? usual : fewest_by_chance(counts.items, counts.count);
		expected.missing =
			settled ? jobs[share->own_job].tests - jobs[share->own_job].shared
				: FG_MAX(usual - ran, 0L);
	}
	free(counts.items);
	return expected;
}

struct fg_expected_count fg_expected_count(const struct fg_past_runs *past, const char *cell)
{
	struct job_count *jobs = count_jobs(past, cell, false);
	struct fg_expected_count expected;
	struct share share;

	if (find_share(&share, past, jobs, cell)) {
		expected = count_of_share(&past->history, &share, jobs);
		free(share.recent);
	} else if (!(expected = median_count(past, jobs, cell)).tests) {
		free(jobs);
		jobs = count_jobs(past, cell, true);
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

/* What one test did in the recent jobs. */
struct presence {
	const struct fg_history *history;
	uint32_t job, run; /* where it is looked for; either may be FG_NONE */
	bool in_job, in_run, skipped;
};

static void note_presence(void *context, struct fg_result result)
{
	struct presence *presence = context;

	if (result.isolated)
		return;
	presence->skipped |= result.status == FG_SKIP;
	presence->in_job |= result.job == presence->job;
	presence->in_run |= presence->history->jobs.items[result.job].run == presence->run;
}

/*
 * The tests that this run lacks, that none of the `recent` jobs skipped, and that ran in `job` or
 * in a recent job of `run`. Each is a copy of `model`, whose `other_shard` holds only outside
 * `job`.
 */
static fg_expected_tests find_absent(const struct fg_past_runs *past, const char *cell,
				     const bool *recent, uint32_t job, uint32_t run,
				     struct fg_expected_test model)
{
	const struct fg_history *history = &past->history;
	struct fg_job_filter filter = fg_job_filter_new(history, recent);
	fg_expected_tests absent = { 0 };

	for (uint32_t number = 0; number < history->tests.count; number++) {
		struct presence presence = { .history = history, .job = job, .run = run };
		struct fg_expected_test test = model;

		test.test = fg_map_key(&history->test_names, number);
		test.file = history->tests.items[number].file;
		if (fg_run_results_has(past->run, test.test, cell))
			continue;
		fg_test_visit_jobs(&history->tests.items[number], &filter, note_presence,
				   &presence);
		test.other_shard &= !presence.in_job;
		if (!presence.skipped && (presence.in_job || presence.in_run))
			FG_PUSH(absent, test);
	}
	fg_job_filter_release(&filter);
	return absent;
}

static fg_expected_tests absent_from_job(const struct fg_past_runs *past, const char *cell,
					 const struct job_count *jobs,
					 const struct fg_map *ancestors)
{
	const struct fg_history *history = &past->history;
	bool *recent = fg_alloc(history->jobs.count, sizeof(*recent));
	uint32_t newest = latest_jobs(past, jobs, cell, ancestors, recent);

	if (newest == FG_NONE)
		newest = latest_jobs(past, jobs, cell, NULL, recent);
	bool same_cell = newest != FG_NONE;

	if (!same_cell) {
		struct job_count *all_jobs = count_jobs(past, cell, true);

		newest = latest_jobs(past, all_jobs, NULL, NULL, recent);
		free(all_jobs);
	}
	fg_expected_tests absent = find_absent(past, cell, recent, newest, FG_NONE,
					       (struct fg_expected_test){ .same_cell = same_cell });

	free(recent);
	return absent;
}

static fg_expected_tests absent_from_shard(const struct fg_past_runs *past, const char *cell,
					   const struct share *share)
{
	return find_absent(past, cell, share->recent, share->own_job, share->newest_run,
			   (struct fg_expected_test){ .same_cell = true,
						      .may_have_moved = true,
						      .other_shard = share->own_job != FG_NONE });
}

static int compare_absent(const void *left, const void *right)
{
	return fg_natural_compare(((const struct fg_expected_test *)left)->test,
				  ((const struct fg_expected_test *)right)->test);
}

fg_expected_tests fg_expected_but_not_run(const struct fg_past_runs *past, const char *cell,
					  const struct fg_map *ancestors)
{
	struct job_count *jobs = count_jobs(past, cell, false);
	struct share share = { 0 };
	fg_expected_tests absent =
		find_share(&share, past, jobs, cell) && share.newest_run != FG_NONE
			? absent_from_shard(past, cell, &share)
			: absent_from_job(past, cell, jobs, ancestors);

	FG_SORT(absent, compare_absent);
	free(share.recent);
	free(jobs);
	return absent;
}
