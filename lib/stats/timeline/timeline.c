#include "stats/timeline/timeline.h"

#include "stats/history/failure_modes.h"
#include "stats/history/pack.h"
#include "stats/timeline/mainlines.h"
#include "stats/timeline/streaks.h"
#include "stats/timeline/unmerged.h"

#include <stdlib.h>
#include <string.h>

/* The comparisons need the history, and qsort() passes them no context. */
static _Thread_local const struct fg_history *sorting;

/* By job and then by try. The rest only makes the order total, whatever the input's was. */
static inline int compare_results(const void *left, const void *right)
{
	const struct fg_result *a = left, *b = right;

	if (a->job != b->job)
		return FG_COMPARE(sorting->jobs.items[a->job].rank,
				  sorting->jobs.items[b->job].rank);
	if (a->isolated != b->isolated || a->try != b->try || a->status != b->status)
		return FG_COMPARE(a->isolated << 6 | a->try << 2 | a->status,
				  b->isolated << 6 | b->try << 2 | b->status);
	if (!fg_result_is_failure(*a))
		return 0;
	return fg_failure_mode_compare(sorting, &sorting->failure_modes.items[a->failure_mode],
				       &sorting->failure_modes.items[b->failure_mode]);
}

static int compare_cells(const void *left, const void *right)
{
	return FG_COMPARE(sorting->cell_rank[((const struct fg_cell_history *)left)->number],
			  sorting->cell_rank[((const struct fg_cell_history *)right)->number]);
}

static int compare_cell_runs(const void *left, const void *right)
{
	const struct fg_cell_run *a = left, *b = right;

	return a->run != b->run ? FG_COMPARE(a->run, b->run) : FG_COMPARE(a->cell, b->cell);
}

/*
 * Results mostly arrive in the order of their runs, so that each is at most a matrix away from its
 * place. An insertion sort is quickest then. It gives way to a general one if it moves too many.
 */
static void sort_results(struct fg_test *test, size_t rows)
{
	enum { MOVES_PER_ROW = 16 };
	struct fg_result *results = test->results.items;
	const struct fg_job *jobs = sorting->jobs.items;
	size_t moves = 0;

	for (size_t i = 1; i < rows && !test->sorted; i++) {
		struct fg_result row = results[i];
		size_t at = i;

		if (jobs[results[i - 1].job].rank < jobs[row.job].rank)
			continue;
		for (; at && compare_results(&results[at - 1], &row) > 0; at--)
			results[at] = results[at - 1];
		results[at] = row;
		moves += i - at;
		if (moves > MOVES_PER_ROW * rows) {
			fg_sort(results, rows, sizeof(*results), compare_results);
			break;
		}
	}
	test->sorted |= rows == test->results.count;
}

/* `index_of_cell` is not cleared between tests: an entry holds only if `cells` agrees with it. */
static void find_cells(struct fg_timeline *timeline, size_t rows)
{
	const struct fg_history *history = timeline->history;

	timeline->cells.count = 0;
	for (size_t i = 0; i < rows; i++) {
		const struct fg_job *job =
			&history->jobs.items[timeline->test->results.items[i].job];
		uint32_t cell = timeline->index_of_cell[job->cell];

		if (cell < timeline->cells.count && timeline->cells.items[cell].number == job->cell)
			continue;
		timeline->index_of_cell[job->cell] = (uint32_t)timeline->cells.count;
		FG_PUSH(timeline->cells,
			(struct fg_cell_history){
				.number = job->cell,
				.name = fg_map_key(&history->cell_names, job->cell) });
	}
	FG_SORT(timeline->cells, compare_cells);
	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		timeline->index_of_cell[timeline->cells.items[cell].number] = cell;
}

/* How the tries of one cell run ended, and what the test did when it was run alone there. */
struct tries {
	long passed, failed, in_incident, isolated_passes;
	uint32_t isolated_mode;
};

static void count_failure(struct fg_cell_run *cell_run, struct fg_result row)
{
	cell_run->raw.failures++;
	if (row.in_incident)
		return;
	if (!cell_run->counted.failures++) {
		cell_run->failure_mode = row.failure_mode;
		cell_run->job = row.job;
	}
	cell_run->maybe_incident |= row.maybe_incident;
}

/*
 * Counts the try that starts at `row`, and returns the row after it. Several rows with the same try
 * are different tests that share a name, so the try passed only if all of them did.
 */
