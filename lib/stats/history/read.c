/* Reads a table of observations into a history. This is the hottest loop of fg-stats. */
#include "stats/history/history.h"

#include "secrets/redact.h"
#include "stats/history/failure_modes.h"
#include "stats/history/packages.h"

#include <stdlib.h>
#include <string.h>

enum { TRY_LIMIT = (1 << FG_RESULT_TRY_BITS) - 1 };

/* If every row has a time of its own, no key recurs. This bounds the memory that they take. */
enum { KEYS_LIMIT = 1 << 15 };

/* What the job columns of a row mean, once they are parsed. */
struct parsed_job {
	uint32_t job;
	fg_time time;
	long *left_out; /* NULL, or the history's counter for the reason that its rows are left out
			 */
	bool wrong_clock, future;
};

/* A job has many rows. So its columns are parsed once, and then looked up by their raw text. */
struct reader {
	struct fg_history *history;
	const struct fg_table *table;
	struct fg_buf key;		    /* the current row's job columns, each with its NUL */
	size_t key_offsets[FG_JOB_COLUMNS]; /* where each column starts in it */
	struct fg_map keys;
	FG_ARRAY(struct parsed_job) parsed_jobs; /* by key */
	struct parsed_job row;			 /* the current row's */
	uint32_t last_key,
		last_test; /* the next row very likely has these, or the ones after them */
	struct fg_failure_mode_reader failure_modes;
};

static struct parsed_job parse_job(struct fg_history *history, const struct fg_table *row)
{
	struct fg_job job = fg_history_parse_job(history, row);
	struct parsed_job parsed = { .time = job.time,
				     .wrong_clock = fg_history_is_wrong_clock(history, job.time) };

	/* A time in the future may come to count later on, which one in 1970 never will. */
	parsed.future = parsed.wrong_clock && !fg_time_is_wrong_as_of(job.time, job.time);
	if (!parsed.wrong_clock)
		history->newest_row = FG_MAX(history->newest_row, job.time);
	else if (parsed.future && (!history->future_rows || job.time < history->nearest_future_row))
		history->nearest_future_row = job.time;
	if (fg_history_is_after_as_of(history, job.time))
		parsed.left_out = &history->later_rows;
	else if (parsed.wrong_clock)
		parsed.left_out = &history->wrong_clock_rows;
	else if (fg_row_fork(row) && !fg_history_keeps_fork(history, &job))
		parsed.left_out = &history->fork_rows;
	else
		parsed.job = fg_history_add_job(history, job);
	return parsed;
}

static void update_key(struct reader *reader, size_t first_changed)
{
	struct fg_buf *key = &reader->key;

	key->length = reader->key_offsets[first_changed];
	for (size_t column = first_changed; column < FG_JOB_COLUMNS; column++) {
		const struct fg_field *value = &reader->table->values[column];

		reader->key_offsets[column] = key->length;
		fg_buf_add(key, value->text, value->length + 1);
	}
}

static void find_job(struct reader *reader, uint64_t changed)
{
	const struct fg_buf *key = &reader->key;

	changed &= (1U << FG_JOB_COLUMNS) - 1;
	if (!changed)
		return;
	update_key(reader, (size_t)__builtin_ctzll(changed));
	if (reader->parsed_jobs.count == KEYS_LIMIT) {
		fg_map_release(&reader->keys);
		reader->parsed_jobs.count = 0;
	}
	reader->last_key =
		fg_map_add_after(&reader->keys, reader->last_key, key->data, key->length);
	if (reader->last_key == reader->parsed_jobs.count)
		FG_PUSH(reader->parsed_jobs, parse_job(reader->history, reader->table));
	reader->row = reader->parsed_jobs.items[reader->last_key];
}

static void add_row(struct reader *reader)
{
	struct fg_history *history = reader->history;
	const struct fg_table *row = reader->table;
	enum fg_source source = fg_row_source(row);
	long try = fg_row_ordinal(row, FG_COL_TRY);
	struct fg_result result = {
		.job = reader->row.job,
		.failure_mode = reader->failure_modes.package,
		.try = (uint32_t)FG_MIN(try, TRY_LIMIT),
		.status = fg_row_status(row),
		.isolated = source == FG_ISOLATED,
	};

	history->rows++;
	if (reader->row.left_out) {
		++*reader->row.left_out;
		history->future_rows += reader->row.future;
		if (reader->row.wrong_clock)
			fg_wrong_times_add(&history->wrong_results, 1, reader->row.time,
					   row->values[FG_COL_RUN].text);
		return;
	}
	const struct fg_field *name = &row->values[FG_COL_TEST];
	uint32_t number = fg_map_find_after(&history->test_names, reader->last_test, name->text,
					    name->length);

	/* The map holds only redacted ids, so an id that is found needs no search for secrets. */
	if (number == FG_NONE) {
		char *redacted = fg_redacted_test_id(name->text);

		number = fg_history_add_test(history, redacted, strlen(redacted));
		free(redacted);
	}
	reader->last_test = number;
	struct fg_test *test = &history->tests.items[number];
	struct fg_job *job = &history->jobs.items[reader->row.job];

	/* Every job lists the tests in the same order, so it is known which array comes soon. */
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
	job->first_passes += !result.isolated && result.status == FG_PASS && try <= 1;
	job->has_non_failure |= !result.isolated && !fg_result_is_failure(result);
	job->has_retry |= try > 1;
	if (row->values[FG_COL_FILE].length)
		fg_history_set_test_file(history, test, row->values[FG_COL_FILE].text,
					 reader->row.time);
	FG_PUSH(test->results, result);
}

/* `changed` has a bit for each column that differs from the last row that this reader saw. */
static void read_row(struct reader *reader, uint64_t changed)
{
	if (changed & 1U << FG_COL_REPORT)
		reader->failure_modes.package =
			fg_history_add_package(reader->history, fg_row_package(reader->table));
	find_job(reader, changed);
	add_row(reader);
}

static void release_reader(struct reader *reader)
{
	fg_buf_release(&reader->key);
	fg_failure_mode_reader_release(&reader->failure_modes);
	fg_map_release(&reader->keys);
	free(reader->parsed_jobs.items);
}

void fg_history_read(struct fg_history *history, const char *path)
{
	struct fg_table table;
	struct reader reader = { .history = history, .table = &table };

	fg_table_open(&table, path, fg_stored_columns);
	while (fg_table_next(&table))
		read_row(&reader, table.changed);
	fg_table_close(&table);
	release_reader(&reader);
}

/* The first of the histories that does not end before that time, or else `count`. */
static size_t period_of(const struct fg_history *periods, size_t count, fg_time time)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (fg_history_is_after_as_of(&periods[middle], time))
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

void fg_history_read_periods(struct fg_history *periods, size_t count, const char *path)
{
	struct reader *readers = fg_alloc(count, sizeof(*readers));
	struct fg_table table;
	size_t period = SIZE_MAX;

	for (size_t i = 0; i < count; i++)
		readers[i] = (struct reader){ .history = &periods[i], .table = &table };
	fg_table_open(&table, path, fg_stored_columns);
	while (fg_table_next(&table)) {
		size_t last = period;

		if (last == SIZE_MAX || table.changed & 1U << FG_COL_TIME)
			period = period_of(periods, count, fg_row_time(&table));
		if (period < count)
			read_row(&readers[period], period == last ? table.changed : UINT64_MAX);
	}
	fg_table_close(&table);
	for (size_t i = 0; i < count; i++)
		release_reader(&readers[i]);
	free(readers);
}
