/*
 * The results in a pack, which are run-length encoded. A test mostly passes in one job after
 * another, so a long stretch of its results takes a few bytes.
 */
#include "stats/history/pack_bytes.h"

#include <stdlib.h>

/* Results that differ only in their jobs, whose numbers are `step` apart. */
struct stretch {
	int64_t step;
	uint32_t kind, failure_mode, count;
};

/* A kind holds a result's try in its lowest bits, and then these. */
enum { TRY_MASK = 15, STATUS_SHIFT = 4, ISOLATED = 1 << 6, CACHED = 1 << 7, KINDS = 1 << 8 };

struct writer {
	struct fg_buf *out;
	struct stretch stretch;
	int64_t job; /* of the result before */
};

static void end_stretch(struct writer *writer)
{
	struct stretch *stretch = &writer->stretch;

	if (!stretch->count)
		return;
	/* Zigzag encoding keeps a small negative step short. */
	fg_pack_put_number(writer->out,
			   stretch->step < 0 ? -2 * stretch->step - 1 : 2 * stretch->step);
	fg_pack_put_number(writer->out, stretch->kind);
	fg_pack_put_number(writer->out, stretch->failure_mode);
	fg_pack_put_number(writer->out, stretch->count);
	stretch->count = 0;
}

static void put_result(struct writer *writer, uint32_t job, uint32_t kind, uint32_t mode)
{
	struct stretch *stretch = &writer->stretch;
	int64_t step = job - writer->job;

	if (step != stretch->step || kind != stretch->kind || mode != stretch->failure_mode)
		end_stretch(writer);
	*stretch = (struct stretch){ step, kind, mode, stretch->count + 1 };
	writer->job = job;
}

void fg_pack_write_results(struct fg_buf *out, const struct fg_test *test)
{
	struct writer writer = { .out = out, .job = -1 };

	for (size_t i = 0; i < test->results.count; i++) {
		struct fg_result result = test->results.items[i];
		uint32_t kind = result.try | result.status << STATUS_SHIFT |
				(result.isolated ? ISOLATED : 0);

		put_result(&writer, result.job, kind, result.failure_mode);
	}
	for (size_t i = 0; i < test->cached_jobs.count; i++)
		put_result(&writer, test->cached_jobs.items[i], CACHED, 0);
	end_stretch(&writer);
}

struct reader {
	const struct fg_pack *pack;
	struct fg_pack_cursor in;
	struct stretch stretch;
	struct fg_result result; /* what the stretch's results have in common */
	int64_t before, last; /* the jobs of the result before the stretch, and of its own last */
	uint32_t left;	      /* how many of the test's results are still to come */
};

static struct reader open_reader(const struct fg_packed_results *packed)
{
	return (struct reader){ .pack = packed->pack,
				.in = { packed->start, packed->end },
				.last = -1,
				.left = packed->count };
}

static bool next_stretch(struct reader *reader)
{
	struct stretch *stretch = &reader->stretch;
	const struct fg_pack *pack = reader->pack;

	if (reader->in.at == reader->in.end) {
		fg_pack_expect(!reader->left);
		return false;
	}
	int64_t step = fg_pack_get_below(&reader->in, 2 * pack->jobs.count + 1);

	stretch->step = step % 2 ? -(step + 1) / 2 : step / 2;
	stretch->kind = fg_pack_get_below(&reader->in, KINDS);
	stretch->failure_mode = fg_pack_get_below(&reader->in, FG_NONE);
	stretch->count = fg_pack_get_below(&reader->in, INT32_MAX);
	reader->before = reader->last;
	reader->last += stretch->step * stretch->count;
	fg_pack_expect(reader->last >= 0 && reader->last < (int64_t)pack->jobs.count);
	reader->result = (struct fg_result){ .try = stretch->kind & TRY_MASK,
					     .status = stretch->kind >> STATUS_SHIFT & 3,
					     .isolated = (stretch->kind & ISOLATED) != 0 };
	if (stretch->kind & CACHED)
		return true;
	fg_pack_expect(stretch->count <= reader->left);
	reader->left -= stretch->count;
	if (fg_result_is_failure(reader->result)) {
		fg_pack_expect(stretch->failure_mode < pack->failure_modes.count);
		reader->result.failure_mode = pack->failure_modes.items[stretch->failure_mode];
	} else {
		fg_pack_expect(stretch->failure_mode < pack->packages.count);
		reader->result.failure_mode = pack->packages.items[stretch->failure_mode];
	}
	return true;
}

static struct fg_result result_at(const struct reader *reader, uint32_t at)
{
	struct fg_result result = reader->result;

	result.job = reader->pack->jobs.items[reader->before + reader->stretch.step * (at + 1)];
	return result;
}

void fg_pack_visit(const struct fg_packed_results *packed, bool failures_only,
		   fg_result_visitor *visit, void *context)
{
	if (failures_only && !packed->failed)
		return;
	for (struct reader reader = open_reader(packed); next_stretch(&reader);) {
		if (reader.stretch.kind & CACHED ||
		    (failures_only && !fg_result_is_failure(reader.result)))
			continue;
		for (uint32_t at = 0; at < reader.stretch.count; at++)
			visit(context, result_at(&reader, at));
	}
}

