/*
 * The charts of one test. They are encoded as strings, since fg-gate holds all records in memory.
 */
#include "stats/charts/charts.h"

#include <stdlib.h>
#include <string.h>

enum { GRID_ROWS = 24, RED_RANGES = 1000 };

static void list_in_cell_run(fg_failed_jobs *failed, const struct fg_result *row,
			     const struct fg_result *end)
{
	while (row < end) {
		uint32_t job = row->job, try = 0;
		bool any = false, red = false;

		for (; row < end && row->job == job; row++) {
			if (row->isolated || row->status == FG_SKIP)
				continue;
			red = (red && row->try == try) || fg_result_is_failure(*row);
			any |= red;
			try = row->try;
		}
		if (any)
			FG_PUSH(*failed, (struct fg_failed_job){ job, red });
	}
}

void fg_failed_jobs_list(fg_failed_jobs *failed, const struct fg_timeline *timeline)
{
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (cell_run->raw.failures)
			list_in_cell_run(
				failed, &timeline->test->results.items[cell_run->first],
				&timeline->test->results.items[cell_run->first + cell_run->count]);
	}
}

struct row {
	uint32_t cell; /* its place in the summary's grid */
	long failures;
	char marks[FG_GRID_RUNS + 1];
};

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return a->failures != b->failures ? FG_COMPARE(b->failures, a->failures)
					  : FG_COMPARE(a->cell, b->cell);
}

static char mark_of(const struct fg_cell_run *cell_run)
{
	if (fg_cell_run_failed(cell_run))
		return cell_run->outcome == FG_CELL_ALL_FAILED ? 'F' : 'x';
	if (cell_run->raw.failures)
		return 'i';
	return cell_run->outcome == FG_CELL_SKIPPED ? 's' : '.';
}

static void fill_rows(struct row *rows, const struct fg_axes *axes,
		      const struct fg_timeline *timeline)
{
	for (size_t cell = 0; cell < timeline->cells.count; cell++)
		rows[cell].cell = FG_NONE;
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
		uint32_t column = axes->column_of_run[cell_run->run];
		struct row *row = &rows[cell_run->cell];

		if (column == FG_NONE)
			continue;
		if (!*row->marks) {
			row->cell = axes->row_of_cell[timeline->cells.items[cell_run->cell].number];
			memset(row->marks, ' ', axes->columns);
		}
		row->marks[column] = mark_of(cell_run);
		row->failures += cell_run->raw.failures > 0;
	}
}

static void set_grid(struct fg_record_grid *grid, const struct fg_axes *axes,
		     const struct fg_timeline *timeline, struct fg_arena *arena)
{
	struct row *rows = fg_arena_alloc(arena, timeline->cells.count, sizeof(*rows));

	fill_rows(rows, axes, timeline);
	fg_sort(rows, timeline->cells.count, sizeof(*rows), compare_rows);
	for (size_t i = 0; i < timeline->cells.count; i++) {
		if (rows[i].cell == FG_NONE)
			continue;
		if (grid->rows.count == GRID_ROWS) {
			grid->more_cells++;
			continue;
		}
		FG_LIST_ADD(arena, grid->cells, rows[i].cell);
		FG_LIST_ADD(arena, grid->rows, rows[i].marks);
	}
}

static void set_by_week(struct fg_test_record *record, const struct fg_axes *axes,
			const struct fg_timeline *timeline, struct fg_arena *arena)
{
	struct fg_tally weeks[FG_WEEKS] = { 0 };
	struct fg_buf text = { 0 };

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (axes->week_of_run[cell_run->run] != FG_NONE)
			fg_tally_add(&weeks[axes->week_of_run[cell_run->run]], cell_run->raw);
	}
	for (uint32_t i = 0; i < axes->weeks; i++)
		fg_buf_addf(&text, "%s%ld/%ld", i ? " " : "", weeks[i].failures,
			    weeks[i].executions);
	record->by_week = fg_arena_strdup(arena, fg_buf_text(&text));
	fg_buf_release(&text);
}

static void set_red_jobs(struct fg_test_record *record, const struct fg_axes *axes,
			 const fg_failed_jobs *failed, struct fg_arena *arena)
{
	struct range {
		uint32_t first, last;
	};
	FG_ARRAY(struct range) ranges = { 0 };
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < failed->count; i++) {
		uint32_t number = axes->number_of_job[failed->items[i].job];

		if (!failed->items[i].red || number == FG_NONE)
			continue;
		if (ranges.count && ranges.items[ranges.count - 1].last + 1 == number)
			ranges.items[ranges.count - 1].last = number;
		else
			FG_PUSH(ranges, (struct range){ number, number });
	}
	for (size_t i = ranges.count - FG_MIN(ranges.count, (size_t)RED_RANGES); i < ranges.count;
	     i++) {
		fg_buf_addf(&text, "%s%u", text.length ? " " : "", ranges.items[i].first);
		if (ranges.items[i].last != ranges.items[i].first)
			fg_buf_addf(&text, "-%u", ranges.items[i].last);
	}
	record->red_jobs = fg_arena_strdup(arena, fg_buf_text(&text));
	fg_buf_release(&text);
	free(ranges.items);
}

void fg_charts_fill_test(struct fg_test_record *record, const struct fg_axes *axes,
			 const struct fg_timeline *timeline, const fg_failed_jobs *failed,
			 struct fg_arena *arena)
{
	record->has_grid = true;
	set_grid(&record->grid, axes, timeline, arena);
	set_by_week(record, axes, timeline, arena);
	set_red_jobs(record, axes, failed, arena);
}
