/*
 * A pack is a header, the jobs, the packages, the tests with their results, and the failure modes.
 * Each add_ function reads what the pack_ function above it wrote.
 */
#include "stats/history/pack_bytes.h"

#include "stats/history/failure_modes.h"
#include "stats/history/packages.h"

#include <stdlib.h>
#include <string.h>

static void pack_header(struct fg_buf *out, const struct fg_history *history)
{
	fg_pack_put_number(out, history->newest_row);
	fg_pack_put_number(out, history->future_rows);
	fg_pack_put_number(out, history->nearest_future_row);
	fg_pack_put_number(out, history->wrong_clock_rows);
	fg_pack_put_number(out, history->wrong_results.time);
	fg_pack_put_text(out, history->wrong_results.run);
	fg_pack_put_number(out, history->rows);
	fg_pack_put_number(out, history->fork_rows);
	fg_pack_put_number(out, history->cached_rows);
}

static void add_header(struct fg_history *history, struct fg_pack_cursor *in)
{
	fg_time newest = fg_pack_get_number(in);
	long future_rows = fg_pack_get_below(in, FG_NONE);
	fg_time nearest_future = fg_pack_get_number(in);
	long wrong_rows = fg_pack_get_below(in, FG_NONE);
	long later_rows = fg_history_is_after_as_of(history, nearest_future) ? future_rows : 0;
	fg_time wrong_time = fg_pack_get_number(in);

	fg_wrong_times_add(&history->wrong_results, wrong_rows, wrong_time, fg_pack_get_text(in));
	history->newest_row = FG_MAX(history->newest_row, newest);
	if (future_rows && (!history->future_rows || nearest_future < history->nearest_future_row))
		history->nearest_future_row = nearest_future;
	history->future_rows += future_rows;
	history->later_rows += later_rows;
	history->wrong_clock_rows += wrong_rows - later_rows;
	history->rows += fg_pack_get_below(in, FG_NONE);
	history->fork_rows += fg_pack_get_below(in, FG_NONE);
	history->cached_rows += fg_pack_get_below(in, FG_NONE);
}

static void pack_jobs(struct fg_buf *out, const struct fg_history *history)
{
	fg_pack_put_number(out, (int64_t)history->jobs.count);
	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
			fg_pack_put_text(out, job->text[column]);
		fg_pack_put_number(out, job->time);
		fg_pack_put_number(out, job->attempt);
		fg_pack_put_number(out, job->rows);
		fg_pack_put_number(out, job->first_passes);
		fg_pack_put_number(out, job->has_failure);
		fg_pack_put_number(out, job->has_retry);
		fg_pack_put_number(out, job->has_cached);
		fg_pack_put_number(out, job->has_non_failure);
	}
}

static void add_jobs(struct fg_history *history, struct fg_pack *pack, struct fg_pack_cursor *in)
{
	struct fg_job job = { 0 };

	for (uint32_t left = fg_pack_get_below(in, FG_NONE); left; left--) {
		/* Most columns are the same as in the job before. */
		for (size_t column = 0; column < FG_JOB_COLUMNS; column++) {
			const char *text = fg_pack_get_text(in);

			if (!job.text[column] || !fg_equal(job.text[column], text))
				job.text[column] = fg_history_intern(history, text);
		}
		job.time = fg_pack_get_number(in);
		job.attempt = (long)fg_pack_get_number(in);
		job.rows = fg_pack_get_below(in, FG_NONE);
		job.first_passes = fg_pack_get_below(in, FG_NONE);
		job.has_failure = fg_pack_get_number(in);
		job.has_retry = fg_pack_get_number(in);
		job.has_cached = fg_pack_get_number(in);
		job.has_non_failure = fg_pack_get_number(in);
		FG_PUSH(pack->jobs, fg_history_add_job(history, job));
	}
}