static const struct fg_result *count_try(struct fg_cell_run *cell_run, struct tries *tries,
					 const struct fg_result *row, const struct fg_result *end)
{
	const struct fg_result start = *row;
	const struct fg_tally raw = cell_run->raw, counted = cell_run->counted;

	for (; row < end && row->job == start.job && row->try == start.try && !row->isolated;
	     row++) {
		cell_run->raw.executions += row->status != FG_SKIP;
		cell_run->counted.executions += row->status != FG_SKIP && !row->in_incident;
		if (fg_result_is_failure(*row))
			count_failure(cell_run, *row);
	}
	if (cell_run->counted.failures > counted.failures)
		tries->failed++;
	else if (cell_run->raw.failures > raw.failures)
		tries->in_incident++;
	else if (cell_run->raw.executions > raw.executions)
		tries->passed++;
	if (cell_run->counted.failures > counted.failures &&
	    (row == end || row->job != start.job || row->isolated))
		cell_run->red = true;
	return row;
}

static struct tries set_outcome(struct fg_cell_run *cell_run, const struct fg_result *row)
{
	const struct fg_result *end = row + cell_run->count;
	struct tries tries = { .isolated_mode = FG_NONE };

	while (row < end) {
		if (!row->isolated) {
			row = count_try(cell_run, &tries, row, end);
			continue;
		}
		tries.isolated_passes += row->status == FG_PASS;
		if (fg_result_is_failure(*row))
			tries.isolated_mode = row->failure_mode;
		row++;
	}
	if (tries.failed)
		cell_run->outcome = tries.passed ? FG_CELL_FAILED_AND_PASSED : FG_CELL_ALL_FAILED;
	else if (tries.passed || tries.in_incident)
		cell_run->outcome = tries.passed ? FG_CELL_PASSED : FG_CELL_EXCLUDED;
	return tries;
}

/*
 * Whether two shards had the test in the same attempt, and it never passed in one of them. The
 * other's pass is then no retry: they may be two tests with one id.
 */
static bool fails_in_one_shard(const struct fg_history *history, const struct fg_result *rows,
			       size_t count)
{
	for (size_t i = 0, checked = FG_NONE; i < count; i++) {
		const struct fg_job *job = &history->jobs.items[rows[i].job];
		bool shared = false, passed = false;

		if (!fg_result_is_failure(rows[i]) || rows[i].in_incident || rows[i].job == checked)
			continue;
		checked = rows[i].job;
		for (size_t k = 0; k < count; k++) {
			const struct fg_job *other = &history->jobs.items[rows[k].job];

			if (rows[k].status != FG_PASS || rows[k].isolated)
				continue;
			passed |= other->name == job->name;
			shared |= other->attempt == job->attempt;
		}
		if (shared && !passed)
			return true;
	}
	return false;
}

static void add_cell_run(struct fg_timeline *timeline, struct fg_cell_run cell_run)
{
	const struct fg_history *history = timeline->history;
	const struct fg_result *rows = &timeline->test->results.items[cell_run.first];
	struct tries tries = set_outcome(&cell_run, rows);

	if (cell_run.outcome == FG_CELL_FAILED_AND_PASSED && history->has_shards &&
	    fails_in_one_shard(history, rows, cell_run.count))
		cell_run.outcome = FG_CELL_ALL_FAILED;
	const struct fg_run *run = &history->runs.items[cell_run.run];
	uint32_t mode =
		cell_run.failure_mode != FG_NONE ? cell_run.failure_mode : tries.isolated_mode;
	bool isolated = tries.isolated_passes && mode != FG_NONE &&
			cell_run.outcome != FG_CELL_FAILED_AND_PASSED;

	if (cell_run.run >= history->first_run && isolated)
		FG_PUSH(timeline->rerun_passes,
			(struct fg_rerun_pass){ cell_run.run, cell_run.cell, mode, true,
						run->kind == FG_RUN_MAINLINE &&
							cell_run.failure_mode != FG_NONE });
	if (!run->mainline)
		FG_PUSH(timeline->branch_cell_runs, cell_run);
	else if (cell_run.outcome != FG_CELL_SKIPPED || !rows->isolated)
		FG_PUSH(timeline->cell_runs, cell_run);
}

static void add_reported(struct fg_timeline *timeline, uint32_t count)
{
	const struct fg_job *jobs = timeline->history->jobs.items;
	const struct fg_run *runs = timeline->history->runs.items;
	const struct fg_result *rows = timeline->test->results.items;

	for (uint32_t first = 0, end = 0; first < count; first = end) {
		const struct fg_job *job = &jobs[rows[first].job];
		struct fg_cell_run cell_run = { .run = job->run,
						.cell = timeline->index_of_cell[job->cell],
						.job = rows[first].job,
						.first = first,
						.failure_mode = FG_NONE };

		for (end++; end < count && jobs[rows[end].job].cell == job->cell &&
			    jobs[rows[end].job].run == job->run;)
			end++;
		cell_run.count = end - first;
		/* Nearly every cell run is one pass on the mainline, which needs no counting. */
		if (cell_run.count > 1 || rows[first].status != FG_PASS || rows[first].isolated ||
		    rows[first].in_incident || !runs[job->run].mainline) {
			add_cell_run(timeline, cell_run);
			continue;
		}
		cell_run.raw.executions = cell_run.counted.executions = 1;
		cell_run.outcome = FG_CELL_PASSED;
		FG_PUSH(timeline->cell_runs, cell_run);
	}
}

