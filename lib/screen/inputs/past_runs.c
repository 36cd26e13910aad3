#include "screen/inputs/past_runs.h"

#include "base/glob.h"
#include "stats/history/failure_modes.h"
#include "stats/history/shards.h"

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
		 (!*branch || !*ours || fg_equal(branch, ours)));
}

static bool on_mainline(const struct fg_past_runs *past, const struct fg_job *job)
{
	return past->history.runs.items[job->run].mainline;
}

bool fg_past_runs_is_mainline_job(const struct fg_past_runs *past, const struct fg_job *job)
{
	return is_earlier(past, job) && on_mainline(past, job);
}

static bool is_before_change(const struct fg_past_runs *past, const struct fg_job *job)
{
	return fg_past_runs_is_mainline_job(past, job) && !same_as_run(past, job, FG_COL_COMMIT);
}

void fg_past_runs_finish(struct fg_past_runs *past)
{
	struct fg_history *history = &past->history;

	fg_history_arrange(history);
	for (size_t i = 0; i < history->jobs.count && !past->known; i++)
		past->known = history->jobs.items[i].rows &&
			      is_before_change(past, &history->jobs.items[i]);
}

/* One past result of a test. Lists of them are sorted by `cell_key`, and then by run. */
struct entry {
	const struct fg_job *job;
	struct fg_result result;
	uint32_t cell_key;
};

typedef FG_ARRAY(struct entry) entry_list;

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->cell_key != b->cell_key ? FG_COMPARE(a->cell_key, b->cell_key)
					  : FG_COMPARE(a->job->run, b->job->run);
}

static entry_list entries_of(const struct fg_past_runs *past, const char *name)
{
	const struct fg_history *history = &past->history;
	uint32_t number = fg_map_finds(&history->test_names, name);
	entry_list entries = { 0 };

	for (size_t i = 0; number != FG_NONE && i < history->tests.items[number].results.count;
	     i++) {
		struct fg_result result = history->tests.items[number].results.items[i];
		const struct fg_job *job = &history->jobs.items[result.job];

		if (result.status != FG_SKIP && !result.isolated && is_earlier(past, job))
			FG_PUSH(entries, (struct entry){ job, result, job->cell });
	}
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

	for (; *at < entries->count && !compare_entries(cell_run.first, &entries->items[*at]);
	     ++*at) {
		cell_run.passed |= entries->items[*at].result.status == FG_PASS;
		cell_run.failed_alike |= failed_alike(history, entries->items[*at].result, filter);
	}
	return cell_run;
}

/* A flake is a failure that passed a retry, or a streak of failures shorter than `max_streak`. */
static bool has_flaked(const struct fg_past_runs *past, const char *test, struct filter filter,
		       long max_streak)
{
	entry_list entries = entries_of(past, test);
	bool flaked = false, in_streak = false;
	uint32_t cell_key = FG_NONE;
	long streak = 0;

	for (size_t at = 0; at < entries.count && !flaked;) {
		struct cell_run cell_run = next_cell_run(&past->history, &entries, &at, filter);
		const struct fg_job *job = cell_run.first->job;
		bool before = is_before_change(past, job);
		bool elsewhere = !on_mainline(past, job) && *past->run->job[FG_COL_BRANCH] &&
				 !same_as_run(past, job, FG_COL_BRANCH) &&
				 !same_as_run(past, job, FG_COL_COMMIT);

		/* On another branch, only a pass in the same run shows that it was no bug. */
		flaked = cell_run.failed_alike && cell_run.passed && (before || elsewhere);
		if (!before)
			continue;
		if (cell_run.passed || cell_run.first->cell_key != cell_key) {
			flaked |= in_streak && streak < max_streak;
			in_streak = false;
			streak = 0;
		}
		cell_key = cell_run.first->cell_key;
		streak += !cell_run.passed;
		in_streak |= cell_run.failed_alike;
	}
	free(entries.items);
	return flaked || (in_streak && streak < max_streak);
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
static void keep_cell(entry_list *entries, uint32_t cell)
{
	size_t kept = 0;

	for (size_t i = 0; i < entries->count; i++) {
		entries->items[i].cell_key = 0;
		if (entries->items[i].job->cell == cell)
			entries->items[kept++] = entries->items[i];
	}
	if (kept)
		entries->count = kept;
	FG_SORT(*entries, compare_entries);
}

long fg_past_runs_streak(const struct fg_past_runs *past, const char *test, const char *cell)
{
	entry_list entries = entries_of(past, test);
	long mainline = 0, branch = 0;

	keep_cell(&entries, fg_shards_cell_of(&past->history, cell));
	for (size_t at = 0; at < entries.count;) {
		struct cell_run cell_run =
			next_cell_run(&past->history, &entries, &at, (struct filter){ 0 });

		if (on_mainline(past, cell_run.first->job))
			mainline = cell_run.passed ? 0 : mainline + 1;
		else if (same_as_run(past, cell_run.first->job, FG_COL_BRANCH))
			branch = cell_run.passed ? 0 : branch + 1;
	}
	free(entries.items);
	return FG_MAX(mainline, branch);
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

			if (fg_quarantine_covers(line, name, NULL) || !covers_a_shard(past, line, cell))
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
		if (is_before_change(past, entries.items[i].job))
			fg_tally_add(&tally,
				     (struct fg_tally){
					     1, fg_result_is_failure(entries.items[i].result) });
	free(entries.items);
	return tally;
}
