/* The parts of a test's record that are counted and not estimated. */
#include "stats/evidence/evidence.h"
#include "stats/evidence/place.h"

#include <stdlib.h>
#include <string.h>

enum { STRIP_RUNS = 60, LATEST_RED_RUNS = 5, COMMITS_LIMIT = 100, RECENT_RUNS_AT_LEAST = 10 };

/* One run, over all the test's cells. */
struct run_total {
	uint32_t run, failed_job, red_job;
	struct fg_tally raw, counted;
	long judged, all_failed, failed_and_passed, maybe_incident, inferred;
};

typedef FG_ARRAY(struct run_total) run_totals;

static void total_runs(run_totals *totals, const struct fg_timeline *timeline)
{
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (!totals->count || totals->items[totals->count - 1].run != cell_run->run)
			FG_PUSH(*totals, (struct run_total){ .run = cell_run->run,
							     .failed_job = FG_NONE,
							     .red_job = FG_NONE });
		struct run_total *total = &totals->items[totals->count - 1];

		fg_tally_add(&total->raw, cell_run->raw);
		fg_tally_add(&total->counted, cell_run->counted);
		total->judged += fg_cell_run_counts(cell_run);
		total->all_failed += cell_run->outcome == FG_CELL_ALL_FAILED;
		total->failed_and_passed += cell_run->outcome == FG_CELL_FAILED_AND_PASSED;
		total->maybe_incident += cell_run->maybe_incident;
		total->inferred += cell_run->inferred;
		if (fg_cell_run_failed(cell_run) && total->failed_job == FG_NONE)
			total->failed_job = cell_run->job;
		if (cell_run->red && total->red_job == FG_NONE)
			total->red_job = cell_run->job;
	}
}

static void set_totals(cJSON *record, const run_totals *totals)
{
	struct fg_tally plain = { 0 }, counted = { 0 }, plain_runs = { 0 }, counted_runs = { 0 };
	long inferred = 0, maybe_incident = 0;

	for (size_t i = 0; i < totals->count; i++) {
		const struct run_total *run = &totals->items[i];

		fg_tally_add(&plain, run->raw);
		fg_tally_add(&counted, run->counted);
		fg_tally_add(&plain_runs,
			     (struct fg_tally){ run->raw.executions > 0, run->raw.failures > 0 });
		fg_tally_add(&counted_runs,
			     (struct fg_tally){ run->judged > 0, run->counted.failures > 0 });
		inferred += run->inferred;
		maybe_incident += run->maybe_incident;
	}
	fg_set_tally(record, plain);
	fg_json_set_count(record, "runs", plain_runs.executions);
	fg_set_rate(record, plain.failures, plain.executions);
	fg_json_set_count(record, "failing_runs", plain_runs.failures);
	if (inferred)
		fg_json_set_count(record, "inferred", inferred);
	cJSON *kept = fg_json_set_object(record, "counted");

	fg_set_tally(kept, counted);
	fg_json_set_count(kept, "runs", counted_runs.executions);
	fg_json_set_count(kept, "failing_runs", counted_runs.failures);
	fg_json_set_real(kept, "rate", fg_rate(counted));
	if (maybe_incident)
		fg_json_set_count(kept, "pending", maybe_incident);
}

static void set_ends(cJSON *record, const struct fg_timeline *timeline)
{
	const struct fg_cell_run *first = NULL, *last = NULL, *ran = NULL;

	for (size_t at = 0; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		ran = cell_run->outcome != FG_CELL_SKIPPED ? cell_run : ran;
		last = fg_cell_run_failed(cell_run) ? cell_run : last;
		if (!first && fg_cell_run_failed(cell_run) && at >= timeline->window)
			first = cell_run;
	}
	if (first)
		fg_set_job(record, "first_failure", timeline->history, first->job);
	if (last)
		fg_set_job(record, "last_failure", timeline->history, last->job);
	if (ran)
		fg_set_run(record, "last_run", timeline->history, ran->run);
}

static void set_cell_past(cJSON *item, const struct fg_timeline *timeline,
			  const struct fg_cell_history *cell)
{
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	struct fg_tally recent = { 0 };
	long clean = 0, runs = 0;
	uint32_t at = cell->last;

	for (; at != FG_NONE && !fg_cell_run_failed(&cell_runs[at]); at = cell_runs[at].previous)
		clean += !cell_runs[at].inferred;
	fg_json_set_count(item, "streak", cell->streak);
	fg_json_set_count(item, "clean", clean);
	fg_json_set_flag(item, "failed", at != FG_NONE);
	if (at != FG_NONE)
		fg_json_set_time(item, "last_failure",
				 timeline->history->runs.items[cell_runs[at].run].time);
	for (at = cell->last; at != FG_NONE && at >= timeline->window;
	     at = cell_runs[at].previous) {
		if (runs++ >= RECENT_RUNS_AT_LEAST &&
		    !fg_run_is_recent(timeline->history, cell_runs[at].run))
			break;
		fg_tally_add(&recent, cell_runs[at].counted);
	}
	fg_set_tally(fg_json_set_object(item, "recent"), recent);
	if (cell->retired)
		fg_json_set_flag(item, "retired", true);
}

