/* Reads observations into a history. */
#include "stats/history/history.h"

#include "base/text.h"
#include "records/mainline.h"
#include "secrets/redact.h"
#include "stats/history/failure_modes.h"
#include "stats/history/pack.h"

#include <stdlib.h>
#include <string.h>

enum { TRY_LIMIT = 15 };

/* What one spelling of the job's columns comes to. */
struct origin {
	uint32_t job;
	fg_time time;
	long *hidden; /* the counter for its rows, if they are left out */
	bool wrong_clock, future;
};

/* Where every row has a time of its own no spelling recurs, so they are forgotten now and then. */
enum { SPELLINGS_LIMIT = 1 << 15 };

/* A job has many rows, so its columns are parsed once for them all. */
struct reader {
	struct fg_history *history;
	struct fg_table table;
	struct fg_buf spelling;
	size_t spelled[FG_JOB_COLUMNS]; /* where each column starts in it */
	struct fg_map spellings;
	FG_ARRAY(struct origin) origins;
	struct origin row;
	uint32_t origin, test; /* the last row's numbers */
	struct fg_failure_mode_reader failure_modes;
};

static const char *keep(struct fg_history *history, const struct fg_field *field)
{
	return fg_map_key(&history->strings,
			  fg_map_add(&history->strings, field->text, field->length));
}

const char *fg_history_intern(struct fg_history *history, const char *text)
{
	return fg_map_key(&history->strings, fg_map_adds(&history->strings, text));
}

struct fg_job fg_history_parse_job(struct fg_history *history, const struct fg_table *row)
{
	struct fg_job job = {
		.time = fg_row_time(row),
		.attempt = fg_row_ordinal(row, FG_COL_ATTEMPT),
	};

	for (size_t column = 0; column < FG_JOB_COLUMNS; column++) {
		bool is_text =
			column != FG_COL_TIME && column != FG_COL_ATTEMPT && column != FG_COL_FORK;

		job.text[column] = is_text ? keep(history, &row->values[column]) : "";
	}
	const char *branch = fg_branch_short_name(job.text[FG_COL_BRANCH]);

	job.text[FG_COL_BRANCH] = fg_history_intern(history, branch);
	return job;
}

static void merge_job(struct fg_job *job, const struct fg_job *more)
{
	if (job->time == FG_NO_TIME || (more->time != FG_NO_TIME && more->time < job->time))
		job->time = more->time;
	for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
		if (strcmp(more->text[column], job->text[column]) > 0)
			job->text[column] = more->text[column];
	job->conclusion = FG_MAX(job->conclusion, more->conclusion);
	job->rows += more->rows;
	job->has_failure |= more->has_failure;
	job->has_retry |= more->has_retry;
	job->has_cached |= more->has_cached;
	job->has_non_failure |= more->has_non_failure;
}

/* Jenkins and others number each branch's runs from 1, so the branch is part of the identity. */
uint32_t fg_history_add_job(struct fg_history *history, struct fg_job job)
{
	const uintptr_t key[] = {
		(uintptr_t)job.text[FG_COL_WORKFLOW], (uintptr_t)job.text[FG_COL_RUN],
		(uintptr_t)job.text[FG_COL_CELL],     (uintptr_t)job.attempt,
		(uintptr_t)job.text[FG_COL_BRANCH],
	};
	uint32_t number = fg_map_add(&history->job_keys, key, sizeof(key));

	if (number < history->jobs.count) {
		merge_job(&history->jobs.items[number], &job);
		return number;
	}
	job.cell = fg_map_adds(&history->cell_names, job.text[FG_COL_CELL]);
	FG_PUSH(history->jobs, job);
	return number;
}

static struct origin parse_origin(struct fg_history *history, const struct fg_table *row)
{
	struct fg_job job = fg_history_parse_job(history, row);
	struct origin origin = { .time = job.time,
				 .wrong_clock = fg_history_is_wrong_clock(history, job.time) };

	/* An as-of can vouch for a time in the future, but not for one in 1970. */
	origin.future = origin.wrong_clock && !fg_time_is_wrong_as_of(job.time, job.time);
	if (!origin.wrong_clock)
		history->newest_row = FG_MAX(history->newest_row, job.time);
	else if (origin.future && (!history->future_rows || job.time < history->nearest_future_row))
		history->nearest_future_row = job.time;
	if (fg_history_is_after_as_of(history, job.time))
		origin.hidden = &history->later_rows;
	else if (origin.wrong_clock)
		origin.hidden = &history->wrong_clock_rows;
	else if (fg_row_fork(row))
		origin.hidden = &history->fork_rows;
	else
		origin.job = fg_history_add_job(history, job);
	return origin;
}

static void spell_job(struct reader *reader, size_t first_changed)
{
	struct fg_buf *spelling = &reader->spelling;

	spelling->length = reader->spelled[first_changed];
	for (size_t column = first_changed; column < FG_JOB_COLUMNS; column++) {
		const struct fg_field *value = &reader->table.values[column];

		reader->spelled[column] = spelling->length;
		fg_buf_add(spelling, value->text, value->length + 1);
	}
}

