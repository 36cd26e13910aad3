/* The parts of a test's record that are counted and not estimated. */
#include "stats/evidence/evidence.h"
#include "stats/evidence/place.h"

#include <stdlib.h>

enum { STRIP_RUNS = 60, LATEST_RED_RUNS = 5, COMMITS_LIMIT = 100, RECENT_RUNS_AT_LEAST = 10 };

/* One run, over all the test's cells. The `long` members count cells. */
struct run_total {
	uint32_t run, red_job;
	struct fg_tally raw, counted;
	long counted_cells, all_failed, failed_and_passed, maybe_incident, inferred;
	long red_unless_mended;
};

typedef FG_ARRAY(struct run_total) run_totals;

static bool is_in_mended_break(const struct fg_timeline *timeline, size_t at)
{
	const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
	const struct fg_cell_history *cell = &timeline->cells.items[cell_run->cell];

	return cell_run->in_break && !(cell->streak && at >= cell->streak_start);
}

static void total_runs(run_totals *totals, const struct fg_timeline *timeline)
{
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (!totals->count || totals->items[totals->count - 1].run != cell_run->run)
			FG_PUSH(*totals,
				(struct run_total){ .run = cell_run->run, .red_job = FG_NONE });
		struct run_total *total = &totals->items[totals->count - 1];

		fg_tally_add(&total->raw, cell_run->raw);
		fg_tally_add(&total->counted, cell_run->counted);
		total->counted_cells += fg_cell_run_counts(cell_run);
		total->all_failed += cell_run->outcome == FG_CELL_ALL_FAILED;
		total->failed_and_passed += cell_run->outcome == FG_CELL_FAILED_AND_PASSED;
		total->maybe_incident += cell_run->maybe_incident;
		total->inferred += cell_run->inferred;
		total->red_unless_mended += cell_run->red && !is_in_mended_break(timeline, at);
		if (cell_run->red && total->red_job == FG_NONE)
			total->red_job = cell_run->job;
	}
}

static void set_totals(struct fg_test_record *record, const run_totals *totals,
		       struct fg_arena *arena)
{
	struct fg_record_counts *counted = &record->counted;

	for (size_t i = 0; i < totals->count; i++) {
		const struct run_total *run = &totals->items[i];

		record->executions += run->raw.executions;
		record->failures += run->raw.failures;
		record->runs += run->raw.executions > 0;
		record->failing_runs += run->raw.failures > 0;
		record->inferred += run->inferred;
		counted->executions += run->counted.executions;
		counted->failures += run->counted.failures;
		counted->runs += run->counted_cells > 0;
		counted->failing_runs += run->counted.failures > 0;
		counted->pending += run->maybe_incident;
	}
	record->share = fg_record_rate_of(record->failures, record->executions, arena);
	counted->rate = fg_rate((struct fg_tally){ counted->executions, counted->failures });
}

/* The last failure may be older than the window, which a quarantined test's release needs. */
static void set_first_and_last(struct fg_test_record *record, const struct fg_timeline *timeline,
			       struct fg_arena *arena)
{
	const struct fg_cell_run *first = NULL, *last = NULL, *ran = NULL;

	for (size_t at = 0; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		ran = cell_run->outcome != FG_CELL_SKIPPED ? cell_run : ran;
		last = fg_cell_run_failed(cell_run) ? cell_run : last;
		if (!first && fg_cell_run_failed(cell_run) && at >= timeline->window)
			first = cell_run;
	}
	record->has_first_failure = first;
	record->has_last_failure = last;
	record->has_last_run = ran;
	if (first)
		record->first_failure = fg_place_of_job(timeline->history, first->job, arena);
	if (last)
		record->last_failure = fg_place_of_job(timeline->history, last->job, arena);
	if (ran)
		record->last_run = fg_place_of_run(timeline->history, ran->run, arena);
}

/*
 * Whether a pass helps towards a release. A later failure that was left out may have been the
 * flake's all the same. And a change may hold a fix that is not merged, so each counts once.
 */
static bool is_clean_run(const struct fg_timeline *timeline, const struct fg_cell_run *cell_run,
			 struct fg_map *changes)
{
	const struct fg_run *run = &timeline->history->runs.items[cell_run->run];

