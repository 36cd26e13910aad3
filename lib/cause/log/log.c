/*
 * The log slides through a window in memory. The prefilter jumps from one keyword to the next, and
 * only those lines are cleaned and classified. Lines that repeat are classified once, by a cache.
 */
#include "cause/log/log.h"

#include "cause/log/clean.h"
#include "cause/log/prefilter.h"

#include <stdlib.h>
#include <string.h>

enum {
	BEHIND = 8192, /* always in view before the place being read, */
	AHEAD = 8192,  /* and after it */
	WINDOW = 1 << 18,
	SNIPPET_BEFORE = 1500,
	SNIPPET_AFTER = 3000,
	PIECE_LEAD = 400,
	PIECES_OF_A_LINE = 500,
	CACHED_SHAPES = 1 << 15,
	REPEATS_KEPT = 2,
};

struct known_shape {
	uint64_t shape;
	long kept_at;
	uint8_t kind, times_kept;
	bool about_tests;
};

struct pass {
	struct fg_stream *in;
	char *window; /* window[-1] can be read, and is a line end at the start of the log */
	const char *at, *end; /* the place being read, and the end of what is in view */
	uint64_t offset;      /* of the window in the log */
	char line_end;
	bool drained;
	long line, pieces, step;
	bool in_cleanup, step_failed, has_ending;

	struct fg_buf text;
	struct known_shape *known;
	struct fg_snippets *snippets;
	struct fg_test_finder *tests;
	const struct fg_passing_log *passing;
};

static void slide(struct pass *pass)
{
	size_t dropped = (size_t)FG_MAX(pass->at - pass->window - BEHIND, 0);
	size_t held = (size_t)(pass->end - pass->window) - dropped;
	struct fg_stream *in = pass->in;

	memmove(pass->window - 1, pass->window + dropped - 1, held + 1);
	pass->at -= dropped;
	pass->offset += dropped;
	char *fresh = pass->window + held;

	held += fg_stream_read(in, fresh, WINDOW - held);
	pass->drained = in->ended && in->next == in->end;
	pass->end = pass->window + held;
	memset(pass->window + held, 0, FG_PREFILTER_PADDING);
	/* Old Macs, and programs that only ever redraw one line. */
	if (!pass->line_end)
		pass->line_end =
			memchr(fresh, '\n', held) || !memchr(fresh, '\r', held) ? '\n' : '\r';
	for (char *cr = fresh;
	     pass->line_end == '\r' && (cr = memchr(cr, '\r', (size_t)(pass->end - cr))); cr++)
		*cr = cr[1] == '\n' ? ' ' : '\n';
}

static void open_pass(struct pass *pass, struct fg_stream *in)
{
	char *memory = fg_resize(NULL, 1 + WINDOW + FG_PREFILTER_PADDING, 1);

	memory[0] = '\n';
	*pass = (struct pass){ .in = in, .window = memory + 1, .line = 1 };
	pass->at = pass->end = pass->window;
	slide(pass);
}

static void close_pass(struct pass *pass)
{
	free(pass->window - 1);
	fg_buf_release(&pass->text);
}

/* Slides the window if need be, and returns how far it may be read before it must slide again. */
static const char *safe_limit(struct pass *pass)
{
	if (!pass->drained && pass->end - pass->at <= AHEAD)
		slide(pass);
	return pass->drained ? pass->end : pass->end - AHEAD;
}

static void advance(struct pass *pass, const char *to)
{
	for (const char *at = pass->at; (at = memchr(at, '\n', (size_t)(to - at))); at++) {
		pass->line++;
		pass->pieces = 0;
	}
	pass->at = to;
}

/* The end of the line at `from`, or of as much of it as is looked at in one piece. */
static const char *piece_end(const struct pass *pass, const char *from)
{
	size_t view = (size_t)FG_MIN(pass->end - from, FG_LINE_VIEW);
	const char *end = memchr(from, '\n', view);

	return end ? end : from + view;
}

static const char *piece_start(const struct pass *pass, const char *inside)
{
	const char *nearest = inside - FG_MIN(inside - pass->window, FG_LINE_VIEW - PIECE_LEAD);

	for (const char *at = inside; at >= nearest; at--)
		if (at[-1] == '\n')
			return at;
	return inside - PIECE_LEAD;
}

static void keep_snippet(struct pass *pass, unsigned kind, const char *start, const char *end,
			 long before)
{
	struct fg_snippet *snippet = fg_snippets_next(pass->snippets, kind);
	const char *from = start - FG_MIN(start - pass->window, before);
	const char *to = end + FG_MIN(pass->end - end, SNIPPET_AFTER);

	*snippet = (struct fg_snippet){ .bytes = snippet->bytes,
					.offset = pass->offset + (uint64_t)(from - pass->window),
					.start = (size_t)(start - from),
					.end = (size_t)(end - from),
					.line = pass->line,
					.step = pass->step,
					.kind = kind,
					.in_cleanup = pass->in_cleanup,
					.from_start = from[-1] == '\n',
					.to_end = to == pass->end && pass->drained };
	snippet->bytes.length = 0;
	fg_buf_add(&snippet->bytes, from, (size_t)(to - from));
}

/* A line that keeps coming back is kept ever more rarely. */
static bool is_worth_keeping(const struct pass *pass, struct known_shape *known)
{
	if (known->times_kept >= REPEATS_KEPT && pass->line - known->kept_at <= pass->line / 8)
		return false;
	known->times_kept += known->times_kept < REPEATS_KEPT;
	known->kept_at = pass->line;
	return !fg_passing_log_has(pass->passing, known->shape);
}

