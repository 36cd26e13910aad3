/* Arranges a history: gathers jobs into runs, sorts them, and picks the mainline and the window. */
#include "stats/history/history.h"

#include "base/text.h"
#include "stats/history/branches.h"
#include "stats/history/failure_modes.h"
#include "stats/history/pack.h"
#include "stats/history/packages.h"
#include "stats/history/shards.h"

#include <stdlib.h>
#include <string.h>

static int compare_run_ids(const struct fg_job *a, const struct fg_job *b)
{
	static const size_t columns[] = { FG_COL_RUN, FG_COL_WORKFLOW, FG_COL_BRANCH };

	for (size_t i = 0; i < FG_LENGTH(columns); i++)
		if (a->text[columns[i]] != b->text[columns[i]])
			return fg_natural_compare(a->text[columns[i]], b->text[columns[i]]);
	return 0;
}

struct job_ref {
	struct fg_job *job;
};

static int compare_jobs(const void *left, const void *right)
{
	const struct fg_job *a = ((const struct job_ref *)left)->job;
	const struct fg_job *b = ((const struct job_ref *)right)->job;
	int order = compare_run_ids(a, b);

	if (!order)
		order = fg_natural_compare(a->text[FG_COL_CELL], b->text[FG_COL_CELL]);
	return order ? order : FG_COMPARE(a->attempt, b->attempt);
}

static int compare_placed_jobs(const void *left, const void *right)
{
	const struct fg_job *a = ((const struct job_ref *)left)->job;
	const struct fg_job *b = ((const struct job_ref *)right)->job;

	return a->run != b->run ? FG_COMPARE(a->run, b->run) : FG_COMPARE(a->rank, b->rank);
}

static int compare_runs(const void *left, const void *right)
{
	const struct fg_run *a = left, *b = right;

	return a->time != b->time ? FG_COMPARE(a->time, b->time)
				  : compare_run_ids(a->first, b->first);
}

/* `jobs` is in order of run id. Each job's `run` becomes its run's place in that order. */
static void gather_runs(struct fg_history *history, const struct job_ref *jobs)
{
	for (size_t i = 0; i < history->jobs.count; i++) {
		struct fg_job *job = jobs[i].job;

		if (!i || compare_run_ids(jobs[i - 1].job, job))
			FG_PUSH(history->runs, (struct fg_run){ .first = job, .time = job->time });
		job->run = (uint32_t)history->runs.count - 1;
		struct fg_run *run = &history->runs.items[job->run];

		if (job->time != FG_NO_TIME && (run->time == FG_NO_TIME || job->time < run->time))
			run->time = job->time;
		if (!*run->first->text[FG_COL_COMMIT] && *job->text[FG_COL_COMMIT])
			run->first = job;
		run->reported |= fg_job_lists_tests(job);
		history->timed |= job->time != FG_NO_TIME;
		history->has_commits |= *job->text[FG_COL_COMMIT] != '\0';
	}
}

/* A spreadsheet or pandas turns run 12 into 12.0. */
static void warn_of_decimal_ids(const struct fg_history *history)
{
	for (size_t i = 0; i < history->runs.count; i++) {
		const char *id = history->runs.items[i].first->text[FG_COL_RUN];
		uint32_t plain = fg_ends_with(id, ".0")
					 ? fg_map_find(&history->strings, id, strlen(id) - 2)
					 : FG_NONE;

		for (size_t k = 0; plain != FG_NONE && k < history->runs.count; k++) {
			const char *other = history->runs.items[k].first->text[FG_COL_RUN];

			if (other != fg_map_key(&history->strings, plain))
				continue;
			fg_warn("warning: '%s' and '%s' count as two runs; if they are one, save the run column as text",
				other, id);
			return;
		}
	}
}

/* A run with no time takes that of its neighbour by id, and so stays beside it when sorted. */
static void fill_missing_times(struct fg_history *history)
{
	struct fg_run *runs = history->runs.items;

	for (size_t i = 1; i < history->runs.count; i++)
		if (runs[i].time == FG_NO_TIME)
			runs[i].time = runs[i - 1].time;
	for (size_t i = history->runs.count; i-- > 1;)
		if (runs[i - 1].time == FG_NO_TIME)
			runs[i - 1].time = runs[i].time;
}

/* Sorts the jobs by run id to find the runs, the runs by time, and then the jobs by those runs. */
void fg_history_order_runs(struct fg_history *history)
{
	size_t count = history->jobs.count;
	struct job_ref *jobs = fg_alloc(count, sizeof(*jobs));
	uint32_t *place = fg_alloc(count, sizeof(*place));

	for (size_t i = 0; i < count; i++)
		jobs[i].job = &history->jobs.items[i];
	fg_sort(jobs, count, sizeof(*jobs), compare_jobs);
	gather_runs(history, jobs);
	fill_missing_times(history);
	FG_SORT(history->runs, compare_runs);
	for (uint32_t run = 0; run < history->runs.count; run++)
		place[history->runs.items[run].first->run] = run;
	for (uint32_t i = 0; i < count; i++) {
		jobs[i].job->run = place[jobs[i].job->run];
		jobs[i].job->rank = i;
	}
	fg_sort(jobs, count, sizeof(*jobs), compare_placed_jobs);
	for (uint32_t i = 0; i < count; i++) {
		jobs[i].job->rank = i;
		FG_PUSH(history->ranked_jobs, (uint32_t)(jobs[i].job - history->jobs.items));
	}
	free(place);
	free(jobs);
}

