/*
 * The log slides through a window. The sieve jumps from one telling word to the next, and only
 * those lines are cleaned and matched; a cache by shape spares the patterns for lines that repeat.
 */
#include "cause/log/log.h"

#include "cause/log/clean.h"
#include "cause/log/sieve.h"

#include <stdlib.h>
#include <string.h>

enum {
	BEHIND = 8192, /* always in view before the place being read, */
	AHEAD = 8192,  /* and after it */
	WINDOW = 1 << 18,
	SCENE_BEFORE = 1500,
	SCENE_AFTER = 3000,
	PIECE_LEAD = 400,
	PIECES_OF_A_LINE = 500,
	CACHED_SHAPES = 1 << 15,
	REPEATS_KEPT = 2,
};

struct known_shape {
	uint64_t shape;
	long kept_at;
	uint8_t sign, times_kept;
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
	bool aftermath, step_failed, has_ending;

	struct fg_buf text;
	struct known_shape *known;
	struct fg_scenes *scenes;
	struct fg_test_finder *tests;
	const struct fg_passing *passing;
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
	memset(pass->window + held, 0, FG_SIEVE_SLACK);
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
	char *memory = fg_resize(NULL, 1 + WINDOW + FG_SIEVE_SLACK, 1);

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

/* How far it is safe to go before the window has to slide; no distance at the end of the log. */
static const char *horizon(struct pass *pass)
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

static void keep_scene(struct pass *pass, unsigned sign, const char *start, const char *end,
		       long before)
{
	struct fg_scene *scene = fg_scenes_next(pass->scenes, sign);
	const char *from = start - FG_MIN(start - pass->window, before);
	const char *to = end + FG_MIN(pass->end - end, SCENE_AFTER);

	*scene = (struct fg_scene){ .bytes = scene->bytes,
				    .offset = pass->offset + (uint64_t)(from - pass->window),
				    .start = (size_t)(start - from),
				    .end = (size_t)(end - from),
				    .line = pass->line,
				    .step = pass->step,
				    .sign = sign,
				    .aftermath = pass->aftermath,
				    .from_start = from[-1] == '\n',
				    .to_end = to == pass->end && pass->drained };
	scene->bytes.length = 0;
	fg_buf_add(&scene->bytes, from, (size_t)(to - from));
}

/* A line that keeps coming back is kept ever more rarely. */
static bool is_news(const struct pass *pass, struct known_shape *known)
{
	if (known->times_kept >= REPEATS_KEPT && pass->line - known->kept_at <= pass->line / 8)
		return false;
	known->times_kept += known->times_kept < REPEATS_KEPT;
	known->kept_at = pass->line;
	return !fg_passing_has(pass->passing, known->shape);
}

static void note_sign(struct pass *pass, struct known_shape *known, const char *start,
		      const char *end)
{
	enum fg_sign_role role = fg_signs[known->sign].role;

	if (role == FG_SIGN_STEP) {
		if (!pass->has_ending)
			fg_scenes_thin(pass->scenes);
		pass->step++;
		pass->aftermath = false;
	} else if (role == FG_SIGN_AFTERMATH || role == FG_SIGN_EXIT || role == FG_SIGN_VERDICT) {
		keep_scene(pass, known->sign, start, end, BEHIND);
		pass->has_ending = true;
		pass->step_failed |= role != FG_SIGN_AFTERMATH;
		pass->aftermath |= role == FG_SIGN_AFTERMATH;
	} else if (role != FG_SIGN_NOISE && is_news(pass, known)) {
		keep_scene(pass, known->sign, start, end, SCENE_BEFORE);
	}
}

static void look_at(struct pass *pass, const char *start, const char *end, bool sifted)
{
	struct fg_buf *text = &pass->text;
	bool whole = start[-1] == '\n', followed = fg_test_finder_follows(pass->tests, pass->line);

	if (!fg_clean_line(text, start, (size_t)(end - start)))
		return;
	if (whole && followed)
		fg_test_finder_feed(pass->tests, pass->line, text->data, text->length);
	if (!sifted)
		return;
	uint64_t shape = fg_line_shape(text->data, text->length);
	struct known_shape *known = &pass->known[shape % CACHED_SHAPES];

	if (known->shape != shape || !whole)
		*known = (struct known_shape){
			.shape = shape,
			.sign = (uint8_t)fg_sign_of(text->data, text->length),
			.about_tests = whole && fg_is_about_tests(text->data, text->length),
		};
	if (known->about_tests && !followed)
		fg_test_finder_feed(pass->tests, pass->line, text->data, text->length);
	note_sign(pass, known, start, end);
}

static void read_on(struct pass *pass, const char *limit)
{
	const char *start = pass->at, *end;
	bool follow = fg_test_finder_follows(pass->tests, pass->line), sifted = true;

	if (pass->pieces >= PIECES_OF_A_LINE) {
		end = memchr(start, '\n', (size_t)(limit - start));
		advance(pass, end ? end + 1 : limit);
		return;
	}
	if (follow && start[-1] == '\n') {
		end = piece_end(pass, start);
		sifted = fg_sieve(start, end) < end;
	} else {
		if (follow)
			limit = FG_MIN(limit, piece_end(pass, start) + 1);
		advance(pass, fg_sieve(start, limit));
		if (pass->at == limit)
			return;
		start = piece_start(pass, pass->at);
		end = piece_end(pass, start);
	}
	look_at(pass, start, end, sifted);
	pass->pieces++;
	pass->at = end;
	if (end < pass->end && *end == '\n')
		advance(pass, end + 1);
}

/* With no word from a CI system, the log's last lines are the best guess. */
static void keep_last_line(struct pass *pass)
{
	const char *end = pass->end - (pass->end[-1] == '\n');

	keep_scene(pass, 0, piece_start(pass, end), end, BEHIND);
}

void fg_log_read(struct fg_log *log, struct fg_stream *in, const struct fg_passing *passing)
{
	struct pass pass;

	open_pass(&pass, in);
	fg_time time = fg_line_time(pass.at, (size_t)(pass.end - pass.at));

	*log = (struct fg_log){ .time = fg_time_is_wrong(time) ? FG_NO_TIME : time };
	pass.known = fg_alloc(CACHED_SHAPES, sizeof(*pass.known));
	pass.scenes = fg_alloc(1, sizeof(*pass.scenes));
	pass.tests = fg_test_finder_new();
	pass.passing = passing;
	for (const char *limit = horizon(&pass); pass.at < limit; limit = horizon(&pass))
		read_on(&pass, limit);
	log->lines = pass.line -= pass.end[-1] == '\n';
	log->step_failed = pass.step_failed;
	if (log->lines && !pass.has_ending)
		keep_last_line(&pass);
	fg_excerpt_choose(&log->excerpt, pass.scenes, passing);
	fg_test_finder_finish(pass.tests, &log->tests);
	fg_scenes_release(pass.scenes);
	free(pass.scenes);
	free(pass.known);
	close_pass(&pass);
}

void fg_passing_read(struct fg_passing *passing, struct fg_stream *in)
{
	struct pass pass;

	open_pass(&pass, in);
	for (const char *limit = horizon(&pass); pass.at < limit; limit = horizon(&pass)) {
		const char *end = piece_end(&pass, pass.at);

		if (pass.at[-1] == '\n') {
			fg_clean_line(&pass.text, pass.at, (size_t)(end - pass.at));
			fg_passing_add(passing, fg_line_shape(pass.text.data, pass.text.length));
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
