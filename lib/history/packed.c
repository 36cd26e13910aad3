/*
 * The bytes are numbers, seven bits to a byte, and texts that end in a NUL: a header, the jobs, the
 * tests with their results, and the faults. Each add_ function mirrors the pack_ function above it.
 */
#include "history/packed.h"

#include "history/faults.h"

#include <stdlib.h>
#include <string.h>

static void put_number(struct fg_buf *out, int64_t number)
{
	uint64_t rest = (uint64_t)number;

	for (; rest >= 0x80; rest >>= 7)
		fg_buf_addc(out, (char)(rest | 0x80));
	fg_buf_addc(out, (char)rest);
}

static void put_text(struct fg_buf *out, const char *text)
{
	fg_buf_add(out, text, strlen(text) + 1);
}

struct cursor {
	const char *at, *end;
};

/* The cache has checked the bytes' checksum, so no accident leads here. */
static void expect(bool sound)
{
	if (!sound)
		fg_die("a file in the cache of statistics was not written by FlakeGuard; "
		       "remove the cache, which is index/stats in a store");
}

static int64_t get_number(struct cursor *in)
{
	uint64_t number = 0;

	for (int shift = 0;; shift += 7) {
		expect(in->at < in->end && shift < 64);
		unsigned char byte = (unsigned char)*in->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return (int64_t)number;
	}
}

static uint32_t get_below(struct cursor *in, size_t limit)
{
	uint64_t number = (uint64_t)get_number(in);

	expect(number < limit && number < FG_NONE);
	return (uint32_t)number;
}

static const char *get_text(struct cursor *in)
{
	const char *text = in->at, *end = memchr(text, '\0', (size_t)(in->end - text));

	expect(end);
	in->at += end - text + 1;
	return text;
}

/* Results that are alike but for their jobs, whose numbers are `step` apart. Most tests have one.
 */
struct series {
	int64_t step;
	uint32_t kind, fault, count;
};

/* A kind holds a result's try in its lowest bits, and then these. */
enum { TRY_MASK = 15, STATUS_SHIFT = 4, ISOLATED = 1 << 6, CACHED = 1 << 7, KINDS = 1 << 8 };

struct series_writer {
	struct fg_buf *out;
	struct series series;
	int64_t job; /* of the result before */
};

static void end_series(struct series_writer *writer)
{
	struct series *series = &writer->series;

	if (!series->count)
		return;
	put_number(writer->out, series->step < 0 ? -2 * series->step - 1 : 2 * series->step);
	put_number(writer->out, series->kind);
	put_number(writer->out, series->fault);
	put_number(writer->out, series->count);
	series->count = 0;
}

static void put_result(struct series_writer *writer, uint32_t job, uint32_t kind, uint32_t fault)
{
	struct series *series = &writer->series;
	int64_t step = job - writer->job;

	if (step != series->step || kind != series->kind || fault != series->fault)
		end_series(writer);
	*series = (struct series){ step, kind, fault, series->count + 1 };
	writer->job = job;
}

static void pack_results(struct fg_buf *out, const struct fg_test *test)
{
	struct series_writer writer = { .out = out, .job = -1 };

	for (size_t i = 0; i < test->results.count; i++) {
		struct fg_result result = test->results.items[i];
		uint32_t kind = result.try | result.status << STATUS_SHIFT |
				(result.isolated ? ISOLATED : 0);

		put_result(&writer, result.job, kind, result.fault);
	}
	for (size_t i = 0; i < test->cached_jobs.count; i++)
		put_result(&writer, test->cached_jobs.items[i], CACHED, 0);
	end_series(&writer);
}

struct series_reader {
	const struct fg_pack *pack;
	struct cursor in;
	struct series series;
	struct fg_result result; /* what they have in common */
	int64_t before, last;	 /* the jobs of the result before the series, and of its own last */
	uint32_t left;		 /* of the results that were promised */
};

static struct series_reader open_series(const struct fg_packed_results *packed)
{
	return (struct series_reader){ .pack = packed->pack,
				       .in = { packed->start, packed->end },
				       .last = -1,
				       .left = packed->count };
}

