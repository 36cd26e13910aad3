#include "screen/inputs/past_runs.h"

#include "base/glob.h"
#include "stats/history/failure_modes.h"
#include "stats/history/pack.h"
#include "stats/history/recent.h"
#include "stats/history/shards.h"
#include "stats/timeline/timeline.h"

#include <limits.h>
#include <stdlib.h>

static bool same_as_run(const struct fg_past_runs *past, const struct fg_job *job, size_t column)
{
	return *job->text[column] && fg_equal(job->text[column], past->run->job[column]);
}

/* Whether the job is in the window and not of this very run, which the history may already hold. */
static bool is_earlier(const struct fg_past_runs *past, const struct fg_job *job)
{
	const char *branch = job->text[FG_COL_BRANCH], *ours = past->run->job[FG_COL_BRANCH];

	return job->run >= past->history.first_run &&
	       !(same_as_run(past, job, FG_COL_RUN) &&
		 (!*branch || !*ours || fg_same_branch(branch, ours)));
}

static const struct fg_run *run_of(const struct fg_past_runs *past, const struct fg_job *job)
{
	return &past->history.runs.items[job->run];
}

/* A job that passed in the merge queue is as good as the mainline's, which its code then became. */
bool fg_past_runs_is_mainline_job(const struct fg_past_runs *past, const struct fg_job *job)
{
	enum fg_run_kind kind = run_of(past, job)->kind;

	return is_earlier(past, job) &&
	       (kind == FG_RUN_MAINLINE ||
		(kind == FG_RUN_QUEUE && (!job->has_failure || job->conclusion == FG_JOB_GREEN)));
}

/* Whether the job tested some other change than this run does. */
static bool is_elsewhere(const struct fg_past_runs *past, const struct fg_job *job)
{
	long ours = fg_branch_pull_request(past->run->job[FG_COL_BRANCH]);

	return run_of(past, job)->kind != FG_RUN_MAINLINE && *past->run->job[FG_COL_BRANCH] &&
	       !fg_same_branch(job->text[FG_COL_BRANCH], past->run->job[FG_COL_BRANCH]) &&
	       !same_as_run(past, job, FG_COL_COMMIT) &&
	       (!ours || ours != fg_branch_pull_request(job->text[FG_COL_BRANCH]));
}

static bool is_before_change(const struct fg_past_runs *past, const struct fg_job *job)
{
	return fg_past_runs_is_mainline_job(past, job) && !same_as_run(past, job, FG_COL_COMMIT);
}

void fg_past_runs_start(struct fg_past_runs *past, const struct fg_run_results *run,
			const char *branch, long days)
{
	*past = (struct fg_past_runs){
		.history = { .window = { .as_of = run->time, .branch = branch, .days = days },
			     .keeps_packed = true,
			     .margin_days = FG_RECENT_MARGIN_DAYS },
		.run = run,
	};
}

void fg_past_runs_finish(struct fg_past_runs *past)
{
	struct fg_history *history = &past->history;

	fg_history_arrange(history);
	for (size_t i = 0; i < history->jobs.count && !past->has_mainline; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		past->has_mainline = job->rows && is_before_change(past, job);
		past->known |=
			past->has_mainline || (history->only_changes && job->rows &&
					       is_earlier(past, job) && is_elsewhere(past, job));
	}
}

/* One past result of a test. Lists of them are sorted by `cell_key`, and then by rank. */
struct entry {
	const struct fg_job *job;
	struct fg_result result;
	uint64_t cell_key; /* its cell, and which mainline it is on, if any */
};

typedef FG_ARRAY(struct entry) entry_list;

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->cell_key != b->cell_key ? FG_COMPARE(a->cell_key, b->cell_key)
					  : FG_COMPARE(a->job->rank, b->job->rank);
}

