#include "stats/history/track.h"

#include "stats/cache/packed.h"
#include "stats/history/failure_modes.h"

#include <stdlib.h>
#include <string.h>

/* qsort() passes no context. */
static _Thread_local const struct fg_history *sorting;

static int compare_results(const void *left, const void *right)
{
	const struct fg_result *a = left, *b = right;

	if (a->job != b->job)
		return FG_COMPARE(sorting->jobs.items[a->job].rank,
				  sorting->jobs.items[b->job].rank);
	if (a->isolated != b->isolated || a->try != b->try || a->status != b->status)
		return FG_COMPARE(a->isolated << 6 | a->try << 2 | a->status,
				  b->isolated << 6 | b->try << 2 | b->status);
	if (!fg_failed(*a))
		return 0;
	return fg_compare_faults(sorting, &sorting->faults.items[a->fault],
				 &sorting->faults.items[b->fault]);
}

static int compare_lanes(const void *left, const void *right)
{
	return FG_COMPARE(sorting->cell_rank[((const struct fg_lane *)left)->cell],
			  sorting->cell_rank[((const struct fg_lane *)right)->cell]);
}

static int compare_slots(const void *left, const void *right)
{
	const struct fg_slot *a = left, *b = right;

	return a->run != b->run ? FG_COMPARE(a->run, b->run) : FG_COMPARE(a->lane, b->lane);
}

static void sort_results(struct fg_test *test, size_t rows)
{
	for (size_t i = 1; i < rows && !test->sorted; i++)
		if (compare_results(&test->results.items[i - 1], &test->results.items[i]) > 0) {
			fg_sort(test->results.items, rows, sizeof(struct fg_result),
				compare_results);
			break;
		}
	test->sorted |= rows == test->results.count;
}

static void find_lanes(struct fg_track *track)
{
	const struct fg_history *history = track->history;

	if (!track->lane_of_cell)
		track->lane_of_cell =
			fg_alloc(fg_map_count(&history->cell_names), sizeof(uint32_t));
	track->lanes.count = 0;
	for (size_t i = 0; i < track->rows; i++) {
		const struct fg_job *job = &history->jobs.items[track->test->results.items[i].job];
		uint32_t lane = track->lane_of_cell[job->cell];

		if (lane < track->lanes.count && track->lanes.items[lane].cell == job->cell)
			continue;
		track->lane_of_cell[job->cell] = (uint32_t)track->lanes.count;
		FG_PUSH(track->lanes,
			(struct fg_lane){ .cell = job->cell, .name = job->text[FG_COL_CELL] });
	}
	FG_SORT(track->lanes, compare_lanes);
	for (uint32_t lane = 0; lane < track->lanes.count; lane++)
		track->lane_of_cell[track->lanes.items[lane].cell] = lane;
}

/* What the rows of one slot add up to. */
struct tries {
	long passed, failed, aside, isolated_passes;
	uint32_t isolated_fault;
};

static void count_failure(struct fg_slot *slot, struct fg_result row)
{
	slot->plain.failures++;
	if (row.aside)
		return;
	if (!slot->counted.failures++) {
		slot->fault = row.fault;
		slot->job = row.job;
	}
	slot->pending |= row.pending;
}

/* Rows with the same try are different tests that share a name: that try passed only if all did. */
static const struct fg_result *count_try(struct fg_slot *slot, struct tries *tries,
					 const struct fg_result *row, const struct fg_result *end)
{
	const struct fg_result start = *row;
	const struct fg_tally plain = slot->plain, counted = slot->counted;

	for (; row < end && row->job == start.job && row->try == start.try && !row->isolated;
	     row++) {
		slot->plain.executions += row->status != FG_SKIP;
		slot->counted.executions += row->status != FG_SKIP && !row->aside;
		if (fg_failed(*row))
			count_failure(slot, *row);
	}
	if (slot->counted.failures > counted.failures)
		tries->failed++;
	else if (slot->plain.failures > plain.failures)
		tries->aside++;
	else if (slot->plain.executions > plain.executions)
		tries->passed++;
	if (slot->counted.failures > counted.failures &&
	    (row == end || row->job != start.job || row->isolated))
		slot->red = true;
	return row;
}