static bool next_series(struct series_reader *reader)
{
	struct series *series = &reader->series;
	const struct fg_pack *pack = reader->pack;

	if (reader->in.at == reader->in.end) {
		expect(!reader->left);
		return false;
	}
	int64_t step = get_below(&reader->in, 2 * pack->jobs.count + 1);

	series->step = step % 2 ? -(step + 1) / 2 : step / 2;
	series->kind = get_below(&reader->in, KINDS);
	series->fault = get_below(&reader->in, FG_NONE);
	series->count = get_below(&reader->in, INT32_MAX);
	reader->before = reader->last;
	reader->last += series->step * series->count;
	expect(reader->last >= 0 && reader->last < (int64_t)pack->jobs.count);
	reader->result = (struct fg_result){ .try = series->kind & TRY_MASK,
					     .status = series->kind >> STATUS_SHIFT & 3,
					     .isolated = (series->kind & ISOLATED) != 0 };
	if (series->kind & CACHED)
		return true;
	expect(series->count <= reader->left);
	reader->left -= series->count;
	if (fg_failed(reader->result)) {
		expect(series->fault < pack->faults.count);
		reader->result.fault = pack->faults.items[series->fault];
	}
	return true;
}

static struct fg_result result_at(const struct series_reader *reader, uint32_t at)
{
	struct fg_result result = reader->result;

	result.job = reader->pack->jobs.items[reader->before + reader->series.step * (at + 1)];
	return result;
}

void fg_visit_packed(const struct fg_packed_results *packed, bool failures_only,
		     fg_result_visitor *visit, void *context)
{
	if (failures_only && !packed->failed)
		return;
	for (struct series_reader reader = open_series(packed); next_series(&reader);) {
		if (reader.series.kind & CACHED || (failures_only && !fg_failed(reader.result)))
			continue;
		for (uint32_t at = 0; at < reader.series.count; at++)
			visit(context, result_at(&reader, at));
	}
}

void fg_visit_results(const struct fg_test *test, bool failures_only, fg_result_visitor *visit,
		      void *context)
{
	for (const struct fg_packed_results *packed = test->packed; packed; packed = packed->next)
		fg_visit_packed(packed, failures_only, visit, context);
	for (size_t i = 0; i < test->results.count; i++)
		if (!failures_only || fg_failed(test->results.items[i]))
			visit(context, test->results.items[i]);
}

static void unpack(const struct fg_packed_results *packed, struct fg_test *test,
		   struct fg_result *into)
{
	for (struct series_reader reader = open_series(packed); next_series(&reader);)
		for (uint32_t at = 0; at < reader.series.count; at++) {
			if (reader.series.kind & CACHED)
				FG_PUSH(test->cached_jobs, result_at(&reader, at).job);
			else
				*into++ = result_at(&reader, at);
		}
}

static bool reaches(const struct fg_pack *pack, uint32_t first, uint32_t last)
{
	return pack->last_run >= first && pack->first_run <= last;
}

/* They go before the test's other results, so that what came in order needs no sorting. */
void fg_unpack_runs(struct fg_test *test, uint32_t first, uint32_t last)
{
	size_t more = 0;

	for (const struct fg_packed_results *packed = test->packed; packed; packed = packed->next)
		more += reaches(packed->pack, first, last) ? packed->count : 0;
	if (more) {
		size_t count = test->results.count + more;
		struct fg_result *results = fg_resize(test->results.items, count, sizeof(*results));

		memmove(results + more, results, test->results.count * sizeof(*results));
		test->results.items = results;
		test->results.count = test->results.room = count;
		test->packed_count -= more;
		test->sorted = false;
	}
	for (struct fg_packed_results **link = &test->packed; *link;) {
		if (!reaches((*link)->pack, first, last)) {
			link = &(*link)->next;
			continue;
		}
		more -= (*link)->count;
		unpack(*link, test, more ? test->results.items + more : test->results.items);
		*link = (*link)->next;
	}
}