/* Each mainline has streaks of its own, and so has the merge queue. */
static uint64_t cell_key(const struct fg_past_runs *past, const struct fg_job *job, uint32_t cell)
{
	const struct fg_run *run = run_of(past, job);
	uint64_t line = run->kind == FG_RUN_MAINLINE ? run->line + 2 : run->kind == FG_RUN_QUEUE;

	return line << 32 | cell;
}

/* NULL if the history has no such test. */
static struct fg_test *find_test(const struct fg_past_runs *past, const char *name)
{
	uint32_t number = fg_map_finds(&past->history.test_names, name);

	return number == FG_NONE ? NULL : &past->history.tests.items[number];
}

static bool has_failed(const struct fg_past_runs *past, const char *name)
{
	const struct fg_test *test = find_test(past, name);

	return test && test->failed;
}

struct collector {
	const struct fg_history *history;
	fg_past_results results;
};

static void collect(void *context, struct fg_result result)
{
	struct collector *collector = context;

	if (collector->history->jobs.items[result.job].run >= collector->history->first_in_margin)
		FG_PUSH(collector->results, result);
}

fg_past_results fg_past_runs_results(const struct fg_past_runs *past, const char *test)
{
	const struct fg_test *known = find_test(past, test);
	struct collector collector = { .history = &past->history };

	if (known)
		fg_test_visit_results(known, false, collect, &collector);
	return collector.results;
}

static entry_list entries_of(const struct fg_past_runs *past, const char *name)
{
	fg_past_results results = fg_past_runs_results(past, name);
	entry_list entries = { 0 };

	for (size_t i = 0; i < results.count; i++) {
		struct fg_result result = results.items[i];
		const struct fg_job *job = &past->history.jobs.items[result.job];

		if (result.status != FG_SKIP && !result.isolated && is_earlier(past, job))
			FG_PUSH(entries,
				(struct entry){ job, result, cell_key(past, job, job->cell) });
	}
	free(results.items);
	FG_SORT(entries, compare_entries);
	return entries;
}

/* All of a test's results in one run and one cell. */
struct cell_run {
	const struct entry *first;
	bool passed, failed_alike;
};

/* Which failures to look for. A member that is NULL matches any. */
struct filter {
	const struct fg_reported_failure *failure;
	const char *listed; /* a signature of any kind */
};

static bool passes_filter(const struct fg_signatures *seen, struct filter filter)
{
	bool listed = !filter.listed;

	for (size_t kind = 0; kind < FG_SIGNATURE_KINDS && !listed; kind++)
		listed = fg_equal(seen->of[kind].text, filter.listed);
	return listed && (!filter.failure || fg_same_failure(filter.failure, seen));
}

/* A failure that left no message may have been any. */
static bool failed_alike(const struct fg_history *history, struct fg_result result,
			 struct filter filter)
{
	if (!fg_result_is_failure(result))
		return false;
	const struct fg_failure_mode *mode = &history->failure_modes.items[result.failure_mode];
	size_t count;
	const struct fg_signatures *seen = fg_failure_mode_signatures(history, mode, &count);

	for (size_t i = 0; i < count; i++)
		if (passes_filter(&seen[i], filter))
			return true;
	return !*mode->message && !filter.listed;
}

static struct cell_run next_cell_run(const struct fg_history *history, const entry_list *entries,
				     size_t *at, struct filter filter)
{
	struct cell_run cell_run = { .first = &entries->items[*at] };

	for (; *at < entries->count && entries->items[*at].cell_key == cell_run.first->cell_key &&
	       entries->items[*at].job->run == cell_run.first->job->run;
	     ++*at) {
		cell_run.passed |= entries->items[*at].result.status == FG_PASS;
		cell_run.failed_alike |= failed_alike(history, entries->items[*at].result, filter);
	}
	return cell_run;
}

/*
 * Whether such a failure on somebody else's change is evidence; see stats/timeline/unmerged.h.
 * While its timeline is in use, a copy stands in for the test. That has only the results that a
 * baseline would have, and leaves none of them unpacked afterwards.
 */