static void set_by_cell(cJSON *record, const struct fg_timeline *timeline)
{
	struct fg_tally *tallies = fg_alloc(timeline->cells.count, sizeof(*tallies));
	cJSON *list = fg_json_set_array(record, "by_cell");

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++)
		fg_tally_add(&tallies[timeline->cell_runs.items[at].cell],
			     timeline->cell_runs.items[at].raw);
	for (size_t cell = 0; cell < timeline->cells.count; cell++) {
		if (!tallies[cell].executions)
			continue;
		cJSON *item = fg_json_set_object(list, NULL);

		fg_json_set_text(item, "cell", timeline->cells.items[cell].name);
		fg_set_tally(item, tallies[cell]);
		fg_set_rate(item, tallies[cell].failures, tallies[cell].executions);
		set_cell_past(item, timeline, &timeline->cells.items[cell]);
	}
	free(tallies);
}

static void set_by_commit(cJSON *record, const struct fg_history *history, const run_totals *totals)
{
	struct fg_tally *tallies = fg_alloc(totals->count, sizeof(*tallies));
	struct fg_map commits = { 0 };
	cJSON *list = fg_json_set_array(record, "by_commit");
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
		cJSON *commit = fg_json_set_object(list, NULL);

		fg_json_set_text(commit, "commit", fg_map_key(&commits, i));
		fg_set_tally(commit, tallies[i]);
		fg_set_rate(commit, tallies[i].failures, tallies[i].executions);
	}
	fg_map_release(&commits);
	free(tallies);
}

/* Commits on which it both passed and failed in one cell, in different runs. */
static long mixed_commits(const struct fg_timeline *timeline)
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

static void set_same_code(cJSON *record, const struct fg_timeline *timeline,
			  const run_totals *totals)
{
	cJSON *rerun_passes = fg_json_set_object(record, "same_code");
	long retries = 0, isolated = 0;

	for (size_t i = 0; i < totals->count; i++)
		retries += totals->items[i].failed_and_passed;
	for (size_t i = 0; i < timeline->rerun_passes.count; i++)
		isolated += timeline->rerun_passes.items[i].isolated;
	fg_json_set_count(rerun_passes, "retries", retries);
	fg_json_set_count(rerun_passes, "commits", mixed_commits(timeline));
	fg_json_set_count(rerun_passes, "other_branches",
			  (long)timeline->rerun_passes.count - isolated);
	fg_json_set_count(rerun_passes, "isolated", isolated);
}

static void set_red_runs(cJSON *record, const struct fg_history *history, const run_totals *totals)
{
	cJSON *red = fg_json_set_object(record, "red_runs");
	cJSON *latest = fg_allocated(cJSON_CreateArray());
	long total = 0, recent = 0, alone = 0;

	for (size_t i = totals->count; i-- > 0;) {
		const struct run_total *run = &totals->items[i];

		if (run->red_job == FG_NONE)
			continue;
		if (total++ < LATEST_RED_RUNS)
			fg_set_job(latest, NULL, history, run->red_job);
		recent += fg_run_is_recent(history, run->run);
		alone += history->runs.items[run->run].red_tests == 1;
	}
	fg_json_set_count(red, "total", total);
	fg_json_set_count(red, "recent", recent);
	fg_json_set_count(red, "alone", alone);
	fg_json_set(red, "latest", latest);
}

static char strip_mark(const struct run_total *run)
{
	if (run->all_failed)
		return run->all_failed == run->judged ? 'F' : 'x';
	if (run->failed_and_passed)
		return 'f';
	if (run->raw.failures)
		return 'i';
	return run->judged ? '.' : 's';
}

static void set_strip(cJSON *record, const run_totals *totals)
{
	char strip[STRIP_RUNS + 1] = "";
	size_t from = totals->count - FG_MIN(totals->count, (size_t)STRIP_RUNS);

	for (size_t i = from; i < totals->count; i++)
		strip[i - from] = strip_mark(&totals->items[i]);
	fg_json_set_text(record, "strip", strip);
}

void fg_set_counts(cJSON *record, const struct fg_timeline *timeline)
{
	run_totals totals = { 0 };

	total_runs(&totals, timeline);
	set_totals(record, &totals);
	set_strip(record, &totals);
	set_ends(record, timeline);
	set_same_code(record, timeline, &totals);
	set_red_runs(record, timeline->history, &totals);
	set_by_cell(record, timeline);
	set_by_commit(record, timeline->history, &totals);
	free(totals.items);
}
