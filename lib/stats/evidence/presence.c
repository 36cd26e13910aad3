/* Notices a test that no longer runs, and guesses what it was renamed to. */
#include "stats/evidence/evidence.h"
#include "stats/history/pack.h"

#include <string.h>

/* It is gone after this many runs and days without it, and several of its usual gaps. */
enum { GONE_RUNS = 10, GONE_DAYS = 5, GONE_GAPS = 4 };

/* Only a run with the reports of all shards shows that a test was missing from it. */
static long mainline_runs(const struct fg_history *history, uint32_t after, size_t up_to)
{
	long count = 0;

	for (size_t run = (size_t)after + 1; run <= up_to; run++)
		count += history->runs.items[run].mainline && history->runs.items[run].complete;
	return count;
}

struct earliest {
	const struct fg_history *history;
	uint32_t run;
};

static void note_run(void *context, struct fg_result result)
{
	struct earliest *earliest = context;
	uint32_t run = earliest->history->jobs.items[result.job].run;

	if (earliest->history->runs.items[run].mainline)
		earliest->run = FG_MIN(earliest->run, run);
}

uint32_t fg_evidence_first_run(const struct fg_history *history, const struct fg_test *test)
{
	struct earliest earliest = { history, FG_NONE };
	const struct fg_packed_results *oldest = test->packed, *packed;

	for (size_t i = 0; i < test->results.count; i++)
		note_run(&earliest, test->results.items[i]);
	/* After the oldest pack, hardly any other needs a look. */
	for (packed = test->packed; packed; packed = packed->next)
		if (packed->pack->first_run < oldest->pack->first_run)
			oldest = packed;
	if (oldest)
		fg_pack_visit(oldest, false, note_run, &earliest);
	for (packed = test->packed; packed; packed = packed->next)
		if (packed != oldest && packed->pack->first_run < earliest.run)
			fg_pack_visit(packed, false, note_run, &earliest);
	return earliest.run;
}

/* A result replayed from the runner's cache is no evidence, but shows that the test exists. */
static bool was_cached_lately(const struct fg_timeline *timeline)
{
	const struct fg_history *history = timeline->history;
	uint32_t last = FG_NONE;

	for (size_t i = 0; i < timeline->test->cached_jobs.count; i++) {
		uint32_t run = history->jobs.items[timeline->test->cached_jobs.items[i]].run;

		if (history->runs.items[run].mainline && (last == FG_NONE || run > last))
			last = run;
	}
	return last != FG_NONE && mainline_runs(history, last, history->runs.count - 1) < GONE_RUNS;
}

/* The share of the longer name that both start or end with. */
static double similarity(const char *a, const char *b)
{
	size_t a_length = strlen(a), b_length = strlen(b), shorter = FG_MIN(a_length, b_length);
	size_t start = 0, end = 0;

	while (start < shorter && a[start] == b[start])
		start++;
	while (start + end < shorter && a[a_length - 1 - end] == b[b_length - 1 - end])
		end++;
	return (double)(start + end) / (double)FG_MAX(a_length, b_length);
}

/* The most similar name among the tests that appeared just as this one vanished. */
static const char *successor(const struct fg_history *history, const char *name, uint32_t last_run)
{
	const char *best = "";
	double best_similarity = 0.5;

	for (uint32_t test = 0; test < history->tests.count; test++) {
		uint32_t first = history->tests.items[test].first_run;

		if (first == FG_NONE || first <= last_run)
			continue;
		const char *other = fg_map_key(&history->test_names, test);
		double alike = similarity(name, other);

		if (alike < best_similarity ||
		    (alike == best_similarity && strcmp(other, best) < 0))
			continue;
		if (mainline_runs(history, last_run, first) <= 2) {
			best = other;
			best_similarity = alike;
		}
	}
	return best;
}

/* The most runs that it missed between two of its latest ones. */
static long longest_absence(const struct fg_timeline *timeline)
{
	uint32_t later = FG_NONE;
	long longest = 0, runs = 0;

	for (size_t at = timeline->cell_runs.count;
	     at-- > timeline->window && runs <= timeline->priors->pace_runs;) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (cell_run->outcome == FG_CELL_SKIPPED || cell_run->run == later)
			continue;
		if (runs++)
			longest = FG_MAX(longest, mainline_runs(timeline->history, cell_run->run,
								later - 1));
		later = cell_run->run;
	}
	return longest;
}

void fg_evidence_presence(struct fg_test_record *record, const struct fg_timeline *timeline,
			  bool quarantined)
{
	const struct fg_history *history = timeline->history;
	uint32_t first = FG_NONE, last = FG_NONE;
	long runs = 0;

	for (size_t at = 0; at < timeline->cell_runs.count; at++) {
		if (timeline->cell_runs.items[at].outcome == FG_CELL_SKIPPED ||
		    timeline->cell_runs.items[at].run == last)
			continue;
		last = timeline->cell_runs.items[at].run;
		first = FG_MIN(first, last);
		runs++;
	}
	if (!runs) {
		record->gone = !timeline->branch_cell_runs.count && !was_cached_lately(timeline);
		return;
	}
	long missed = mainline_runs(history, last, history->runs.count - 1);
	long gap = (mainline_runs(history, first, last) + 1) / runs;
	double days = history->today - history->runs.items[last].day;

	if (!missed)
		return;
	record->has_idle = true;
	record->idle = (struct fg_record_idle){ .runs = missed,
						.usual = longest_absence(timeline),
						.has_days = history->timed,
						.days = history->timed ? (long)days : 0 };
	if (missed < FG_MAX(GONE_RUNS, GONE_GAPS * gap) || days < GONE_DAYS ||
	    was_cached_lately(timeline))
		return;
	record->gone = true;
	if (quarantined)
		record->successor = successor(history, record->test, last);
}