static bool flaked_on_other_changes(const struct fg_past_runs *past, const char *name,
				    struct filter filter)
{
	const struct fg_history *history = &past->history;
	struct fg_test *test = find_test(past, name), whole = *test;
	struct fg_timeline timeline = fg_timeline_new(history, &fg_default_priors);
	fg_past_results results = fg_past_runs_results(past, name);
	bool flaked = false;

	*test = (struct fg_test){ .results = { results.items, results.count, results.room },
				  .file = "",
				  .failed = true };
	fg_timeline_build_evidence(&timeline, (uint32_t)(test - history->tests.items), false);
	for (size_t i = 0; i < timeline.cell_runs.count + timeline.branch_evidence.count; i++) {
		bool counted = i < timeline.cell_runs.count;
		const struct fg_cell_run *cell_run =
			counted ? &timeline.cell_runs.items[i]
				: &timeline.branch_evidence.items[i - timeline.cell_runs.count];
		const struct fg_job *job = &history->jobs.items[cell_run->job];

		if (!fg_cell_run_failed(cell_run) || !is_earlier(past, job) ||
		    !is_elsewhere(past, job) ||
		    (counted && !fg_cell_run_is_transient(&timeline, cell_run)))
			continue;
		for (uint32_t row = 0; row < cell_run->count; row++)
			flaked |= failed_alike(history,
					       timeline.test->results.items[cell_run->first + row],
					       filter);
	}
	fg_timeline_release(&timeline);
	free(test->results.items);
	*test = whole;
	return flaked;
}

/* A flake is a failure that passed a retry, or a streak of failures shorter than `max_streak`. */
static bool has_flaked(const struct fg_past_runs *past, const char *test, struct filter filter,
		       long max_streak)
{
	if (!has_failed(past, test))
		return false;
	entry_list entries = entries_of(past, test);
	bool flaked = false, in_streak = false;
	uint64_t key = UINT64_MAX;
	long streak = 0;

	for (size_t at = 0; at < entries.count && !flaked;) {
		struct cell_run cell_run = next_cell_run(&past->history, &entries, &at, filter);
		const struct fg_job *job = cell_run.first->job;
		bool before =
			run_of(past, job)->kind == FG_RUN_MAINLINE && is_before_change(past, job);

		/* On another branch, a pass in the same run shows that it was no bug. */
		flaked = cell_run.failed_alike && cell_run.passed &&
			 (before || is_elsewhere(past, job));
		if (!before)
			continue;
		if (cell_run.passed || cell_run.first->cell_key != key) {
			flaked |= in_streak && streak < max_streak;
			in_streak = false;
			streak = 0;
		}
		key = cell_run.first->cell_key;
		streak += !cell_run.passed;
		in_streak |= cell_run.failed_alike;
	}
	free(entries.items);
	return flaked || (in_streak && streak < max_streak) ||
	       flaked_on_other_changes(past, test, filter);
}

bool fg_past_runs_flaked(const struct fg_past_runs *past, const char *test,
			 const struct fg_reported_failure *failure, long max_streak)
{
	return has_flaked(past, test, (struct filter){ .failure = failure }, max_streak);
}

/* The callback of struct fg_quarantine_failure. */
static enum fg_quarantine_seen seen(const struct fg_quarantine_failure *failure, const char *test,
				    const char *listed)
{
	const struct fg_past_runs *past = failure->history;

	if (has_flaked(past, test, (struct filter){ failure->signatures, listed }, LONG_MAX))
		return FG_SEEN_THIS;
	return has_flaked(past, test, (struct filter){ .listed = listed }, LONG_MAX)
		       ? FG_SEEN_OTHERS
		       : FG_SEEN_NONE;
}

struct fg_quarantine_failure fg_past_runs_failure(const struct fg_past_runs *past,
						  const struct fg_reported_failure *signatures)
{
	return (struct fg_quarantine_failure){ signatures, seen, past };
}