static struct tries judge(struct fg_slot *slot, const struct fg_result *row)
{
	const struct fg_result *end = row + slot->count;
	struct tries tries = { .isolated_fault = FG_NONE };

	while (row < end) {
		if (!row->isolated) {
			row = count_try(slot, &tries, row, end);
			continue;
		}
		tries.isolated_passes += row->status == FG_PASS;
		if (fg_failed(*row))
			tries.isolated_fault = row->fault;
		row++;
	}
	if (tries.failed)
		slot->outcome = tries.passed ? FG_MIXED : FG_SOLID;
	else if (tries.passed || tries.aside)
		slot->outcome = tries.passed ? FG_PASSED : FG_SET_ASIDE;
	return tries;
}

static void add_slot(struct fg_track *track, struct fg_slot slot)
{
	const struct fg_history *history = track->history;
	const struct fg_result *rows = &track->test->results.items[slot.first];
	struct tries tries = judge(&slot, rows);
	bool mainline = history->runs.items[slot.run].mainline;
	uint32_t fault = slot.fault != FG_NONE ? slot.fault : tries.isolated_fault;
	bool isolated = tries.isolated_passes && fault != FG_NONE && slot.outcome != FG_MIXED;

	if (slot.run >= history->first_run && (isolated || (!mainline && slot.outcome == FG_MIXED)))
		FG_PUSH(track->proofs, (struct fg_proof){ slot.run, slot.lane, fault, isolated,
							  mainline && slot.fault != FG_NONE });
	if (!mainline)
		FG_PUSH(track->branch_slots, slot);
	else if (slot.outcome != FG_SKIPPED || !rows->isolated)
		FG_PUSH(track->slots, slot);
}

static void add_measured_slots(struct fg_track *track)
{
	const struct fg_job *jobs = track->history->jobs.items;
	const struct fg_result *rows = track->test->results.items;
	uint32_t count = (uint32_t)track->rows;

	for (uint32_t first = 0, end = 0; first < count; first = end) {
		const struct fg_job *job = &jobs[rows[first].job];

		while (end < count && jobs[rows[end].job].run == job->run &&
		       jobs[rows[end].job].cell == job->cell)
			end++;
		add_slot(track, (struct fg_slot){ .run = job->run,
						  .lane = track->lane_of_cell[job->cell],
						  .job = rows[first].job,
						  .first = first,
						  .count = end - first,
						  .fault = FG_NONE });
	}
}

/* The runs between which a test is one of a cell's usual tests. */
struct span {
	const char *workflow;
	uint32_t from, to, measured;
	bool skipped;
};

static void bound_span(struct span *span, const struct fg_history *history, uint32_t cell)
{
	const struct fg_job *jobs = history->jobs.items;
	uint32_t first_seen = span->from;

	span->from = 0;
	for (uint32_t i = history->first_in_cell[cell]; i != FG_NONE; i = jobs[i].next_in_cell) {
		const struct fg_job *job = &jobs[i];

		if (!fg_job_lists_tests(job) || !history->runs.items[job->run].mainline ||
		    job->text[FG_COL_WORKFLOW] != span->workflow)
			continue;
		if (job->run < first_seen)
			span->from = first_seen;
		if (job->run > span->measured && !job->has_failure)
			span->to = span->measured;
	}
}

/*
 * A test is usual in a cell from the last report there before its own first, to the first full
 * report after its own last. A red job's report may be cut short, so only a green one ends a span.
 */
static struct span *find_spans(const struct fg_track *track)
{
	const struct fg_history *history = track->history;
	struct span *spans = fg_alloc(track->lanes.count, sizeof(*spans));