static void find_origin(struct reader *reader)
{
	const struct fg_buf *spelling = &reader->spelling;
	uint64_t changed = reader->table.changed & ((1U << FG_JOB_COLUMNS) - 1);

	if (!changed)
		return;
	spell_job(reader, (size_t)__builtin_ctzll(changed));
	if (reader->origins.count == SPELLINGS_LIMIT) {
		fg_map_release(&reader->spellings);
		reader->origins.count = 0;
	}
	reader->origin = fg_map_add_after(&reader->spellings, reader->origin, spelling->data,
					  spelling->length);
	if (reader->origin == reader->origins.count)
		FG_PUSH(reader->origins, parse_origin(reader->history, &reader->table));
	reader->row = reader->origins.items[reader->origin];
}

static uint32_t meet_test(struct fg_history *history, uint32_t number)
{
	if (number == history->tests.count)
		FG_PUSH(history->tests, (struct fg_test){ .file = "",
							  .file_time = FG_NO_TIME,
							  .first_run = FG_NONE });
	return number;
}

uint32_t fg_history_add_test(struct fg_history *history, const char *name, size_t length)
{
	return meet_test(history, fg_map_add(&history->test_names, name, length));
}

void fg_history_set_test_file(struct fg_history *history, struct fg_test *test, const char *file,
			      fg_time time)
{
	if (!*file || time < test->file_time)
		return;
	int order = strcmp(file, test->file);

	if (order > 0 || (order && time > test->file_time))
		test->file = fg_history_intern(history, file);
	test->file_time = time;
}

static void add_row(struct reader *reader)
{
	struct fg_history *history = reader->history;
	const struct fg_table *row = &reader->table;
	enum fg_source source = fg_row_source(row);
	long try = fg_row_ordinal(row, FG_COL_TRY);
	struct fg_result result = {
		.job = reader->row.job,
		.try = (uint32_t)FG_MIN(try, TRY_LIMIT),
		.status = fg_row_status(row),
		.isolated = source == FG_ISOLATED,
	};

	history->rows++;
	if (reader->row.hidden) {
		++*reader->row.hidden;
		history->future_rows += reader->row.future;
		if (reader->row.wrong_clock)
			fg_wrong_times_add(&history->wrong_results, 1, reader->row.time,
					   row->values[FG_COL_RUN].text);
		return;
	}
	const struct fg_field *name = &row->values[FG_COL_TEST];
	uint32_t number =
		fg_map_find_after(&history->test_names, reader->test, name->text, name->length);

	/* The map holds only cleared ids, so a known id needs no search for secrets. */
	if (number == FG_NONE) {
		char *cleared = fg_redacted_test_id(name->text);

		number = fg_history_add_test(history, cleared, strlen(cleared));
		free(cleared);
	}
	reader->test = number;
	struct fg_test *test = &history->tests.items[number];
	struct fg_job *job = &history->jobs.items[reader->row.job];

	/* Tests recur in order, and are too many for the ends of their lists to stay in the cache.
	 */
	if (number + 2 < history->tests.count && test[2].results.items)
		__builtin_prefetch(test[2].results.items + test[2].results.count, 1);
	if (source == FG_CACHED) {
		history->cached_rows++;
		job->has_cached = true;
		FG_PUSH(test->cached_jobs, reader->row.job);
		return;
	}
	if (fg_result_is_failure(result)) {
		result.failure_mode = fg_failure_mode_read(&reader->failure_modes, history, row,
							   number, result.job, reader->row.time);
		test->failed = job->has_failure = true;
	}
	test->isolated |= result.isolated;
	job->rows += !result.isolated;
	job->has_non_failure |= !result.isolated && !fg_result_is_failure(result);
	job->has_retry |= try > 1;
	if (row->values[FG_COL_FILE].length)
		fg_history_set_test_file(history, test, row->values[FG_COL_FILE].text,
					 reader->row.time);
	FG_PUSH(test->results, result);
}

void fg_history_read(struct fg_history *history, const char *path)
{
	struct reader reader = { .history = history };

	fg_table_open(&reader.table, path, fg_observation_columns);
	if (history->threads > 1)
		fg_lines_read_ahead(&reader.table.lines);
	while (fg_table_next(&reader.table)) {
		find_origin(&reader);
		add_row(&reader);
	}
	fg_table_close(&reader.table);
	fg_buf_release(&reader.spelling);
	fg_failure_mode_reader_release(&reader.failure_modes);
	fg_map_release(&reader.spellings);
	free(reader.origins.items);
}

void fg_history_release(struct fg_history *history)
{
	for (size_t i = 0; i < history->tests.count; i++) {
		free(history->tests.items[i].results.items);
		free(history->tests.items[i].cached_jobs.items);
	}
	for (size_t i = 0; i < history->failure_modes.count; i++) {
		free(history->failure_modes.items[i].message);
		free(history->failure_modes.items[i].detail);
	}
	fg_packs_release(history);
	free(history->tests.items);
	free(history->failure_modes.items);
	free(history->jobs.items);
	free(history->runs.items);
	free(history->ranked_jobs.items);
	free(history->first_in_cell);
	free(history->cell_rank);
	fg_map_release(&history->strings);
	fg_map_release(&history->test_names);
	fg_map_release(&history->cell_names);
	fg_map_release(&history->signatures);
	fg_map_release(&history->signature_lists);
	fg_map_release(&history->job_keys);
	fg_map_release(&history->failure_mode_keys);
}