/* The size of the window's first runs is compared with that of the last full run before them. */
static uint32_t first_needed_run(const struct fg_history *history)
{
	for (uint32_t run = history->first_run; run-- > 0;)
		if (history->runs.items[run].mainline && history->runs.items[run].reported)
			return run;
	return history->first_run;
}

void fg_unpack_window(struct fg_history *history)
{
	for (struct fg_pack *pack = history->packs; pack; pack = pack->next) {
		pack->first_run = FG_NONE;
		for (size_t i = 0; i < pack->jobs.count; i++) {
			uint32_t run = history->jobs.items[pack->jobs.items[i]].run;

			pack->first_run = FG_MIN(pack->first_run, run);
			pack->last_run = FG_MAX(pack->last_run, run);
		}
	}
	uint32_t first = first_needed_run(history);

	for (size_t i = 0; i < history->tests.count && history->packs; i++)
		fg_unpack_runs(&history->tests.items[i], first, FG_NONE);
}

static void pack_header(struct fg_buf *out, const struct fg_history *history)
{
	put_number(out, history->newest_row);
	put_number(out, history->future_rows);
	put_number(out, history->nearest_future_row);
	put_number(out, history->wrong_clock_rows);
	put_number(out, history->wrong_results.time);
	put_text(out, history->wrong_results.run);
	put_number(out, history->rows);
	put_number(out, history->fork_rows);
	put_number(out, history->cached_rows);
}

static bool add_header(struct fg_history *history, struct cursor *in)
{
	fg_time newest = get_number(in);
	long future_rows = get_below(in, FG_NONE);
	fg_time nearest_future = get_number(in);

	if (fg_is_after_as_of(history, newest) || fg_has_wrong_clock(history, newest) ||
	    (future_rows && !fg_has_wrong_clock(history, nearest_future)))
		return false;
	long wrong_rows = get_below(in, FG_NONE);
	long later_rows = fg_is_after_as_of(history, nearest_future) ? future_rows : 0;
	fg_time wrong_time = get_number(in);

	fg_wrong_times_add(&history->wrong_results, wrong_rows, wrong_time, get_text(in));
	history->later_rows += later_rows;
	history->wrong_clock_rows += wrong_rows - later_rows;
	history->rows += get_below(in, FG_NONE);
	history->fork_rows += get_below(in, FG_NONE);
	history->cached_rows += get_below(in, FG_NONE);
	return true;
}

static void pack_jobs(struct fg_buf *out, const struct fg_history *history)
{
	put_number(out, (int64_t)history->jobs.count);
	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
			put_text(out, job->text[column]);
		put_number(out, job->time);
		put_number(out, job->attempt);
		put_number(out, job->rows);
		put_number(out, job->has_failure);
		put_number(out, job->has_retry);
		put_number(out, job->has_cached);
		put_number(out, job->names_others);
	}
}

static void add_jobs(struct fg_history *history, struct fg_pack *pack, struct cursor *in)
{
	for (uint32_t left = get_below(in, FG_NONE); left; left--) {
		struct fg_job job = { 0 };

		for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
			job.text[column] = fg_history_word(history, get_text(in));
		job.time = get_number(in);
		job.attempt = (long)get_number(in);
		job.rows = get_below(in, FG_NONE);
		job.has_failure = get_number(in);
		job.has_retry = get_number(in);
		job.has_cached = get_number(in);
		job.names_others = get_number(in);
		FG_PUSH(pack->jobs, fg_history_job(history, job));
	}
}

static void pack_tests(struct fg_buf *out, const struct fg_history *history)
{
	struct fg_buf results = { 0 };

	put_number(out, (int64_t)history->tests.count);
	for (uint32_t i = 0; i < history->tests.count; i++) {
		const struct fg_test *test = &history->tests.items[i];

		fg_buf_cut(&results, 0);
		pack_results(&results, test);
		put_text(out, fg_map_key(&history->test_names, i));
		put_text(out, test->file);
		put_number(out, *test->file ? test->file_time : 0);
		put_number(out, test->failed);
		put_number(out, test->isolated);
		put_number(out, (int64_t)test->results.count);
		put_number(out, (int64_t)results.length);
		fg_buf_add(out, fg_buf_text(&results), results.length);
	}
	fg_buf_release(&results);
}

