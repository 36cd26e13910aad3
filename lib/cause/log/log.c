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

struct scan {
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

static void slide(struct scan *scan)
{
	size_t dropped = (size_t)FG_MAX(scan->at - scan->window - BEHIND, 0);
	size_t held = (size_t)(scan->end - scan->window) - dropped;
	struct fg_stream *in = scan->in;

	memmove(scan->window - 1, scan->window + dropped - 1, held + 1);
	scan->at -= dropped;
	scan->offset += dropped;
	char *fresh = scan->window + held;

	held += fg_stream_read(in, fresh, WINDOW - held);
	scan->drained = in->ended && in->next == in->end;
	scan->end = scan->window + held;
	memset(scan->window + held, 0, FG_PREFILTER_PADDING);
	/* Old Macs, and programs that only ever redraw one line. */
	if (!scan->line_end)
		scan->line_end =
			memchr(fresh, '\n', held) || !memchr(fresh, '\r', held) ? '\n' : '\r';
	for (char *cr = fresh;
	     scan->line_end == '\r' && (cr = memchr(cr, '\r', (size_t)(scan->end - cr))); cr++)
		*cr = cr[1] == '\n' ? ' ' : '\n';
}

static void open_scan(struct scan *scan, struct fg_stream *in)
{
	char *memory = fg_resize(NULL, 1 + WINDOW + FG_PREFILTER_PADDING, 1);

	memory[0] = '\n';
	*scan = (struct scan){ .in = in, .window = memory + 1, .line = 1 };
	scan->at = scan->end = scan->window;
	slide(scan);
}

static void close_scan(struct scan *scan)
{
	free(scan->window - 1);
	fg_buf_release(&scan->text);
}

/* Slides the window if need be, and returns how far it may be read before it must slide again. */
static const char *safe_limit(struct scan *scan)
{
	if (!scan->drained && scan->end - scan->at <= AHEAD)
		slide(scan);
	return scan->drained ? scan->end : scan->end - AHEAD;
}

static void advance(struct scan *scan, const char *to)
{
	for (const char *at = scan->at; (at = memchr(at, '\n', (size_t)(to - at))); at++) {
		scan->line++;
		scan->pieces = 0;
	}
	scan->at = to;
}

/* The end of the line at `from`, or of as much of it as is looked at in one piece. */
static const char *piece_end(const struct scan *scan, const char *from)
{
	size_t view = (size_t)FG_MIN(scan->end - from, FG_LINE_VIEW);
	const char *end = memchr(from, '\n', view);

	return end ? end : from + view;
}

static const char *piece_start(const struct scan *scan, const char *inside)
{
	const char *nearest = inside - FG_MIN(inside - scan->window, FG_LINE_VIEW - PIECE_LEAD);

	for (const char *at = inside; at >= nearest; at--)
		if (at[-1] == '\n')
			return at;
	return inside - PIECE_LEAD;
}

static void keep_snippet(struct scan *scan, unsigned kind, const char *start, const char *end,
			 long before)
{
	struct fg_snippet *snippet = fg_snippets_next(scan->snippets, kind);
	const char *from = start - FG_MIN(start - scan->window, before);
	const char *to = end + FG_MIN(scan->end - end, SNIPPET_AFTER);

	*snippet = (struct fg_snippet){ .bytes = snippet->bytes,
					.offset = scan->offset + (uint64_t)(from - scan->window),
					.start = (size_t)(start - from),
					.end = (size_t)(end - from),
					.line = scan->line,
					.step = scan->step,
					.kind = kind,
					.in_cleanup = scan->in_cleanup,
					.from_start = from[-1] == '\n',
					.to_end = to == scan->end && scan->drained };
	snippet->bytes.length = 0;
	fg_buf_add(&snippet->bytes, from, (size_t)(to - from));
}

/* A line that keeps coming back is kept ever more rarely. */
static bool is_worth_keeping(const struct scan *scan, struct known_shape *known)
{
	if (known->times_kept >= REPEATS_KEPT && scan->line - known->kept_at <= scan->line / 8)
		return false;
	known->times_kept += known->times_kept < REPEATS_KEPT;
	known->kept_at = scan->line;
	return !fg_passing_log_has(scan->passing, known->shape);
}

static void note_line(struct scan *scan, struct known_shape *known, const char *start,
		      const char *end)
{
	enum fg_line_role role = fg_line_kinds[known->kind].role;

	if (role == FG_LINE_STEP) {
		if (!scan->has_ending)
			fg_snippets_thin(scan->snippets);
		scan->step++;
		scan->in_cleanup = false;
	} else if (role == FG_LINE_CLEANUP || role == FG_LINE_EXIT ||
		   role == FG_LINE_RUNNER_ERROR) {
		keep_snippet(scan, known->kind, start, end, BEHIND);
		scan->has_ending = true;
		scan->step_failed |= role != FG_LINE_CLEANUP;
		scan->in_cleanup |= role == FG_LINE_CLEANUP;
	} else if (role != FG_LINE_NOISE && is_worth_keeping(scan, known)) {
		keep_snippet(scan, known->kind, start, end, SNIPPET_BEFORE);
	}
}

static void classify_piece(struct scan *scan, const char *start, const char *end, bool has_keyword)
{
	struct fg_buf *text = &scan->text;
	bool whole = start[-1] == '\n',
	     awaited = fg_test_finder_is_waiting(scan->tests, scan->line);

	if (!fg_clean_line(text, start, (size_t)(end - start)))
		return;
	if (whole && awaited)
		fg_test_finder_feed(scan->tests, scan->line, text->data, text->length);
	if (!has_keyword)
		return;
	uint64_t shape = fg_line_shape(text->data, text->length);
	struct known_shape *known = &scan->known[shape % CACHED_SHAPES];

	if (known->shape != shape || !whole)
		*known = (struct known_shape){
			.shape = shape,
			.kind = (uint8_t)fg_line_kind_of(text->data, text->length),
			.about_tests = whole && fg_test_finder_wants(text->data, text->length),
		};
	if (known->about_tests && !awaited)
		fg_test_finder_feed(scan->tests, scan->line, text->data, text->length);
	note_line(scan, known, start, end);
}

static void scan_next_piece(struct scan *scan, const char *limit)
{
	const char *start = scan->at, *end;
	bool awaited = fg_test_finder_is_waiting(scan->tests, scan->line), has_keyword = true;

	if (scan->pieces >= PIECES_OF_A_LINE) {
		end = memchr(start, '\n', (size_t)(limit - start));
		advance(scan, end ? end + 1 : limit);
		return;
	}
	if (awaited && start[-1] == '\n') {
		end = piece_end(scan, start);
		has_keyword = fg_prefilter(start, end) < end;
	} else {
		if (awaited)
			limit = FG_MIN(limit, piece_end(scan, start) + 1);
		advance(scan, fg_prefilter(start, limit));
		if (scan->at == limit)
			return;
		start = piece_start(scan, scan->at);
		end = piece_end(scan, start);
	}
	classify_piece(scan, start, end, has_keyword);
	scan->pieces++;
	scan->at = end;
	if (end < scan->end && *end == '\n')
		advance(scan, end + 1);
}

/* If the CI system does not say where a step failed, the log's last lines are the best guess. */
static void keep_last_line(struct scan *scan)
{
	const char *end = scan->end - (scan->end[-1] == '\n');

	keep_snippet(scan, 0, piece_start(scan, end), end, BEHIND);
}

void fg_log_read(struct fg_log *log, struct fg_stream *in, const struct fg_passing_log *passing)
{
	struct scan scan;

	open_scan(&scan, in);
	fg_time time = fg_line_time(scan.at, (size_t)(scan.end - scan.at));

	*log = (struct fg_log){ .time = fg_time_is_wrong(time) ? FG_NO_TIME : time };
	scan.known = fg_alloc(CACHED_SHAPES, sizeof(*scan.known));
	scan.snippets = fg_alloc(1, sizeof(*scan.snippets));
	scan.tests = fg_test_finder_new();
	scan.passing = passing;
	for (const char *limit = safe_limit(&scan); scan.at < limit; limit = safe_limit(&scan))
		scan_next_piece(&scan, limit);
	log->lines = scan.line -= scan.end[-1] == '\n';
	log->step_failed = scan.step_failed;
	if (log->lines && !scan.has_ending)
		keep_last_line(&scan);
	fg_excerpt_choose(&log->excerpt, scan.snippets, passing);
	fg_test_finder_finish(scan.tests, &log->tests);
	fg_snippets_release(scan.snippets);
	free(scan.snippets);
	free(scan.known);
	close_scan(&scan);
}

void fg_log_read_passing(struct fg_passing_log *passing, struct fg_stream *in)
{
	struct scan scan;

	open_scan(&scan, in);
	for (const char *limit = safe_limit(&scan); scan.at < limit; limit = safe_limit(&scan)) {
		const char *end = piece_end(&scan, scan.at);

		if (scan.at[-1] == '\n') {
			fg_clean_line(&scan.text, scan.at, (size_t)(end - scan.at));
			fg_passing_log_add(passing,
					   fg_line_shape(scan.text.data, scan.text.length));
		}
		scan.at = end + (end < scan.end && *end == '\n');
	}
	close_scan(&scan);
}

void fg_log_release(struct fg_log *log)
{
	fg_excerpt_release(&log->excerpt);
	fg_failed_tests_release(&log->tests);
}