/* Without times, the model's clock assumes so many mainline runs a day. */
enum { ASSUMED_RUNS_PER_DAY = 2 };

static void place_window(struct fg_history *history)
{
	struct fg_window *window = &history->window;
	double mainline_runs = 0;

	if (window->as_of == FG_NO_TIME)
		for (size_t i = 0; i < history->jobs.count; i++)
			window->as_of = FG_MAX(window->as_of, history->jobs.items[i].time);
	for (uint32_t i = 0; i < history->runs.count && history->timed && window->days; i++) {
		fg_time age = (window->as_of - history->runs.items[i].time) / FG_DAY;

		if (age >= window->days)
			history->first_run = i + 1;
		if (history->margin_days && age - history->margin_days >= window->days)
			history->first_in_margin = i + 1;
	}
	fg_history_mark_branches(history);
	for (uint32_t i = 0; i < history->runs.count; i++) {
		struct fg_run *run = &history->runs.items[i];

		mainline_runs += run->mainline;
		run->day = history->timed ? (double)run->time / FG_DAY
					  : mainline_runs / ASSUMED_RUNS_PER_DAY;
	}
	history->today = history->timed ? (double)window->as_of / FG_DAY
					: mainline_runs / ASSUMED_RUNS_PER_DAY;
}

/*
 * A green job with no report is taken to have passed its tests. But not in a lenient workflow: one
 * that has ever retried a test, replayed one from a cache, or been green in spite of a failure.
 */
static void mark_inferred_jobs(struct fg_history *history)
{
	struct fg_map lenient = { 0 };

	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		if (job->has_retry || job->has_cached ||
		    (job->has_failure && job->conclusion == FG_JOB_GREEN))
			fg_map_adds(&lenient, job->text[FG_COL_WORKFLOW]);
	}
	for (size_t i = 0; i < history->jobs.count; i++) {
		struct fg_job *job = &history->jobs.items[i];

		job->passes_inferred =
			!job->rows && !job->has_cached && job->conclusion == FG_JOB_GREEN &&
			history->runs.items[job->run].mainline &&
			fg_map_finds(&lenient, job->text[FG_COL_WORKFLOW]) == FG_NONE;
		history->inferred_jobs += job->passes_inferred;
	}
	fg_map_release(&lenient);
}

struct job_order {
	uint32_t run, cell, rank, number;
	long attempt;
};

static int compare_orders(const void *left, const void *right)
{
	const struct job_order *a = left, *b = right;

	if (a->run != b->run || a->cell != b->cell)
		return a->run != b->run ? FG_COMPARE(a->run, b->run) : FG_COMPARE(a->cell, b->cell);
	return a->attempt != b->attempt ? FG_COMPARE(a->attempt, b->attempt)
					: FG_COMPARE(a->rank, b->rank);
}

/* Jobs were ranked by their names. This brings the shards of a cell together. */
static void rank_by_cell(struct fg_history *history)
{
	uint32_t *cells = fg_map_sorted(&history->cell_names);
	uint32_t cell_count = fg_map_count(&history->cell_names);
	FG_ARRAY(struct job_order) order = { 0 };

	history->cell_rank = fg_alloc(cell_count, sizeof(*history->cell_rank));
	for (uint32_t i = 0; i < cell_count; i++)
		history->cell_rank[cells[i]] = i;
	free(cells);
	for (uint32_t i = 0; i < history->jobs.count && history->has_shards; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		FG_PUSH(order, (struct job_order){ job->run, history->cell_rank[job->cell],
						   job->rank, i, job->attempt });
	}
	FG_SORT(order, compare_orders);
	for (uint32_t rank = 0; rank < order.count; rank++) {
		history->ranked_jobs.items[rank] = order.items[rank].number;
		history->jobs.items[order.items[rank].number].rank = rank;
	}
	free(order.items);
}

static void link_cells(struct fg_history *history)
{
	uint32_t cells = fg_map_count(&history->cell_names);

	history->first_in_cell = fg_alloc(cells, sizeof(*history->first_in_cell));
	for (uint32_t cell = 0; cell < cells; cell++)
		history->first_in_cell[cell] = FG_NONE;
	for (size_t rank = history->ranked_jobs.count; rank-- > 0;) {
		uint32_t number = history->ranked_jobs.items[rank];
		struct fg_job *job = &history->jobs.items[number];

		job->next_in_cell = history->first_in_cell[job->cell];
		history->first_in_cell[job->cell] = number;
	}
}

void fg_history_arrange(struct fg_history *history)
{
	fg_wrong_times_warn(&history->wrong_results, "result");
	fg_wrong_times_warn(&history->wrong_jobs, "job");
	if (!history->redacted)
		fg_failure_modes_redact(history);
	fg_history_order_runs(history);
	warn_of_decimal_ids(history);
	place_window(history);
	if (history->infer_passes)
		mark_inferred_jobs(history);
	fg_pack_load_window(history);
	fg_shards_join(history);
	rank_by_cell(history);
	link_cells(history);
	fg_shards_mark_coverage(history);
	fg_packages_split_tests(history);
}