typedef FG_ARRAY(uint32_t) test_numbers;

static void add_tests(struct fg_history *history, struct fg_pack *pack, struct cursor *in,
		      test_numbers *numbers)
{
	uint32_t count = get_below(in, (size_t)(in->end - in->at));

	pack->tests = fg_alloc(count, sizeof(*pack->tests));
	for (uint32_t i = 0; i < count; i++) {
		const char *name = get_text(in), *file = get_text(in);
		uint32_t number = fg_history_test(history, name, strlen(name));
		struct fg_test *test = &history->tests.items[number];
		struct fg_packed_results *packed = &pack->tests[i];

		FG_PUSH(*numbers, number);
		fg_history_note_file(history, test, file, get_number(in));
		*packed = (struct fg_packed_results){ .next = test->packed, .pack = pack };
		test->failed |= packed->failed = get_number(in);
		test->isolated |= get_number(in) != 0;
		test->packed_count += packed->count = get_below(in, FG_NONE);
		uint32_t length = get_below(in, FG_NONE);

		expect(length <= (size_t)(in->end - in->at));
		packed->start = in->at;
		packed->end = in->at += length;
		test->packed = packed;
	}
}

static void pack_faults(struct fg_buf *out, const struct fg_history *history)
{
	put_number(out, (int64_t)history->faults.count);
	for (size_t i = 0; i < history->faults.count; i++) {
		const struct fg_fault *fault = &history->faults.items[i];

		put_number(out, fault->test);
		put_text(out, fault->branch);
		put_text(out, fg_map_key(&history->signatures, fault->signature));
		put_number(out, fault->time);
		put_text(out, fault->message);
		put_text(out, fault->detail);
	}
}

static void add_faults(struct fg_history *history, struct fg_pack *pack, struct cursor *in,
		       const test_numbers *tests)
{
	for (uint32_t left = get_below(in, FG_NONE); left; left--) {
		struct fg_fault fault = { 0 };

		fault.test = tests->items[get_below(in, tests->count)];
		fault.branch = fg_history_word(history, get_text(in));
		fault.signature = fg_map_adds(&history->signatures, get_text(in));
		fault.time = get_number(in);
		fault.message = (char *)get_text(in);
		fault.detail = (char *)get_text(in);
		FG_PUSH(pack->faults, fg_merge_fault(history, &fault));
	}
}

void fg_history_pack(struct fg_buf *out, const struct fg_history *history)
{
	pack_header(out, history);
	pack_jobs(out, history);
	pack_tests(out, history);
	pack_faults(out, history);
}

static struct cursor cursor_on(const struct fg_buf *bytes)
{
	return (struct cursor){ fg_buf_text(bytes), fg_buf_text(bytes) + bytes->length };
}

fg_time fg_pack_newest(const struct fg_buf *bytes)
{
	struct cursor in = cursor_on(bytes);

	return get_number(&in);
}

bool fg_history_add_pack(struct fg_history *history, struct fg_buf *bytes)
{
	struct cursor in = cursor_on(bytes);
	test_numbers tests = { 0 };

	if (!add_header(history, &in))
		return false;
	struct fg_pack *pack = fg_alloc(1, sizeof(*pack));

	*pack = (struct fg_pack){ .next = history->packs, .bytes = *bytes };
	*bytes = (struct fg_buf){ 0 };
	history->packs = pack;
	add_jobs(history, pack, &in);
	add_tests(history, pack, &in, &tests);
	add_faults(history, pack, &in, &tests);
	free(tests.items);
	return true;
}

void fg_packs_release(struct fg_history *history)
{
	while (history->packs) {
		struct fg_pack *pack = history->packs;

		history->packs = pack->next;
		fg_buf_release(&pack->bytes);
		free(pack->jobs.items);
		free(pack->faults.items);
		free(pack->tests);
		free(pack);
	}
}