/* Keeps only the cell's own results. If it has none, as after a rename, all cells count as one. */
static void keep_cell(const struct fg_past_runs *past, entry_list *entries, uint32_t cell)
{
	size_t kept = 0;

	for (size_t i = 0; i < entries->count; i++) {
		entries->items[i].cell_key = cell_key(past, entries->items[i].job, 0);
		if (entries->items[i].job->cell == cell)
			entries->items[kept++] = entries->items[i];
	}
	if (kept)
		entries->count = kept;
	FG_SORT(*entries, compare_entries);
}

long fg_past_runs_streak(const struct fg_past_runs *past, const char *test, const char *cell)
{
	enum { ABANDONED_DAYS = 14 };

	if (!has_failed(past, test))
		return 0;
	entry_list entries = entries_of(past, test);
	long longest = 0, streak = 0;
	double latest = 0;

	keep_cell(past, &entries, fg_shards_cell_of(&past->history, cell));
	for (size_t at = 0; at < entries.count; at++)
		if (run_of(past, entries.items[at].job)->kind <= FG_RUN_QUEUE)
			latest = FG_MAX(latest, run_of(past, entries.items[at].job)->day);
	for (size_t at = 0; at < entries.count;) {
		struct cell_run cell_run =
			next_cell_run(&past->history, &entries, &at, (struct filter){ 0 });
		const struct fg_run *run = run_of(past, cell_run.first->job);
		bool is_last = at == entries.count ||
			       entries.items[at].cell_key != cell_run.first->cell_key;

		if (run->kind <= FG_RUN_QUEUE ||
		    same_as_run(past, cell_run.first->job, FG_COL_BRANCH))
			streak = cell_run.passed ? 0 : streak + 1;
		/* A release branch may be abandoned while it is red. */
		if (is_last && (run->kind > FG_RUN_QUEUE || latest - run->day <= ABANDONED_DAYS))
			longest = FG_MAX(longest, streak);
		streak = is_last ? 0 : streak;
	}
	free(entries.items);
	return longest;
}

static bool covers_a_shard(const struct fg_past_runs *past, const struct fg_quarantine_line *line,
			   uint32_t cell)
{
	entry_list entries = entries_of(past, line->test);
	bool found = fg_quarantine_covers(line, fg_map_key(&past->history.cell_names, cell), NULL);

	for (size_t i = 0; i < entries.count && !found; i++)
		found = entries.items[i].job->cell == cell &&
			fg_quarantine_covers(line, entries.items[i].job->text[FG_COL_CELL], NULL);
	free(entries.items);
	return found;
}

void fg_past_runs_extend_to_shard(const struct fg_past_runs *past, struct fg_quarantine *list)
{
	for (uint32_t i = 0; i < fg_map_count(&past->run->cells) && past->history.has_shards; i++) {
		const char *name = fg_map_key(&past->run->cells, i);
		uint32_t cell = fg_shards_cell_of(&past->history, name);

		for (size_t k = 0; k < list->lines.count && cell != FG_NONE; k++) {
			struct fg_quarantine_line *line = &list->lines.items[k];
			struct fg_buf glob = { 0 };

			if (fg_quarantine_covers(line, name, NULL) ||
			    !covers_a_shard(past, line, cell))
				continue;
			fg_glob_escape(&glob, name);
			fg_strings_add(&line->cells, fg_buf_text(&glob));
			fg_buf_release(&glob);
		}
	}
}

struct fg_tally fg_past_runs_tally(const struct fg_past_runs *past, const char *test)
{
	entry_list entries = entries_of(past, test);
	struct fg_tally tally = { 0 };

	for (size_t i = 0; i < entries.count; i++)
		if (run_of(past, entries.items[i].job)->kind <= FG_RUN_QUEUE &&
		    !same_as_run(past, entries.items[i].job, FG_COL_COMMIT))
			fg_tally_add(&tally,
				     (struct fg_tally){
					     1, fg_result_is_failure(entries.items[i].result) });
	free(entries.items);
	return tally;
}
