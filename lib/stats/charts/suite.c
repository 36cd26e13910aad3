/* The charts of the suite as a whole. */
#include "stats/charts/charts.h"
#include "stats/evidence/place.h"
#include "stats/evidence/summary.h"

#include <stdlib.h>
#include <string.h>

enum { EXAMPLE_CANDIDATES = 15, EXAMPLE_TESTS = 3 };

/* How many tests turned one job red, and the first few by name. */
struct red_tests {
	uint32_t count, first[EXAMPLE_TESTS];
};

/* A run that has a job for which fg_job_counts() holds. */
struct run {
	size_t from, to; /* the ranks of its jobs */
	struct fg_tally jobs;
	uint32_t number;
	bool explained; /* a failed test accounts for one of its red jobs */
};

struct suite {
	const struct fg_history *history;
	const struct fg_axes *axes;
	FG_ARRAY(struct run) runs;
	struct red_tests *red_tests; /* by rank */
	long failing_tests[FG_WEEKS];
};

static void add_test(struct suite *suite, uint32_t test, const fg_failed_jobs *failed)
{
	uint32_t last_week = FG_NONE;

	for (size_t i = 0; i < failed->count; i++) {
		const struct fg_job *job = &suite->history->jobs.items[failed->items[i].job];
		struct red_tests *red_tests = &suite->red_tests[job->rank];
		uint32_t week = suite->axes->week_of_run[job->run];

		if (week != FG_NONE && week != last_week) {
			suite->failing_tests[week]++;
			last_week = week;
		}
		if (failed->items[i].red && red_tests->count < EXAMPLE_TESTS)
			red_tests->first[red_tests->count] = test;
		red_tests->count += failed->items[i].red;
	}
}

static void list_runs(struct suite *suite)
{
	for (size_t rank = 0; rank < suite->history->ranked_jobs.count; rank++) {
		const struct fg_job *job = fg_history_ranked_job(suite->history, rank);

		if (!fg_job_counts(suite->history, job))
			continue;
		if (!suite->runs.count ||
		    suite->runs.items[suite->runs.count - 1].number != job->run)
			FG_PUSH(suite->runs, (struct run){ .number = job->run, .from = rank });
		struct run *run = &suite->runs.items[suite->runs.count - 1];

		run->to = rank + 1;
		fg_tally_add(&run->jobs, (struct fg_tally){ 1, fg_job_ended_red(job) });
		run->explained |= fg_job_ended_red(job) && suite->red_tests[rank].count;
	}
}

/* For each row of the grid, the job that is drawn: the cell's first red one, or else its first. */
static const struct fg_job **jobs_by_row(const struct suite *suite, const struct run *run)
{
	const struct fg_job **jobs = fg_alloc(suite->axes->rows, sizeof(const struct fg_job *));

	for (size_t rank = run->from; rank < run->to; rank++) {
		const struct fg_job *job = fg_history_ranked_job(suite->history, rank);
		uint32_t row = suite->axes->row_of_cell[job->cell];

		if (row != FG_NONE && fg_job_counts(suite->history, job) &&
		    (!jobs[row] || (fg_job_ended_red(job) && !fg_job_ended_red(jobs[row]))))
			jobs[row] = job;
	}
	return jobs;
}

static void set_grid(cJSON *record, const struct suite *suite)
{
	const struct fg_axes *axes = suite->axes;
	const struct fg_map *names = &suite->history->cell_names;
	cJSON *grid = fg_json_set_object(record, "grid"), *runs = fg_json_set_array(grid, "runs");
	cJSON *cells = fg_json_set_array(grid, "cells"), *list = fg_json_set_array(grid, "jobs");
	uint32_t *order = fg_map_sorted(names);
	char marks[FG_GRID_CELLS + 1] = "";

	for (uint32_t i = 0; i < fg_map_count(names); i++)
		if (axes->row_of_cell[order[i]] != FG_NONE)
			fg_json_set_text(cells, NULL, fg_map_key(names, order[i]));
	for (size_t i = suite->runs.count - axes->columns; i < suite->runs.count; i++) {
		const struct fg_job **jobs = jobs_by_row(suite, &suite->runs.items[i]);

		memset(marks, ' ', axes->rows);
		for (uint32_t row = 0; row < axes->rows; row++)
			if (jobs[row])
				marks[row] = fg_job_ended_red(jobs[row]) ? 'F' : '.';
		fg_place_write_run(runs, NULL, suite->history, suite->runs.items[i].number);
		fg_json_set_text(list, NULL, marks);
		free((void *)jobs);
	}
	free(order);
}

static int compare_red_jobs(const void *left, const void *right)
{
	const struct run *a = left, *b = right;

	return a->jobs.failures != b->jobs.failures ? FG_COMPARE(a->jobs.failures, b->jobs.failures)
						    : FG_COMPARE(a->number, b->number);
}