	return !cell_run->inferred &&
	       (!timeline->unproved || cell_run->run > timeline->last_unproved) &&
	       (run->kind <= FG_RUN_QUEUE ||
		fg_map_add_new(changes, &run->line, sizeof(run->line)));
}

/* Walks back from the cell's last run: once to its last failure, and once over its recent runs. */
static void set_latest_results(struct fg_record_cell *item, const struct fg_timeline *timeline,
			       uint32_t last, fg_time listed_since)
{
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	struct fg_map changes = { 0 };
	long runs = 0;
	uint32_t at = last;

	for (; at != FG_NONE && !fg_cell_run_failed(&cell_runs[at]); at = cell_runs[at].previous) {
		fg_time time = timeline->history->runs.items[cell_runs[at].run].time;
		bool clean = is_clean_run(timeline, &cell_runs[at], &changes);

		item->clean += clean;
		item->clean_listed += clean && time > listed_since;
	}
	fg_map_release(&changes);
	item->has_clean_listed = listed_since != FG_NO_TIME && timeline->history->timed;
	item->failed = at != FG_NONE;
	item->last_failure =
		item->failed ? timeline->history->runs.items[cell_runs[at].run].time : FG_NO_TIME;
	for (at = last; at != FG_NONE && at >= timeline->window; at = cell_runs[at].previous) {
		if (runs++ >= RECENT_RUNS_AT_LEAST &&
		    !fg_run_is_recent(timeline->history, cell_runs[at].run))
			break;
		fg_tally_add(&item->recent, cell_runs[at].counted);
	}
}

static void set_shards(struct fg_record_cell *item, const struct fg_timeline *timeline, size_t cell,
		       struct fg_arena *arena)
{
	const struct fg_history *history = timeline->history;
	struct fg_map seen = { 0 };

	for (size_t at = timeline->window; at < timeline->cell_runs.count && history->has_shards;
	     at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
		const struct fg_job *job = &history->jobs.items[cell_run->job];

		if (cell_run->cell == cell && cell_run->count &&
		    history->names[job->name].is_shard &&
		    fg_map_adds_new(&seen, job->text[FG_COL_CELL]))
			FG_LIST_ADD(arena, item->shards, job->text[FG_COL_CELL]);
	}
	fg_map_release(&seen);
}

static void set_by_cell(struct fg_test_record *record, const struct fg_timeline *timeline,
			fg_time listed_since, struct fg_arena *arena)
{
	struct fg_tally *tallies = fg_arena_alloc(arena, timeline->cells.count, sizeof(*tallies));

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++)
		fg_tally_add(&tallies[timeline->cell_runs.items[at].cell],
			     timeline->cell_runs.items[at].raw);
	for (size_t i = 0; i < timeline->cells.count; i++) {
		const struct fg_cell_history *cell = &timeline->cells.items[i];

		if (!tallies[i].executions)
			continue;
		struct fg_record_cell item = {
			.cell = cell->name,
			.executions = tallies[i].executions,
			.failures = tallies[i].failures,
			.share = fg_record_rate_of(tallies[i].failures, tallies[i].executions,
						   arena),
			.streak = cell->streak,
			.retired = cell->retired,
		};

		set_latest_results(&item, timeline, cell->last, listed_since);
		set_shards(&item, timeline, i, arena);
		FG_LIST_ADD(arena, record->by_cell, item);
	}
}

/* Lists only the latest commits on which the test failed. */
static void set_by_commit(struct fg_test_record *record, const struct fg_history *history,
			  const run_totals *totals, struct fg_arena *arena)
{
	struct fg_tally *tallies = fg_arena_alloc(arena, totals->count, sizeof(*tallies));
	struct fg_map commits = { 0 };
	long failing = 0;

	for (size_t i = 0; i < totals->count; i++) {
		const char *commit = fg_run_commit(history, totals->items[i].run);

		if (*commit)
			fg_tally_add(&tallies[fg_map_adds(&commits, commit)], totals->items[i].raw);
	}
	for (uint32_t i = 0; i < fg_map_count(&commits); i++)
		failing += tallies[i].failures > 0;
	for (uint32_t i = 0; i < fg_map_count(&commits); i++) {
		if (!tallies[i].failures || failing-- > COMMITS_LIMIT)
			continue;
		struct fg_record_commit item = {
			.commit = fg_arena_strdup(arena, fg_map_key(&commits, i)),
			.executions = tallies[i].executions,
			.failures = tallies[i].failures,
			.share = fg_record_rate_of(tallies[i].failures, tallies[i].executions,
						   arena),
		};

		FG_LIST_ADD(arena, record->by_commit, item);
	}
	fg_map_release(&commits);
}