static void pack_packages(struct fg_buf *out, const struct fg_history *history)
{
	fg_pack_put_number(out, fg_map_count(&history->packages));
	for (uint32_t i = 0; i < fg_map_count(&history->packages); i++)
		fg_pack_put_text(out, fg_map_key(&history->packages, i));
}

static void add_packages(struct fg_history *history, struct fg_pack *pack,
			 struct fg_pack_cursor *in)
{
	FG_PUSH(pack->packages, 0);
	for (uint32_t left = fg_pack_get_below(in, FG_NONE); left; left--)
		FG_PUSH(pack->packages, fg_history_add_package(history, fg_pack_get_text(in)));
}

static void pack_tests(struct fg_buf *out, const struct fg_history *history)
{
	struct fg_buf results = { 0 };

	fg_pack_put_number(out, (int64_t)history->tests.count);
	for (uint32_t i = 0; i < history->tests.count; i++) {
		const struct fg_test *test = &history->tests.items[i];

		fg_buf_cut(&results, 0);
		if (test->packed)
			fg_buf_add(&results, test->packed->start,
				   (size_t)(test->packed->end - test->packed->start));
		else
			fg_pack_write_results(&results, test);
		fg_pack_put_text(out, fg_map_key(&history->test_names, i));
		fg_pack_put_text(out, test->file);
		fg_pack_put_number(out, *test->file ? test->file_time : 0);
		fg_pack_put_number(out, test->failed);
		fg_pack_put_number(out, test->isolated);
		fg_pack_put_number(out, test->packed ? test->packed->count
						     : (int64_t)test->results.count);
		fg_pack_put_number(out, (int64_t)results.length);
		fg_buf_add(out, fg_buf_text(&results), results.length);
	}
	fg_buf_release(&results);
}

typedef FG_ARRAY(uint32_t) test_numbers;

static void add_tests(struct fg_history *history, struct fg_pack *pack, struct fg_pack_cursor *in,
		      test_numbers *numbers)
{
	uint32_t count = fg_pack_get_below(in, (size_t)(in->end - in->at));

	pack->tests = fg_alloc(count, sizeof(*pack->tests));
	for (uint32_t i = 0; i < count; i++) {
		const char *name = fg_pack_get_text(in), *file = fg_pack_get_text(in);
		uint32_t number = fg_history_add_test(history, name, strlen(name));
		struct fg_test *test = &history->tests.items[number];
		struct fg_packed_results *packed = &pack->tests[i];

		FG_PUSH(*numbers, number);
		fg_history_set_test_file(history, test, file, fg_pack_get_number(in));
		*packed = (struct fg_packed_results){ .next = test->packed, .pack = pack };
		test->failed |= packed->failed = fg_pack_get_number(in);
		test->isolated |= fg_pack_get_number(in) != 0;
		test->packed_count += packed->count = fg_pack_get_below(in, FG_NONE);
		uint32_t length = fg_pack_get_below(in, FG_NONE);

		fg_pack_expect(length <= (size_t)(in->end - in->at));
		packed->start = in->at;
		packed->end = in->at += length;
		test->packed = packed;
	}
}

static void pack_failures(struct fg_buf *out, const struct fg_history *history,
			  const struct fg_failure_mode *mode)
{
	size_t count;
	const struct fg_signatures *failures = fg_failure_mode_signatures(history, mode, &count);

	fg_pack_put_number(out, (int64_t)count);
	for (size_t i = 0; i < count; i++)
		for (size_t kind = 0; kind < FG_SIGNATURE_KINDS; kind++)
			fg_pack_put_text(out, failures[i].of[kind].text);
}

