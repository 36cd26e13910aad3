/* The parts of a test's record that are counted and not estimated. */
#include "stats/evidence/evidence.h"
#include "stats/evidence/place.h"

#include <stdlib.h>
#include <string.h>

enum { STRIP_RUNS = 60, LATEST_RED_RUNS = 5, COMMITS_LIMIT = 100, RECENT_RUNS_AT_LEAST = 10 };

/* One run, over all the test's cells. */
struct run_total {
	uint32_t run, failed_job, red_job;
	struct fg_tally plain, counted;
	long judged, solid, mixed, pending, inferred;
};

typedef FG_ARRAY(struct run_total) run_totals;

static void total_runs(run_totals *totals, const struct fg_track *track)
{
	for (size_t at = track->window; at < track->slots.count; at++) {
		const struct fg_slot *slot = &track->slots.items[at];

		if (!totals->count || totals->items[totals->count - 1].run != slot->run)
			FG_PUSH(*totals, (struct run_total){ .run = slot->run,
							     .failed_job = FG_NONE,
							     .red_job = FG_NONE });
		struct run_total *total = &totals->items[totals->count - 1];

		fg_tally_add(&total->plain, slot->plain);
		fg_tally_add(&total->counted, slot->counted);
		total->judged += fg_judged(slot);
		total->solid += slot->outcome == FG_SOLID;
		total->mixed += slot->outcome == FG_MIXED;
		total->pending += slot->pending;
		total->inferred += slot->inferred;
		if (fg_slot_failed(slot) && total->failed_job == FG_NONE)
			total->failed_job = slot->job;
		if (slot->red && total->red_job == FG_NONE)
			total->red_job = slot->job;
	}
}

static void set_totals(cJSON *record, const run_totals *totals)
{
	struct fg_tally plain = { 0 }, counted = { 0 }, plain_runs = { 0 }, counted_runs = { 0 };
	long inferred = 0, pending = 0;

	for (size_t i = 0; i < totals->count; i++) {
		const struct run_total *run = &totals->items[i];

		fg_tally_add(&plain, run->plain);
		fg_tally_add(&counted, run->counted);
		fg_tally_add(&plain_runs, (struct fg_tally){ run->plain.executions > 0,
							     run->plain.failures > 0 });
		fg_tally_add(&counted_runs,
			     (struct fg_tally){ run->judged > 0, run->counted.failures > 0 });
		inferred += run->inferred;
		pending += run->pending;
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
	if (pending)
		fg_json_set_count(kept, "pending", pending);
}

static void set_ends(cJSON *record, const struct fg_track *track)
{
	const struct fg_slot *first = NULL, *last = NULL, *ran = NULL;

	for (size_t at = 0; at < track->slots.count; at++) {
		const struct fg_slot *slot = &track->slots.items[at];

		ran = slot->outcome != FG_SKIPPED ? slot : ran;
		last = fg_slot_failed(slot) ? slot : last;
		if (!first && fg_slot_failed(slot) && at >= track->window)
			first = slot;
	}
	if (first)
		fg_set_job(record, "first_failure", track->history, first->job);
	if (last)
		fg_set_job(record, "last_failure", track->history, last->job);
	if (ran)
		fg_set_run(record, "last_run", track->history, ran->run);
}

static void set_lane_past(cJSON *cell, const struct fg_track *track, const struct fg_lane *lane)
{
	const struct fg_slot *slots = track->slots.items;
	struct fg_tally recent = { 0 };
	long clean = 0, runs = 0;
	uint32_t at = lane->last;

	for (; at != FG_NONE && !fg_slot_failed(&slots[at]); at = slots[at].previous)
		clean += !slots[at].inferred;
	fg_json_set_count(cell, "streak", lane->streak);
	fg_json_set_count(cell, "clean", clean);
	fg_json_set_flag(cell, "failed", at != FG_NONE);
	if (at != FG_NONE)
		fg_json_set_time(cell, "last_failure",
				 track->history->runs.items[slots[at].run].time);
	for (at = lane->last; at != FG_NONE && at >= track->window; at = slots[at].previous) {
		if (runs++ >= RECENT_RUNS_AT_LEAST &&
		    !fg_run_is_recent(track->history, slots[at].run))
			break;
		fg_tally_add(&recent, slots[at].counted);
	}
	fg_set_tally(fg_json_set_object(cell, "recent"), recent);
	if (lane->retired)
		fg_json_set_flag(cell, "retired", true);
}

static void set_by_cell(cJSON *record, const struct fg_track *track)
{
	struct fg_tally *tallies = fg_alloc(track->lanes.count, sizeof(*tallies));
	cJSON *cells = fg_json_set_array(record, "by_cell");

	for (size_t at = track->window; at < track->slots.count; at++)
		fg_tally_add(&tallies[track->slots.items[at].lane], track->slots.items[at].plain);
	for (size_t lane = 0; lane < track->lanes.count; lane++) {
		if (!tallies[lane].executions)
			continue;
		cJSON *cell = fg_json_set_object(cells, NULL);

		fg_json_set_text(cell, "cell", track->lanes.items[lane].name);
		fg_set_tally(cell, tallies[lane]);
		fg_set_rate(cell, tallies[lane].failures, tallies[lane].executions);
		set_lane_past(cell, track, &track->lanes.items[lane]);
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
			fg_tally_add(&tallies[fg_map_adds(&commits, commit)],
				     totals->items[i].plain);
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
static long mixed_commits(const struct fg_track *track)
{
	const struct fg_slot *slots = track->slots.items;
	struct fg_map commits = { 0 };

	for (size_t at = track->window; at < track->slots.count; at++) {
		if (!fg_judged(&slots[at]) || slots[at].next == FG_NONE)
			continue;
		const struct fg_slot *next = &slots[slots[at].next];
		const char *commit = fg_run_commit(track->history, slots[at].run);

		if (*commit && fg_slot_failed(&slots[at]) != fg_slot_failed(next) &&
		    commit == fg_run_commit(track->history, next->run))
			fg_map_adds(&commits, commit);
	}
	long count = fg_map_count(&commits);

	fg_map_release(&commits);
	return count;
}

static void set_same_code(cJSON *record, const struct fg_track *track, const run_totals *totals)
{
	cJSON *proofs = fg_json_set_object(record, "same_code");
	long retries = 0, isolated = 0;

	for (size_t i = 0; i < totals->count; i++)
		retries += totals->items[i].mixed;
	for (size_t i = 0; i < track->proofs.count; i++)
		isolated += track->proofs.items[i].isolated;
	fg_json_set_count(proofs, "retries", retries);
	fg_json_set_count(proofs, "commits", mixed_commits(track));
	fg_json_set_count(proofs, "other_branches", (long)track->proofs.count - isolated);
	fg_json_set_count(proofs, "isolated", isolated);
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
	if (run->solid)
		return run->solid == run->judged ? 'F' : 'x';
	if (run->mixed)
		return 'f';
	if (run->plain.failures)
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

void fg_set_counts(cJSON *record, const struct fg_track *track)
{
	run_totals totals = { 0 };

	total_runs(&totals, track);
	set_totals(record, &totals);
	set_strip(record, &totals);
	set_ends(record, track);
	set_same_code(record, track, &totals);
	set_red_runs(record, track->history, &totals);
	set_by_cell(record, track);
	set_by_commit(record, track->history, &totals);
	free(totals.items);
}