/* Commits on which it both passed and failed in one cell, in different runs. */
static long count_flaky_commits(const struct fg_timeline *timeline)
{
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	struct fg_map commits = { 0 };

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		if (!fg_cell_run_counts(&cell_runs[at]) || cell_runs[at].next == FG_NONE)
			continue;
		const struct fg_cell_run *next = &cell_runs[cell_runs[at].next];
		const char *commit = fg_run_commit(timeline->history, cell_runs[at].run);

		if (*commit && fg_cell_run_failed(&cell_runs[at]) != fg_cell_run_failed(next) &&
		    commit == fg_run_commit(timeline->history, next->run))
			fg_map_adds(&commits, commit);
	}
	long count = fg_map_count(&commits);

	fg_map_release(&commits);
	return count;
}

static void set_same_code(struct fg_record_same_code *same, const struct fg_timeline *timeline,
			  const run_totals *totals)
{
	for (size_t i = 0; i < totals->count; i++)
		same->retries += totals->items[i].failed_and_passed;
	for (size_t i = 0; i < timeline->rerun_passes.count; i++)
		same->isolated += timeline->rerun_passes.items[i].isolated;
	same->other_branches = (long)timeline->rerun_passes.count - same->isolated;
	same->commits = count_flaky_commits(timeline);
}

static void set_unmerged(struct fg_test_record *record, const struct fg_timeline *timeline)
{
	struct fg_record_unmerged *unmerged = &record->unmerged;
	uint32_t last = FG_NONE, last_failing = FG_NONE;

	record->has_unmerged = timeline->unrelated || timeline->unproved;
	unmerged->changes = timeline->unrelated;
	unmerged->unproved = timeline->unproved;
	for (size_t i = 0; i < timeline->branch_evidence.count; i++) {
		const struct fg_cell_run *cell_run = &timeline->branch_evidence.items[i];

		unmerged->runs += cell_run->run != last;
		last = cell_run->run;
		if (fg_cell_run_failed(cell_run) && last != last_failing) {
			unmerged->failing_runs++;
			last_failing = last;
		}
	}
}

static void set_red_runs(struct fg_record_red_runs *red, const struct fg_history *history,
			 const run_totals *totals, struct fg_arena *arena)
{
	for (size_t i = totals->count; i-- > 0;) {
		const struct run_total *run = &totals->items[i];

		if (run->red_job == FG_NONE)
			continue;
		if (red->total++ < LATEST_RED_RUNS)
			FG_LIST_ADD(arena, red->latest,
				    fg_place_of_job(history, run->red_job, arena));
		red->recent += fg_run_is_recent(history, run->run);
		red->mended += !run->red_unless_mended;
		red->alone += history->runs.items[run->run].red_tests == 1;
	}
}

static char strip_mark(const struct run_total *run)
{
	if (run->all_failed)
		return run->all_failed == run->counted_cells ? 'F' : 'x';
	if (run->failed_and_passed)
		return 'f';
	if (run->raw.failures)
		return 'i';
	return run->counted_cells ? '.' : 's';
}

static const char *strip_of(const run_totals *totals, struct fg_arena *arena)
{
	char *strip = fg_arena_alloc(arena, STRIP_RUNS + 1, 1);
	size_t from = totals->count - FG_MIN(totals->count, (size_t)STRIP_RUNS);

	for (size_t i = from; i < totals->count; i++)
		strip[i - from] = strip_mark(&totals->items[i]);
	return strip;
}

void fg_evidence_counts(struct fg_test_record *record, const struct fg_timeline *timeline,
			fg_time listed_since, struct fg_arena *arena)
{
	run_totals totals = { 0 };

	total_runs(&totals, timeline);
	set_totals(record, &totals, arena);
	record->strip = strip_of(&totals, arena);
	set_first_and_last(record, timeline, arena);
	set_same_code(&record->same_code, timeline, &totals);
	set_unmerged(record, timeline);
	set_red_runs(&record->red_runs, timeline->history, &totals, arena);
	set_by_cell(record, timeline, listed_since, arena);
	set_by_commit(record, timeline->history, &totals, arena);
	free(totals.items);
}