/* Picks a typical red run: among the latest, the newest one with the median number of red jobs. */
static bool find_typical(struct run *typical, const struct suite *suite, bool explained)
{
	struct run red[EXAMPLE_CANDIDATES];
	size_t count = 0, oldest = suite->runs.count - suite->axes->columns;

	for (size_t i = suite->runs.count; i-- > oldest && count < EXAMPLE_CANDIDATES;)
		if (suite->runs.items[i].jobs.failures &&
		    suite->runs.items[i].explained == explained)
			red[count++] = suite->runs.items[i];
	if (!count)
		return false;
	qsort(red, count, sizeof(*red), compare_red_jobs);
	size_t at = (count - 1) / 2;

	while (at + 1 < count && red[at + 1].jobs.failures == red[at].jobs.failures)
		at++;
	*typical = red[at];
	return true;
}

static void add_example_cell(cJSON *cells, const struct suite *suite, const struct fg_job *job)
{
	const struct red_tests *red_tests = &suite->red_tests[job->rank];
	cJSON *cell = fg_json_set_object(cells, NULL);

	fg_json_set_text(cell, "cell", job->text[FG_COL_CELL]);
	fg_json_set_flag(cell, "red", fg_job_ended_red(job));
	if (!fg_job_ended_red(job))
		return;
	fg_place_write_url(cell, suite->history, job);
	cJSON *tests = fg_json_set_array(cell, "tests");

	for (uint32_t i = 0; i < FG_MIN(red_tests->count, (uint32_t)EXAMPLE_TESTS); i++)
		fg_json_set_text(tests, NULL,
				 fg_map_key(&suite->history->test_names, red_tests->first[i]));
	if (red_tests->count > EXAMPLE_TESTS)
		fg_json_set_count(cell, "more_tests", red_tests->count - EXAMPLE_TESTS);
}

static void set_example_run(cJSON *record, const struct suite *suite)
{
	struct run run;

	if (!find_typical(&run, suite, true) && !find_typical(&run, suite, false))
		return;
	cJSON *example = fg_place_write_run(record, "example_run", suite->history, run.number);
	cJSON *cells = fg_json_set_array(example, "cells");
	const struct fg_job **jobs = jobs_by_row(suite, &run);

	for (uint32_t row = 0; row < suite->axes->rows; row++)
		if (jobs[row])
			add_example_cell(cells, suite, jobs[row]);
	free((void *)jobs);
}

struct period {
	struct fg_tally jobs, runs;
};

static void add_run(struct period *period, const struct run *run)
{
	fg_tally_add(&period->jobs, run->jobs);
	fg_tally_add(&period->runs, (struct fg_tally){ 1, run->jobs.failures > 0 });
}

static void set_period(cJSON *object, const struct period *period)
{
	fg_summary_write_passed(object, "jobs", period->jobs);
	fg_summary_write_passed(object, "runs", period->runs);
}

static void set_trend(cJSON *record, const struct suite *suite)
{
	struct period periods[FG_WEEKS] = { 0 };
	fg_time times[FG_WEEKS] = { 0 };
	cJSON *trend = fg_json_set_array(record, "trend");

	for (size_t i = 0; i < suite->runs.count; i++) {
		const struct run *run = &suite->runs.items[i];
		uint32_t week = suite->axes->week_of_run[run->number];

		if (week == FG_NONE)
			continue;
		add_run(&periods[week], run);
		times[week] = fg_axes_week_start(suite->history->runs.items[run->number].time);
	}
	for (uint32_t i = 0; i < suite->axes->weeks; i++) {
		cJSON *week = fg_json_set_object(trend, NULL);

		fg_json_set_time(week, "time", times[i]);
		set_period(week, &periods[i]);
		fg_json_set_count(week, "failing_tests", suite->failing_tests[i]);
	}
}

static void set_red_jobs(cJSON *record, const struct suite *suite)
{
	const struct fg_history *history = suite->history;
	const uint32_t *numbers = suite->axes->number_of_job, *ranked = history->ranked_jobs.items;
	cJSON *red = fg_json_set_object(record, "red_jobs"),
	      *list = fg_json_set_array(red, "by_run");
	struct period period = { 0 };

	for (size_t i = 0; i < suite->runs.count; i++) {
		const struct run *run = &suite->runs.items[i];
		struct fg_buf text = { 0 };

		if (numbers[ranked[run->from]] == FG_NONE)
			continue;
		add_run(&period, run);
		for (size_t rank = run->from; rank < run->to; rank++)
			if (numbers[ranked[rank]] != FG_NONE &&
			    fg_job_ended_red(fg_history_ranked_job(history, rank)))
				fg_buf_addf(&text, "%s%u:%u", text.length ? " " : "",
					    numbers[ranked[rank]], suite->red_tests[rank].count);
		fg_json_set_nonempty(list, NULL, fg_buf_text(&text));
		fg_buf_release(&text);
	}
	set_period(red, &period);
}

void fg_charts_write_suite(cJSON *record, const struct fg_axes *axes,
			   const struct fg_history *history, const uint32_t *tests_by_name,
			   const fg_failed_jobs *failed)
{
	struct suite suite = { .history = history, .axes = axes };

	suite.red_tests = fg_alloc(history->jobs.count, sizeof(*suite.red_tests));
	for (size_t i = 0; i < history->tests.count; i++)
		add_test(&suite, tests_by_name[i], &failed[tests_by_name[i]]);
	list_runs(&suite);
	set_grid(record, &suite);
	set_example_run(record, &suite);
	if (axes->weeks)
		set_trend(record, &suite);
	set_red_jobs(record, &suite);
	free(suite.runs.items);
	free(suite.red_tests);
}
