#include "backtest/calls.h"

#include "judge/judge.h"
#include "stats/timeline/timeline.h"

#include <stdlib.h>

enum {
	BREAK_RUNS = 4,	     /* so many failures in a row are a break, after a clean spell */
	LONG_BREAK_RUNS = 8, /* from so many on, the spell may be less clean */
	SPELL_RUNS = 20,
	WIDE_CELLS = 3,
};
static const double clean_share = 0.05, long_clean_share = 0.2, wide_share = 0.8;

enum truth { UNCLEAR, TRANSIENT, ONSET, ONGOING };

/* The last try of one test in one job. */
struct result {
	uint32_t job, run, test;
	uint32_t previous, next; /* in its cell, or FG_NONE */
	bool failed, wide, called_new;
	enum truth truth;
};

typedef FG_ARRAY(struct result) results;

struct marker {
	const struct fg_history *history;
	results failures;
	struct fg_map keys; /* of those failures, with the same numbers */
	uint32_t run;	    /* which the judge has come to */
};

/* The test's results are in order of job and try. */
static results list_last_tries(const struct fg_history *history, uint32_t number)
{
	const struct fg_test *test = &history->tests.items[number];
	uint32_t *after_last = fg_alloc(fg_map_count(&history->cell_names), sizeof(*after_last));
	results list = { 0 };
	uint32_t try = 0;

	for (size_t i = 0; i < test->results.count; i++) {
		struct fg_result row = test->results.items[i];
		const struct fg_job *job = &history->jobs.items[row.job];

		if (row.isolated || row.status == FG_SKIP || job->attempt > 1 ||
		    !history->runs.items[job->run].mainline)
			continue;
		if (!list.count || list.items[list.count - 1].job != row.job) {
			uint32_t previous =
				after_last[job->cell] ? after_last[job->cell] - 1 : FG_NONE;

			if (previous < list.count)
				list.items[previous].next = (uint32_t)list.count;
			FG_PUSH(list, (struct result){ row.job, job->run, number, previous, FG_NONE,
						       .called_new = true });
			after_last[job->cell] = (uint32_t)list.count;
		}
		struct result *last = &list.items[list.count - 1];

		/* Tests that share a name pass a try only if all of them do. */
		last->failed = fg_result_is_failure(row) || (last->failed && row.try == try);
		try = row.try;
	}
	free(after_last);
	return list;
}

static size_t end_of_run(const results *list, size_t first)
{
	size_t end = first;

	while (end < list->count && list->items[end].run == list->items[first].run)
		end++;
	return end;
}

static void mark_wide(results *list)
{
	for (size_t first = 0, end; first < list->count; first = end) {
		long failed = 0;

		end = end_of_run(list, first);
		for (size_t i = first; i < end; i++)
			failed += list->items[i].failed;
		for (size_t i = first; i < end; i++)
			list->items[i].wide = failed >= WIDE_CELLS &&
					      (double)failed >= wide_share * (double)(end - first);
	}
}

static void mark_streak(struct result *all, uint32_t first)
{
	long length = 0, spell = 0, spell_failures = 0;
	uint32_t at;

	for (at = all[first].previous; at != FG_NONE && spell < SPELL_RUNS; at = all[at].previous) {
		spell++;
		spell_failures += all[at].failed;
	}
	for (at = first; at != FG_NONE && all[at].failed; at = all[at].next)
		length++;
	double allowed = length >= LONG_BREAK_RUNS ? long_clean_share : clean_share;

	if ((double)spell_failures <= allowed * (double)spell &&
	    (length >= BREAK_RUNS || all[first].wide)) {
		for (uint32_t i = first; i != at; i = all[i].next)
			all[i].truth = i == first ? ONSET : ONGOING;
	} else if (length == 1 && at != FG_NONE && !all[first].wide) {
		all[first].truth = TRANSIENT;
	}
}

/* A break that spreads to another cell has not begun again. */
static void mark_spread(results *list)
{
	for (size_t first = 0, end; first < list->count; first = end) {
		bool ongoing = false;

		end = end_of_run(list, first);
		for (size_t i = first; i < end; i++)
			ongoing |= list->items[i].truth == ONGOING;
		for (size_t i = first; i < end && ongoing; i++)
			if (list->items[i].truth == ONSET)
				list->items[i].truth = ONGOING;
	}
}