void fg_test_visit_results(const struct fg_test *test, bool failures_only, fg_result_visitor *visit,
			   void *context)
{
	for (const struct fg_packed_results *packed = test->packed; packed; packed = packed->next)
		fg_pack_visit(packed, failures_only, visit, context);
	for (size_t i = 0; i < test->results.count; i++)
		if (!failures_only || fg_result_is_failure(test->results.items[i]))
			visit(context, test->results.items[i]);
}

void fg_pack_visit_kinds(const struct fg_packed_results *packed, uint32_t first,
			 fg_result_visitor *visit, void *context)
{
	if (packed->pack->last_run < first)
		return;
	for (struct reader reader = open_reader(packed); next_stretch(&reader);)
		if (!(reader.stretch.kind & CACHED) && reader.stretch.count)
			visit(context, result_at(&reader, 0));
}

struct fg_job_filter fg_job_filter_new(const struct fg_history *history, const bool *jobs)
{
	size_t packs = history->packs ? history->packs->number + 1 : 0;
	struct fg_job_filter filter = { jobs, packs,
					(uint32_t **)fg_alloc(packs, sizeof(uint32_t *)) };

	for (const struct fg_pack *pack = history->packs; pack; pack = pack->next) {
		uint32_t *next = fg_alloc(pack->jobs.count + 1, sizeof(*next));

		next[pack->jobs.count] = FG_NONE;
		for (size_t i = pack->jobs.count; i--;)
			next[i] = jobs[pack->jobs.items[i]] ? (uint32_t)i : next[i + 1];
		filter.next[pack->number] = next;
	}
	return filter;
}

void fg_job_filter_release(struct fg_job_filter *filter)
{
	for (size_t i = 0; i < filter->packs; i++)
		free(filter->next[i]);
	free((void *)filter->next);
}

static void visit_stretch(const struct reader *reader, const struct fg_job_filter *filter,
			  fg_result_visitor *visit, void *context)
{
	const uint32_t *next = filter->next[reader->pack->number];
	struct fg_result result = reader->result;

	if (reader->stretch.step == 1) {
		for (uint32_t job = next[reader->before + 1]; job <= reader->last;
		     job = next[job + 1]) {
			result.job = reader->pack->jobs.items[job];
			visit(context, result);
		}
		return;
	}
	for (uint32_t at = 0; at < reader->stretch.count; at++) {
		result = result_at(reader, at);
		if (filter->jobs[result.job])
			visit(context, result);
	}
}

void fg_test_visit_jobs(const struct fg_test *test, const struct fg_job_filter *filter,
			fg_result_visitor *visit, void *context)
{
	for (const struct fg_packed_results *packed = test->packed; packed; packed = packed->next) {
		if (filter->next[packed->pack->number][0] == FG_NONE)
			continue;
		for (struct reader reader = open_reader(packed); next_stretch(&reader);)
			if (!(reader.stretch.kind & CACHED))
				visit_stretch(&reader, filter, visit, context);
	}
	const struct fg_result *result = test->results.items;
	const bool *jobs = filter->jobs;

	for (size_t left = test->results.count; left; left--, result++)
		if (jobs[result->job])
			visit(context, *result);
}

static void unpack(const struct fg_packed_results *packed, struct fg_test *test,
		   struct fg_result *into)
{
	for (struct reader reader = open_reader(packed); next_stretch(&reader);)
		for (uint32_t at = 0; at < reader.stretch.count; at++) {
			if (reader.stretch.kind & CACHED)
				FG_PUSH(test->cached_jobs, result_at(&reader, at).job);
			else
				*into++ = result_at(&reader, at);
		}
}

static bool overlaps(const struct fg_pack *pack, uint32_t first, uint32_t last)
{
	return pack->last_run >= first && pack->first_run <= last;
}

bool fg_pack_has_runs(const struct fg_test *test, uint32_t first, uint32_t last)
{
	for (const struct fg_packed_results *packed = test->packed; packed; packed = packed->next)
		if (overlaps(packed->pack, first, last))
			return true;
	return false;
}

/* They are put before the test's other results, so input that came in order needs no sorting. */
void fg_pack_load_runs(struct fg_test *test, uint32_t first, uint32_t last)
{
	size_t more = 0;

	for (const struct fg_packed_results *packed = test->packed; packed; packed = packed->next)
		more += overlaps(packed->pack, first, last) ? packed->count : 0;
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
		if (!overlaps((*link)->pack, first, last)) {
			link = &(*link)->next;
			continue;
		}
		more -= (*link)->count;
		unpack(*link, test, more ? test->results.items + more : test->results.items);
		*link = (*link)->next;
	}
}

/* One full run before the window is needed too: failed_runs.c compares later runs with its size. */
static uint32_t first_needed_run(const struct fg_history *history)
{
	for (uint32_t run = history->first_run; run-- > 0;)
		if (history->runs.items[run].mainline && history->runs.items[run].reported)
			return run;
	return history->first_run;
}

void fg_pack_load_window(struct fg_history *history)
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

	for (size_t i = 0; i < history->tests.count && history->packs && !history->keeps_packed;
	     i++)
		fg_pack_load_runs(&history->tests.items[i], first, FG_NONE);
}