	for (size_t i = 0; i < track->slots.count; i++) {
		const struct fg_slot *slot = &track->slots.items[i];
		struct span *span = &spans[slot->lane];

		if (!span->workflow)
			span->from = slot->run;
		span->workflow = history->jobs.items[slot->job].text[FG_COL_WORKFLOW];
		span->measured = slot->run;
		span->to = FG_NONE;
		span->skipped = slot->outcome == FG_SKIPPED;
	}
	for (size_t lane = 0; lane < track->lanes.count; lane++)
		bound_span(&spans[lane], history, track->lanes.items[lane].cell);
	return spans;
}

static void infer_pass(struct fg_track *track, size_t measured, struct fg_slot pass)
{
	struct fg_slot *earlier =
		bsearch(&pass, track->slots.items, measured, sizeof(pass), compare_slots);

	if (!earlier) {
		FG_PUSH(track->slots, pass);
	} else if (earlier->outcome == FG_SOLID) { /* a green re-run of a red job */
		fg_tally_add(&earlier->plain, pass.plain);
		fg_tally_add(&earlier->counted, pass.counted);
		earlier->outcome = FG_MIXED;
		earlier->inferred = true;
	}
}

static void infer_lane(struct fg_track *track, size_t measured, uint32_t lane,
		       const struct span *span)
{
	const struct fg_job *jobs = track->history->jobs.items;
	uint32_t last_run = FG_NONE;

	for (uint32_t i = track->history->first_in_cell[track->lanes.items[lane].cell];
	     i != FG_NONE; i = jobs[i].next_in_cell) {
		const struct fg_job *job = &jobs[i];

		if (!job->silent || job->run == last_run)
			continue;
		last_run = job->run;
		if (job->text[FG_COL_WORKFLOW] == span->workflow && job->run >= span->from &&
		    job->run <= span->to)
			infer_pass(track, measured,
				   (struct fg_slot){ .run = job->run,
						     .lane = lane,
						     .job = i,
						     .fault = FG_NONE,
						     .plain.executions = 1,
						     .counted.executions = 1,
						     .outcome = FG_PASSED,
						     .inferred = true });
	}
}

static void add_inferred_slots(struct fg_track *track, uint32_t from)
{
	struct span *spans = find_spans(track);
	size_t measured = track->slots.count;

	for (uint32_t lane = 0; lane < track->lanes.count; lane++) {
		spans[lane].from = FG_MAX(spans[lane].from, from);
		if (!spans[lane].skipped)
			infer_lane(track, measured, lane, &spans[lane]);
	}
	FG_SORT(track->slots, compare_slots);
	free(spans);
}

void fg_track_lay_out(struct fg_track *track, const struct fg_history *history,
		      struct fg_test *test, size_t rows, uint32_t infer_from)
{
	bool infer = infer_from != FG_NONE && history->silent_jobs;

	sorting = track->history = history;
	track->test = test;
	track->rows = rows;
	track->partial = test->packed || rows < test->results.count || (infer && infer_from);
	track->slots.count = track->branch_slots.count = track->proofs.count = 0;
	sort_results(test, rows);
	find_lanes(track);
	add_measured_slots(track);
	if (infer && track->slots.count)
		add_inferred_slots(track, infer_from);
	track->window = 0;
	while (track->window < track->slots.count &&
	       track->slots.items[track->window].run < history->first_run)
		track->window++;
	fg_track_link(track);
}

void fg_track_build(struct fg_track *track, const struct fg_history *history, uint32_t test,
		    bool infer)
{
	struct fg_test *subject = &history->tests.items[test];

	fg_unpack_runs(subject, 0, FG_NONE);
	fg_track_lay_out(track, history, subject, subject->results.count, infer ? 0 : FG_NONE);
}

void fg_track_release(struct fg_track *track)
{
	free(track->slots.items);
	free(track->branch_slots.items);
	free(track->lanes.items);
	free(track->proofs.items);
	free(track->lane_of_cell);
}
