#include "stats/timeline/partial.h"

#include "stats/history/pack.h"

/* Within so many runs after its last failure, a test has nearly always passed in every cell. */
enum { RUNS_AFTER = 10 };

static uint32_t next_mainline_run(const struct fg_history *history, uint32_t run)
{
	while (++run < history->runs.count && !history->runs.items[run].mainline)
		continue;
	return run;
}

/* Unpacks each pack that holds a failure, and on to the run that follows it. */
static void unpack_failures(const struct fg_history *history, struct fg_test *test)
{
	for (const struct fg_packed_results *packed = test->packed; packed;) {
		if (!packed->failed) {
			packed = packed->next;
			continue;
		}
		fg_pack_load_runs(test, packed->pack->first_run,
				  next_mainline_run(history, packed->pack->last_run));
		packed = test->packed;
	}
}

struct failed_runs {
	uint32_t first, last;
};

static struct failed_runs find_failed_runs(const struct fg_history *history,
					   const struct fg_test *test)
{
	struct failed_runs runs = { FG_NONE, 0 };

	for (size_t i = 0; test->failed && i < test->results.count; i++) {
		if (!fg_result_is_failure(test->results.items[i]))
			continue;
		uint32_t run = history->jobs.items[test->results.items[i].job].run;

		runs = (struct failed_runs){ FG_MIN(runs.first, run), FG_MAX(runs.last, run) };
	}
	return runs;
}

/* Moves the results up to that run to the front, and returns how many they are. */
static size_t partition_up_to(const struct fg_history *history, struct fg_test *test, uint32_t run)
{
	struct fg_result *results = test->results.items;
	size_t count = 0;

	for (size_t i = 0; i < test->results.count; i++) {
		struct fg_result result = results[i];

		if (history->jobs.items[result.job].run > run)
			continue;
		test->sorted &= i == count;
		results[i] = results[count];
		results[count++] = result;
	}
	return count;
}

/*
 * Checks that the shortcut lost nothing. Each failure needs all results from its run up to the next
 * outcome in its cell. If none follows, the cell may be retired, which takes the whole history to
 * tell.
 */
static bool has_all_context(const struct fg_timeline *timeline)
{
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items;

	for (size_t at = 0; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &cell_runs[at];

		if (!fg_cell_run_failed(cell_run))
			continue;
		if (cell_run->next == FG_NONE ||
		    fg_pack_has_runs(timeline->test, cell_run->run, cell_runs[cell_run->next].run))
			return false;
	}
	for (size_t at = 0; at < timeline->branch_cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->branch_cell_runs.items[at];

		if (fg_cell_run_failed(cell_run) &&
		    fg_pack_has_runs(timeline->test, cell_run->run, cell_run->run))
			return false;
	}
	return true;
}

static void build_from_reports(struct fg_timeline *timeline, struct fg_test *test, bool with_window)
{
	const struct fg_history *history = timeline->history;
	uint32_t last = with_window ? FG_NONE : find_failed_runs(history, test).last;

	for (int i = 0; i < RUNS_AFTER && !with_window; i++)
		last = next_mainline_run(history, last);
	fg_timeline_build_from_rows(timeline, test, partition_up_to(history, test, last), FG_NONE);
}

/*
 * Inference needs the test's first and last result in each cell, so all are unpacked. The saving is
 * that no pass is inferred before the first failure or the window.
 */
static void build_with_inference(struct fg_timeline *timeline, struct fg_test *test)
{
	const struct fg_history *history = timeline->history;

	fg_pack_load_runs(test, 0, FG_NONE);
	fg_timeline_build_from_rows(
		timeline, test, test->results.count,
		FG_MIN(find_failed_runs(history, test).first, history->first_run));
}

void fg_timeline_build_partial(struct fg_timeline *timeline, uint32_t number, bool with_window)
{
	const struct fg_history *history = timeline->history;
	struct fg_test *test = &history->tests.items[number];

	/* If the window starts at the first run, there is nothing to save. */
	if (history->first_run) {
		unpack_failures(history, test);
		if (history->inferred_jobs)
			build_with_inference(timeline, test);
		else
			build_from_reports(timeline, test, with_window);
		if (!timeline->partial || has_all_context(timeline))
			return;
	}
	fg_timeline_build(timeline, number, true);
}