/* The runs of one cell in which a green job with no report is taken to have passed this test. */
struct span {
	const char *workflow; /* in which the test last ran there */
	uint32_t from, to;
	uint32_t last_reported;
	uint32_t name; /* of the job that first had it */
	bool moves;    /* other shards have had it, or may have */
	bool skipped;  /* in that last report, and so nothing is inferred */
};

/*
 * A span is open at both ends unless a report shows that the test was absent. It starts at the
 * test's first report if an earlier one lacks it, and ends at its last report if a later one does.
 * A report with failures may have been cut short, so it does not end a span. If the test moves
 * between shards, it takes the reports of them all.
 */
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
		if (job->run < first_seen && (span->moves || job->name == span->name))
			span->from = first_seen;
		if (job->run > span->last_reported && !job->has_failure &&
		    (span->moves ? job->cell_reported : job->name == span->name))
			span->to = span->last_reported;
	}
}

/* Returns a span for each cell. The caller frees them. */
static struct span *find_spans(const struct fg_timeline *timeline)
{
	const struct fg_history *history = timeline->history;
	struct span *spans = fg_alloc(timeline->cells.count, sizeof(*spans));

	for (size_t i = 0; i < timeline->cell_runs.count; i++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[i];
		struct span *span = &spans[cell_run->cell];
		uint32_t name = history->jobs.items[cell_run->job].name;

		if (!span->workflow)
			*span = (struct span){ .from = cell_run->run, .name = name };
		span->moves |= name != span->name || history->names[name].tests_move;
		span->workflow = history->jobs.items[cell_run->job].text[FG_COL_WORKFLOW];
		span->last_reported = cell_run->run;
		span->to = FG_NONE;
		span->skipped = cell_run->outcome == FG_CELL_SKIPPED;
	}
	for (size_t cell = 0; cell < timeline->cells.count; cell++)
		bound_span(&spans[cell], history, timeline->cells.items[cell].number);
	return spans;
}

/* The first `reported` cell runs are sorted; inferred ones are appended after them. */
static void infer_pass(struct fg_timeline *timeline, size_t reported, struct fg_cell_run pass)
{
	struct fg_cell_run *earlier = bsearch(&pass, timeline->cell_runs.items, reported,
					      sizeof(pass), compare_cell_runs);

	if (!earlier) {
		FG_PUSH(timeline->cell_runs, pass);
	} else if (earlier->outcome == FG_CELL_ALL_FAILED) { /* a green re-run of a red job */
		fg_tally_add(&earlier->raw, pass.raw);
		fg_tally_add(&earlier->counted, pass.counted);
		earlier->outcome = FG_CELL_FAILED_AND_PASSED;
		earlier->inferred = true;
	}
}

/*
 * The green job with no report that stands for the test in the run that starts at job `first`, or
 * FG_NONE. `last` is the job that last reported the test, which may be of this very run.
 *
 * A test that moves may have been in any shard, so each must be green or have a report without it.
 * Its last shard must not have failed either, since that report may have been cut short.
 */
static uint32_t find_green_job(const struct fg_history *history, uint32_t first,
			       const struct fg_job *last, bool moves)
{
	const struct fg_job *jobs = history->jobs.items;
	bool any_shard = moves && last->run != jobs[first].run;
	uint32_t found = FG_NONE;

	for (uint32_t i = first; i != FG_NONE && jobs[i].run == jobs[first].run;
	     i = jobs[i].next_in_cell) {
		bool same = jobs[i].name == last->name;

		if (jobs[i].passes_inferred && same && (!any_shard || jobs[i].cell_known))
			return i;
		if (jobs[i].passes_inferred && any_shard && jobs[i].cell_known && found == FG_NONE)
			found = i;
		any_shard &= !(same && jobs[i].has_failure);
	}
	return any_shard ? found : FG_NONE;
}