static char *key_of(uint32_t run, const char *cell, const char *test)
{
	return fg_format("%u\t%s\t%s", run, cell, test);
}

static void add_test(struct marker *marker, uint32_t test)
{
	const struct fg_history *history = marker->history;
	results list = list_last_tries(history, test);

	mark_wide(&list);
	for (uint32_t i = 0; i < list.count; i++) {
		uint32_t previous = list.items[i].previous;

		if (list.items[i].failed && (previous == FG_NONE || !list.items[previous].failed))
			mark_streak(list.items, i);
	}
	mark_spread(&list);
	for (size_t i = 0; i < list.count; i++) {
		const struct result *result = &list.items[i];

		if (!result->failed)
			continue;
		char *key = key_of(result->run, history->jobs.items[result->job].text[FG_COL_CELL],
				   fg_map_key(&history->test_names, test));

		if (fg_map_adds_new(&marker->keys, key))
			FG_PUSH(marker->failures, *result);
		free(key);
	}
	free(list.items);
}

static void note_call(void *context, const struct fg_failure_record *record)
{
	struct marker *marker = context;
	char *key = key_of(marker->run, record->cell, record->test);
	uint32_t number = fg_map_finds(&marker->keys, key);

	if (record->attempt == 1 && number != FG_NONE)
		marker->failures.items[number].called_new = record->call == FG_CALL_NEW;
	free(key);
}

/* The judge takes the runs in order, and ends each with a summary. */
static void end_run(void *context, const struct fg_run_summary *summary)
{
	(void)summary;
	((struct marker *)context)->run++;
}

static void count_breaks(struct fg_marked_run *runs, const struct marker *marker)
{
	for (size_t i = 0; i < marker->failures.count; i++) {
		const struct result *failure = &marker->failures.items[i];
		struct fg_marked_run *run = &runs[failure->run];

		if (failure->truth != ONSET)
			continue;
		run->breaks = true;
		run->caught |= failure->called_new;
		fg_strings_add(&run->broken,
			       fg_map_key(&marker->history->test_names, failure->test));
	}
}

/* A job that failed outside any test is red, but hindsight cannot tell why. */
static void count_jobs(struct fg_marked_run *runs, const struct marker *marker)
{
	const struct fg_history *history = marker->history;
	struct job_marks {
		bool failed, unexplainable, called_new;
	} *jobs = fg_alloc(history->jobs.count, sizeof(*jobs));

	for (size_t i = 0; i < marker->failures.count; i++) {
		const struct result *failure = &marker->failures.items[i];
		struct job_marks *marks = &jobs[failure->job];

		marks->failed = true;
		marks->unexplainable |= failure->truth == UNCLEAR || failure->truth == ONSET;
		marks->called_new |= failure->called_new;
	}
	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];
		bool explainable = jobs[i].failed && !jobs[i].unexplainable;

		if (job->attempt > 1 || job->conclusion == FG_JOB_GREEN)
			continue;
		runs[job->run].red_jobs += jobs[i].failed || job->conclusion == FG_JOB_RED;
		runs[job->run].explainable += explainable;
		runs[job->run].explained += explainable && !jobs[i].called_new;
	}
	free(jobs);
}

struct fg_marked_run *fg_mark_calls(struct fg_history *history)
{
	struct fg_marked_run *runs = fg_alloc(history->runs.count, sizeof(*runs));
	struct marker marker = { .history = history };

	for (uint32_t test = 0; test < history->tests.count; test++) {
		if (!history->tests.items[test].failed)
			continue;
		fg_timeline_sort_results(history, test);
		add_test(&marker, test);
	}
	fg_judge_history(history, NULL,
			 &(struct fg_judge_output){
				 .context = &marker, .failure = note_call, .summary = end_run });
	count_breaks(runs, &marker);
	count_jobs(runs, &marker);
	free(marker.failures.items);
	fg_map_release(&marker.keys);
	return runs;
}

void fg_marked_runs_release(struct fg_marked_run *runs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fg_strings_release(&runs[i].broken);
	free(runs);
}