static void note_line(struct pass *pass, struct known_shape *known, const char *start,
		      const char *end)
{
	enum fg_line_role role = fg_line_kinds[known->kind].role;

	if (role == FG_LINE_STEP) {
		if (!pass->has_ending)
			fg_snippets_thin(pass->snippets);
		pass->step++;
		pass->in_cleanup = false;
	} else if (role == FG_LINE_CLEANUP || role == FG_LINE_EXIT ||
		   role == FG_LINE_RUNNER_ERROR) {
		keep_snippet(pass, known->kind, start, end, BEHIND);
		pass->has_ending = true;
		pass->step_failed |= role != FG_LINE_CLEANUP;
		pass->in_cleanup |= role == FG_LINE_CLEANUP;
	} else if (role != FG_LINE_NOISE && is_worth_keeping(pass, known)) {
		keep_snippet(pass, known->kind, start, end, SNIPPET_BEFORE);
	}
}

static void look_at(struct pass *pass, const char *start, const char *end, bool has_keyword)
{
	struct fg_buf *text = &pass->text;
	bool whole = start[-1] == '\n',
	     awaited = fg_test_finder_is_waiting(pass->tests, pass->line);

	if (!fg_clean_line(text, start, (size_t)(end - start)))
		return;
	if (whole && awaited)
		fg_test_finder_feed(pass->tests, pass->line, text->data, text->length);
	if (!has_keyword)
		return;
	uint64_t shape = fg_line_shape(text->data, text->length);
	struct known_shape *known = &pass->known[shape % CACHED_SHAPES];

	if (known->shape != shape || !whole)
		*known = (struct known_shape){
			.shape = shape,
			.kind = (uint8_t)fg_line_kind_of(text->data, text->length),
			.about_tests = whole && fg_test_finder_wants(text->data, text->length),
		};
	if (known->about_tests && !awaited)
		fg_test_finder_feed(pass->tests, pass->line, text->data, text->length);
	note_line(pass, known, start, end);
}

static void read_on(struct pass *pass, const char *limit)
{
	const char *start = pass->at, *end;
	bool awaited = fg_test_finder_is_waiting(pass->tests, pass->line), has_keyword = true;

	if (pass->pieces >= PIECES_OF_A_LINE) {
		end = memchr(start, '\n', (size_t)(limit - start));
		advance(pass, end ? end + 1 : limit);
		return;
	}
	if (awaited && start[-1] == '\n') {
		end = piece_end(pass, start);
		has_keyword = fg_prefilter(start, end) < end;
	} else {
		if (awaited)
			limit = FG_MIN(limit, piece_end(pass, start) + 1);
		advance(pass, fg_prefilter(start, limit));
		if (pass->at == limit)
			return;
		start = piece_start(pass, pass->at);
		end = piece_end(pass, start);
	}
	look_at(pass, start, end, has_keyword);
	pass->pieces++;
	pass->at = end;
	if (end < pass->end && *end == '\n')
		advance(pass, end + 1);
}

/* If the CI system does not say where a step failed, the log's last lines are the best guess. */
static void keep_last_line(struct pass *pass)
{
	const char *end = pass->end - (pass->end[-1] == '\n');

	keep_snippet(pass, 0, piece_start(pass, end), end, BEHIND);
}

void fg_log_read(struct fg_log *log, struct fg_stream *in, const struct fg_passing_log *passing)
{
	struct pass pass;

	open_pass(&pass, in);
	fg_time time = fg_line_time(pass.at, (size_t)(pass.end - pass.at));

	*log = (struct fg_log){ .time = fg_time_is_wrong(time) ? FG_NO_TIME : time };
	pass.known = fg_alloc(CACHED_SHAPES, sizeof(*pass.known));
	pass.snippets = fg_alloc(1, sizeof(*pass.snippets));
	pass.tests = fg_test_finder_new();
	pass.passing = passing;
	for (const char *limit = safe_limit(&pass); pass.at < limit; limit = safe_limit(&pass))
		read_on(&pass, limit);
	log->lines = pass.line -= pass.end[-1] == '\n';
	log->step_failed = pass.step_failed;
	if (log->lines && !pass.has_ending)
		keep_last_line(&pass);
	fg_excerpt_choose(&log->excerpt, pass.snippets, passing);
	fg_test_finder_finish(pass.tests, &log->tests);
	fg_snippets_release(pass.snippets);
	free(pass.snippets);
	free(pass.known);
	close_pass(&pass);
}

void fg_log_read_passing(struct fg_passing_log *passing, struct fg_stream *in)
{
	struct pass pass;

	open_pass(&pass, in);
	for (const char *limit = safe_limit(&pass); pass.at < limit; limit = safe_limit(&pass)) {
		const char *end = piece_end(&pass, pass.at);

		if (pass.at[-1] == '\n') {
			fg_clean_line(&pass.text, pass.at, (size_t)(end - pass.at));
			fg_passing_log_add(passing,
					   fg_line_shape(pass.text.data, pass.text.length));
		}
		pass.at = end + (end < pass.end && *end == '\n');
	}
	close_pass(&pass);
}

void fg_log_release(struct fg_log *log)
{
	fg_excerpt_release(&log->excerpt);
	fg_failed_tests_release(&log->tests);
}
