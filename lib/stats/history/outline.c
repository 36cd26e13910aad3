/* Builds a track without the passes that say nothing about any failure. */
#include "stats/cache/packed.h"
#include "stats/history/track.h"

/* Within so many runs after its last failure, a test has nearly always passed in every cell. */
enum { RUNS_AFTER = 10 };

static uint32_t next_mainline_run(const struct fg_history *history, uint32_t run)
{
	while (++run < history->runs.count && !history->runs.items[run].mainline)
		continue;
	return run;
}

static void unpack_failures(const struct fg_history *history, struct fg_test *test)
{
	for (const struct fg_packed_results *packed = test->packed; packed;) {
		if (!packed->failed) {
			packed = packed->next;
			continue;
		}
		fg_unpack_runs(test, packed->pack->first_run,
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
		if (!fg_failed(test->results.items[i]))
			continue;
		uint32_t run = history->jobs.items[test->results.items[i].job].run;

		runs = (struct failed_runs){ FG_MIN(runs.first, run), FG_MAX(runs.last, run) };
	}
	return runs;
}

/* Moves the results up to that run to the front, and returns how many they are. */
static size_t gather_up_to(const struct fg_history *history, struct fg_test *test, uint32_t run)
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
 * A failure is understood once all results from its run up to its cell's next outcome are there.
 * If none follows, the test may have left that cell, which only its whole past can tell.
 */
static bool explains_failures(const struct fg_track *track)
{
	const struct fg_slot *slots = track->slots.items;

	for (size_t at = 0; at < track->slots.count; at++) {
		const struct fg_slot *slot = &slots[at];

		if (!fg_slot_failed(slot))
			continue;
		if (slot->next == FG_NONE ||
		    fg_is_packed_in(track->test, slot->run, slots[slot->next].run))
			return false;
	}
	for (size_t at = 0; at < track->branch_slots.count; at++) {
		const struct fg_slot *slot = &track->branch_slots.items[at];

		if (fg_slot_failed(slot) && fg_is_packed_in(track->test, slot->run, slot->run))
			return false;
	}
	return true;
}

static void lay_out_measured(struct fg_track *track, const struct fg_history *history,
			     struct fg_test *test, bool with_window)
{
	uint32_t last = with_window ? FG_NONE : find_failed_runs(history, test).last;

	for (int i = 0; i < RUNS_AFTER && !with_window; i++)
		last = next_mainline_run(history, last);
	fg_track_lay_out(track, history, test, gather_up_to(history, test, last), FG_NONE);
}

/* Where passes are inferred depends on the test's first and last result in each cell. */
static void lay_out_inferred(struct fg_track *track, const struct fg_history *history,
			     struct fg_test *test)
{
	fg_unpack_runs(test, 0, FG_NONE);
	fg_track_lay_out(track, history, test, test->results.count,
			 FG_MIN(find_failed_runs(history, test).first, history->first_run));
}

void fg_track_outline(struct fg_track *track, const struct fg_history *history, uint32_t test,
		      bool with_window)
{
	struct fg_test *subject = &history->tests.items[test];

	if (history->first_run) {
		unpack_failures(history, subject);
		if (history->silent_jobs)
			lay_out_inferred(track, history, subject);
		else
			lay_out_measured(track, history, subject, with_window);
		if (!track->partial || explains_failures(track))
			return;
	}
	fg_track_build(track, history, test, true);
}