static void infer_in_cell(struct fg_timeline *timeline, size_t reported, uint32_t cell,
			  const struct span *span)
{
	const struct fg_history *history = timeline->history;
	const struct fg_job *jobs = history->jobs.items, *last = NULL;
	uint32_t run = FG_NONE;
	size_t next = 0;

	for (uint32_t i = history->first_in_cell[timeline->cells.items[cell].number]; i != FG_NONE;
	     i = jobs[i].next_in_cell) {
		if (jobs[i].run == run || jobs[i].text[FG_COL_WORKFLOW] != span->workflow ||
		    jobs[i].run < span->from || jobs[i].run > span->to)
			continue;
		run = jobs[i].run;
		for (; next < reported && (!last || timeline->cell_runs.items[next].run <= run);
		     next++)
			if (timeline->cell_runs.items[next].cell == cell)
				last = &jobs[timeline->cell_runs.items[next].job];
		uint32_t green = last ? find_green_job(history, i, last, span->moves) : FG_NONE;

		if (green != FG_NONE)
			infer_pass(timeline, reported,
				   (struct fg_cell_run){ .run = run,
							 .cell = cell,
							 .job = green,
							 .failure_mode = FG_NONE,
							 .raw.executions = 1,
							 .counted.executions = 1,
							 .outcome = FG_CELL_PASSED,
							 .inferred = true });
	}
}

static void add_inferred(struct fg_timeline *timeline, uint32_t from)
{
	struct span *spans = find_spans(timeline);
	size_t reported = timeline->cell_runs.count;

	for (uint32_t cell = 0; cell < timeline->cells.count; cell++) {
		spans[cell].from = FG_MAX(spans[cell].from, from);
		if (!spans[cell].skipped)
			infer_in_cell(timeline, reported, cell, &spans[cell]);
	}
	FG_SORT(timeline->cell_runs, compare_cell_runs);
	free(spans);
}

static void add_cell_runs(struct fg_timeline *timeline, struct fg_test *test, size_t rows,
			  uint32_t infer_from)
{
	const struct fg_history *history = timeline->history;
	bool infer = infer_from != FG_NONE && history->inferred_jobs;

	sorting = history;
	timeline->test = test;
	timeline->partial = test->packed || rows < test->results.count || (infer && infer_from);
	timeline->cell_runs.count = timeline->branch_cell_runs.count = 0;
	timeline->rerun_passes.count = timeline->branch_evidence.count = 0;
	timeline->unrelated = timeline->unproved = 0;
	sort_results(test, rows);
	find_cells(timeline, rows);
	add_reported(timeline, (uint32_t)rows);
	if (infer && timeline->cell_runs.count)
		add_inferred(timeline, infer_from);
}

static void link_cell_runs(struct fg_timeline *timeline)
{
	fg_mainlines_separate(timeline);
	timeline->window = 0;
	while (timeline->window < timeline->cell_runs.count &&
	       timeline->cell_runs.items[timeline->window].run < timeline->history->first_run)
		timeline->window++;
	fg_streaks_mark(timeline);
}

void fg_timeline_build_from_rows(struct fg_timeline *timeline, struct fg_test *test, size_t rows,
				 uint32_t infer_from)
{
	add_cell_runs(timeline, test, rows, infer_from);
	link_cell_runs(timeline);
}

void fg_timeline_build_evidence(struct fg_timeline *timeline, uint32_t number, bool infer)
{
	struct fg_test *test = &timeline->history->tests.items[number];

	fg_pack_load_runs(test, 0, FG_NONE);
	add_cell_runs(timeline, test, test->results.count, infer ? 0 : FG_NONE);
	fg_unmerged_weigh(timeline);
	link_cell_runs(timeline);
}

void fg_timeline_build(struct fg_timeline *timeline, uint32_t number, bool infer)
{
	struct fg_test *test = &timeline->history->tests.items[number];

	fg_pack_load_runs(test, 0, FG_NONE);
	fg_timeline_build_from_rows(timeline, test, test->results.count, infer ? 0 : FG_NONE);
}

void fg_timeline_sort_results(const struct fg_history *history, uint32_t number)
{
	struct fg_test *test = &history->tests.items[number];

	fg_pack_load_runs(test, 0, FG_NONE);
	sorting = history;
	sort_results(test, test->results.count);
}

/* The run in which the cell's current streak of failures began, or FG_NONE if it has none. */
static uint32_t streak_since(const struct fg_timeline *timeline, uint32_t cell)
{
	const struct fg_cell_history *state = &timeline->cells.items[cell];

	return state->streak ? timeline->cell_runs.items[state->streak_start].run : FG_NONE;
}

uint32_t fg_timeline_failing_since(const struct fg_timeline *timeline)
{
	uint32_t since = FG_NONE;

	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		since = FG_MIN(since, streak_since(timeline, cell));
	return since;
}

struct fg_timeline fg_timeline_new(const struct fg_history *history, const struct fg_priors *priors)
{
	return (struct fg_timeline){
		.history = history,
		.priors = priors,
		.index_of_cell = fg_alloc(fg_map_count(&history->cell_names), sizeof(uint32_t)),
	};
}

void fg_timeline_release(struct fg_timeline *timeline)
{
	free(timeline->cell_runs.items);
	free(timeline->branch_cell_runs.items);
	free(timeline->branch_evidence.items);
	free(timeline->cells.items);
	free(timeline->rerun_passes.items);
	free(timeline->index_of_cell);
}