static fg_signed_failures get_failures(struct fg_pack_cursor *in)
{
	fg_signed_failures failures = { 0 };

	for (uint32_t left = fg_pack_get_below(in, FG_NONE); left; left--) {
		struct fg_signatures failure = { 0 };

		for (size_t kind = 0; kind < FG_SIGNATURE_KINDS; kind++) {
			const char *text = fg_pack_get_text(in);

			fg_pack_expect(strlen(text) < sizeof(failure.of[kind].text));
			memcpy(failure.of[kind].text, text, strlen(text));
		}
		FG_PUSH(failures, failure);
	}
	fg_pack_expect(failures.count > 0);
	return failures;
}

static void pack_modes(struct fg_buf *out, const struct fg_history *history)
{
	fg_pack_put_number(out, (int64_t)history->failure_modes.count);
	for (size_t i = 0; i < history->failure_modes.count; i++) {
		const struct fg_failure_mode *mode = &history->failure_modes.items[i];

		fg_pack_put_number(out, mode->test);
		fg_pack_put_number(out, mode->package);
		fg_pack_put_text(out, mode->branch);
		pack_failures(out, history, mode);
		fg_pack_put_number(out, mode->time);
		fg_pack_put_text(out, mode->message);
		fg_pack_put_text(out, mode->detail);
	}
}

static void add_modes(struct fg_history *history, struct fg_pack *pack, struct fg_pack_cursor *in,
		      const test_numbers *tests)
{
	for (uint32_t left = fg_pack_get_below(in, FG_NONE); left; left--) {
		struct fg_failure_mode mode = { 0 };

		mode.test = tests->items[fg_pack_get_below(in, tests->count)];
		mode.package = pack->packages.items[fg_pack_get_below(in, pack->packages.count)];
		mode.branch = fg_history_intern(history, fg_pack_get_text(in));
		fg_signed_failures failures = get_failures(in);

		mode.time = fg_pack_get_number(in);
		mode.message = (char *)fg_pack_get_text(in);
		mode.detail = (char *)fg_pack_get_text(in);
		FG_PUSH(pack->failure_modes, fg_failure_mode_merge(history, &mode, &failures));
		free(failures.items);
	}
}

void fg_history_pack(struct fg_buf *out, const struct fg_history *history)
{
	pack_header(out, history);
	pack_jobs(out, history);
	pack_packages(out, history);
	pack_tests(out, history);
	pack_modes(out, history);
}

static struct fg_pack_cursor cursor_on(const struct fg_buf *bytes)
{
	return (struct fg_pack_cursor){ fg_buf_text(bytes), fg_buf_text(bytes) + bytes->length };
}

fg_time fg_pack_newest(const struct fg_buf *bytes)
{
	struct fg_pack_cursor in = cursor_on(bytes);

	return fg_pack_get_number(&in);
}

/* It is not if its newest row is now left out, or if a row from the future now counts. */
bool fg_pack_is_current(const struct fg_history *history, const struct fg_buf *bytes)
{
	struct fg_pack_cursor in = cursor_on(bytes);
	fg_time newest = fg_pack_get_number(&in);
	long future_rows = fg_pack_get_below(&in, FG_NONE);
	fg_time nearest_future = fg_pack_get_number(&in);

	return !fg_history_is_after_as_of(history, newest) &&
	       !fg_history_is_wrong_clock(history, newest) &&
	       (!future_rows || fg_history_is_wrong_clock(history, nearest_future));
}

void fg_history_add_pack(struct fg_history *history, struct fg_buf *bytes)
{
	struct fg_pack_cursor in = cursor_on(bytes);
	test_numbers tests = { 0 };
	struct fg_pack *pack = fg_alloc(1, sizeof(*pack));

	*pack = (struct fg_pack){ .next = history->packs,
				  .number = history->packs ? history->packs->number + 1 : 0,
				  .bytes = *bytes };
	*bytes = (struct fg_buf){ 0 };
	history->packs = pack;
	add_header(history, &in);
	add_jobs(history, pack, &in);
	add_packages(history, pack, &in);
	add_tests(history, pack, &in, &tests);
	add_modes(history, pack, &in, &tests);
	free(tests.items);
}
