/*
 * Each kept line is valued by its sign, its step and its nearness to that step's end. It lends part
 * of its value to its neighbours, and the most valued lines fill the excerpt.
 */
#include "cause/log/excerpt.h"

#include "base/map.h"
#include "base/text.h"
#include "cause/log/clean.h"
#include "cause/log/scenes.h"
#include "secrets/redact.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	CLOSING_LINES = 30, /* before the end of a failed step */
	NEAR = 300,	    /* lines from that end at which nearness has halved */
	LINE_SIZE = 280,
	ERROR_SIZE = 700,
	CUT_EDGE = 120, /* half a secret has no shape, so this much is dropped beside a cut */
	SHOWN_LEAD = 80,
};

/* Shares of a line's value. */
static const double in_passed_step = 0.45, when_far = 0.7, when_repeated = 0.55, when_shared = 0.2,
		    each_of_a_kind = 0.88, after_heading = 1.25, first_of_a_kind = 1.08,
		    next_line = 0.85, each_further = 0.93;
static const double closing_value = 62, closing_as_error = 33, least_value = 12;

struct line {
	uint64_t offset, shape;
	long number;
	char *text;
	bool cut_start, cut_end, echo, shared, chosen;
	const struct fg_scene *scene; /* that it is the subject of, or NULL */
	unsigned sign;
	double own, value;
};

struct chooser {
	FG_ARRAY(struct line) lines;
	FG_ARRAY(const struct fg_scene *) endings;
	struct fg_map offsets;
	const struct fg_passing *passing;
};

static bool is_ending(unsigned sign)
{
	enum fg_sign_role role = fg_signs[sign].role;

	return !sign || role == FG_SIGN_AFTERMATH || role == FG_SIGN_EXIT ||
	       role == FG_SIGN_VERDICT;
}

static struct line *add_line(struct chooser *chooser, const struct fg_scene *scene, size_t start,
			     size_t end, long number)
{
	const char *bytes = scene->bytes.data;
	struct line line = { .offset = scene->offset + start, .number = number };
	uint32_t place = fg_map_add(&chooser->offsets, &line.offset, sizeof(line.offset));
	struct fg_buf text = { 0 };

	if (place < chooser->lines.count)
		return &chooser->lines.items[place];
	end = FG_MIN(end, start + FG_LINE_VIEW);
	line.cut_start = start ? bytes[start - 1] != '\n' : !scene->from_start;
	line.cut_end = end < scene->bytes.length && bytes[end] != '\n';
	line.echo = !fg_clean_line(&text, bytes + start, end - start);
	line.shape = fg_line_shape(text.data, text.length);
	line.shared = fg_passing_has(chooser->passing, line.shape);
	line.text = fg_buf_take(&text);
	FG_PUSH(chooser->lines, line);
	return &chooser->lines.items[chooser->lines.count - 1];
}

static void add_lines_before(struct chooser *chooser, const struct fg_scene *scene, long count)
{
	const char *bytes = scene->bytes.data;
	size_t start = scene->start;

	for (long back = 1; back <= count && start && bytes[start - 1] == '\n'; back++) {
		size_t end = --start;

		while (start && bytes[start - 1] != '\n')
			start--;
		if (start || scene->from_start)
			add_line(chooser, scene, start, end, scene->line - back);
	}
}

static void add_lines_after(struct chooser *chooser, const struct fg_scene *scene, long count)
{
	const char *bytes = scene->bytes.data, *stop = bytes + scene->bytes.length;
	const char *end = memchr(bytes + scene->end, '\n', scene->bytes.length - scene->end);

	for (long on = 1; on <= count && end && end + 1 < stop; on++) {
		const char *start = end + 1;

		end = memchr(start, '\n', (size_t)(stop - start));
		if (end || scene->to_end || stop - start > FG_LINE_VIEW)
			add_line(chooser, scene, (size_t)(start - bytes),
				 (size_t)((end ? end : stop) - bytes), scene->line + on);
	}
}

static void add_scene(struct chooser *chooser, const struct fg_scene *scene)
{
	const struct fg_sign *sign = &fg_signs[scene->sign];
	struct line *line = add_line(chooser, scene, scene->start, scene->end, scene->line);
	bool ending = is_ending(scene->sign) && !scene->aftermath;

	if (!line->sign) {
		line->scene = scene;
		line->sign = scene->sign;
	}
	if (ending)
		FG_PUSH(chooser->endings, scene);
	/* Twice as many, because blank lines do not count. */
	add_lines_before(chooser, scene, 2L * (ending ? CLOSING_LINES : sign->before));
	add_lines_after(chooser, scene, 2L * sign->after);
}

/* The end of the scene's step if that step failed, or NULL. */
static const struct fg_scene *ending_of(const struct chooser *chooser, const struct fg_scene *scene)
{
	const struct fg_scene *last = NULL;

	for (size_t i = 0; i < chooser->endings.count && !scene->aftermath; i++) {
		const struct fg_scene *ending = chooser->endings.items[i];

		if (ending->step == scene->step && (!last || ending->line > last->line))
			last = ending;
	}
	return last;
}

static double own_value(const struct chooser *chooser, const struct line *line)
{
	const struct fg_scene *ending = ending_of(chooser, line->scene);
	double weight = fg_signs[line->sign].weight;

	if (is_ending(line->sign))
		return weight * (line->shared ? when_shared : 1);
	if (!ending)
		return weight * in_passed_step * when_far;
	double nearness = NEAR / (NEAR + fabs((double)(ending->line - line->number)));

	return weight * (when_far + (1 - when_far) * nearness);
}

static void value_signs(struct chooser *chooser)
{
	bool met[FG_SIGNS] = { 0 };
	long heading = -NEAR;

	for (size_t i = 0; i < chooser->lines.count; i++) {
		struct line *line = &chooser->lines.items[i];
		enum fg_sign_role role = fg_signs[line->sign].role;

		if (!line->sign)
			continue;
		line->own = own_value(chooser, line);
		if (role == FG_SIGN_HEADING)
			heading = line->number;
		if (role == FG_SIGN_ERROR && line->number - heading <= 3)
			line->own *= after_heading;
		if (!met[line->sign] && ending_of(chooser, line->scene)) {
			line->own *= first_of_a_kind;
			met[line->sign] = true;
		}
	}
}

static int by_offset(const void *a, const void *b)
{
	return FG_COMPARE(((const struct line *)a)->offset, ((const struct line *)b)->offset);
}

struct rank {
	double value;
	struct line *line;
};

static int by_value(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;

	return a->value != b->value ? FG_COMPARE(b->value, a->value) : by_offset(a->line, b->line);
}

static struct rank *ranked(const struct chooser *chooser, bool by_own)
{
	struct rank *ranks = fg_alloc(chooser->lines.count, sizeof(*ranks));

	for (size_t i = 0; i < chooser->lines.count; i++) {
		struct line *line = &chooser->lines.items[i];

		ranks[i] = (struct rank){ by_own ? line->own : line->value, line };
	}
	fg_sort(ranks, chooser->lines.count, sizeof(*ranks), by_value);
	return ranks;
}

/* Returns the nearest line that it lent to, or NULL. */
static struct line *lend(struct chooser *chooser, struct line *from, int direction, int count,
			 double value)
{
	struct line *first = chooser->lines.items, *last = first + chooser->lines.count - 1;
	struct line *nearest = NULL;

	for (struct line *line = from; count && line != (direction < 0 ? first : last);) {
		long number = line->number;

		line += direction;
		if (labs(line->number - number) > 1)
			break;
		if (!*line->text || fg_starts_with(line->text, "##[endgroup]"))
			continue;
		bool dull = line->shared || line->echo || line->shape == line[-direction].shape;

		line->value = fmax(line->value, dull ? value * when_shared : value);
		nearest = nearest || line->shared || line->echo ? nearest : line;
		value *= each_further;
		count--;
	}
	return nearest;
}

/* The tenth error of a kind says less than the first of another kind. */
static void spread_values(struct chooser *chooser)
{
	struct rank *ranks = ranked(chooser, true);
	struct fg_map shapes = { 0 };
	int of_kind[FG_SIGNS] = { 0 };

	for (size_t i = 0; i < chooser->lines.count && ranks[i].value > 0; i++) {
		struct line *line = ranks[i].line;
		const struct fg_sign *sign = &fg_signs[line->sign];
		uint32_t known = fg_map_count(&shapes);
		bool repeat = fg_map_add(&shapes, &line->shape, sizeof(line->shape)) < known;
		double value = line->own * pow(each_of_a_kind, of_kind[line->sign]);

		value *= repeat ? when_repeated : 1;
		of_kind[line->sign] += !repeat;
		line->value = fmax(line->value, value);
		lend(chooser, line, -1, sign->before, value * next_line * next_line);
		lend(chooser, line, 1, sign->after, value * next_line);
	}
	fg_map_release(&shapes);
	free(ranks);
}

/* A program that fails without a word that we know usually still says why last. */
static void value_closing_lines(struct chooser *chooser)
{
	for (size_t i = 0; i < chooser->lines.count; i++) {
		struct line *line = &chooser->lines.items[i];

		if (!line->scene || !is_ending(line->scene->sign) ||
		    ending_of(chooser, line->scene) != line->scene)
			continue;
		struct line *last = lend(chooser, line, -1, CLOSING_LINES, closing_value);

		if (!line->sign && *line->text && (!line->shared || !last))
			last = line;
		if (last) {
			last->value = fmax(last->value, closing_value);
			last->own = fmax(last->own, closing_as_error);
		}
	}
}

static struct line *likeliest_error(const struct chooser *chooser)
{
	static const double shares[] = {
		[FG_SIGN_NOISE] = 1, [FG_SIGN_EXIT] = 0.2,    [FG_SIGN_VERDICT] = 0.95,
		[FG_SIGN_ERROR] = 1, [FG_SIGN_HEADING] = 0.8, [FG_SIGN_COUNT] = 0.55
	};
	struct line *best = NULL;
	double most = 0;

	for (size_t i = 0; i < chooser->lines.count; i++) {
		struct line *line = &chooser->lines.items[i];
		double value = line->own * shares[fg_signs[line->sign].role];

		if (value > most) {
			most = value;
			best = line;
		}
	}
	return best;
}

/* The body of a private key gives no sign of being one but its width, and may stand alone here. */
static void clear_key_bodies(struct chooser *chooser)
{
	static struct fg_regex full = { .source = "(?<!\\S)(?=\\S*[A-Z])(?=\\S*[a-z])"
						  "[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6}){0,2}$" };
	static struct fg_regex rest = { .source = "(?<!\\S)[A-Za-z0-9+/]+=*$" };
	struct line *lines = chooser->lines.items;
	long body = -1;

	for (size_t i = 0; i < chooser->lines.count; i++) {
		size_t length = strlen(lines[i].text);
		struct fg_regex_match match;
		bool wide = fg_regex_search(&full, lines[i].text, length, 0, &match);
		bool last = lines[i].number == body + 1 || (i + 1 < chooser->lines.count &&
							    strstr(lines[i + 1].text, "-----END "));

		if (!wide && !(last && fg_regex_search(&rest, lines[i].text, length, 0, &match)))
			continue;
		char *cleared =
			fg_format("%.*s" FG_REDACTED, (int)match.groups[0].start, lines[i].text);

		free(lines[i].text);
		lines[i].text = cleared;
		body = wide ? lines[i].number : body;
	}
}

/* Of a long line, the part that made it count. */
static char *shown_text(const struct line *line, size_t size)
{
	char *whole = fg_presentable(line->text, SIZE_MAX);
	size_t length = strlen(whole), from = line->cut_start ? FG_MIN(length, CUT_EDGE) : 0;
	struct fg_regex_match match;

	if (line->cut_end)
		length -= FG_MIN(length - from, CUT_EDGE);
	if (line->sign && length > size &&
	    fg_regex_search(&fg_signs[line->sign].regex, whole, length, 0, &match) &&
	    match.groups[0].start > from + size - SHOWN_LEAD)
		from = match.groups[0].start - SHOWN_LEAD;
	if (line->cut_start && !line->sign && length > from + size)
		from = length - size + 2 * strlen("...");
	from = fg_utf8_clip(whole, length, from);
	size_t kept = fg_utf8_clip(whole + from, strlen(whole + from), FG_MIN(size, length - from));
	char *shown = fg_format("%s%.*s%s", from ? "..." : "", (int)kept, whole + from,
				whole[from + kept] ? "..." : "");

	free(whole);
	return shown;
}

static void fill(struct chooser *chooser, const struct line *error)
{
	struct rank *ranks = ranked(chooser, false);
	size_t room = FG_EXCERPT_SIZE;

	for (size_t i = 0; i < chooser->lines.count && ranks[i].value >= least_value; i++) {
		struct line *line = ranks[i].line;
		char *shown = shown_text(line, line == error ? ERROR_SIZE : LINE_SIZE);

		free(line->text);
		line->text = shown;
		if (strlen(shown) >= room)
			break;
		room -= strlen(shown) + 1;
		line->chosen = true;
	}
	free(ranks);
}

static void hand_over(struct fg_excerpt *excerpt, struct chooser *chooser, const struct line *error)
{
	FG_ARRAY(struct fg_excerpt_line) chosen = { 0 };

	for (size_t i = 0; i < chooser->lines.count; i++) {
		struct line *line = &chooser->lines.items[i];

		if (line == error)
			excerpt->error = chosen.count;
		if (line->chosen)
			FG_PUSH(chosen, (struct fg_excerpt_line){ line->number, line->text });
		else
			free(line->text);
	}
	excerpt->lines = chosen.items;
	excerpt->count = chosen.count;
}

void fg_excerpt_choose(struct fg_excerpt *excerpt, const struct fg_scenes *scenes,
		       const struct fg_passing *passing)
{
	struct chooser chooser = { .passing = passing };

	*excerpt = (struct fg_excerpt){ 0 };
	for (size_t sign = 0; sign < FG_SIGNS; sign++) {
		const struct fg_sign_scenes *kept = &scenes->of[sign];

		for (size_t i = 0; i < kept->firsts; i++)
			add_scene(&chooser, &kept->first[i]);
		for (size_t i = 0; i < FG_MIN(kept->lasts, FG_SCENES_EACH_END); i++)
			add_scene(&chooser, &kept->last[i]);
	}
	FG_SORT(chooser.lines, by_offset);
	value_signs(&chooser);
	spread_values(&chooser);
	value_closing_lines(&chooser);
	clear_key_bodies(&chooser);
	struct line *error = likeliest_error(&chooser);

	if (error)
		error->value = INFINITY;
	fill(&chooser, error);
	hand_over(excerpt, &chooser, error);
	free(chooser.lines.items);
	free(chooser.endings.items);
	fg_map_release(&chooser.offsets);
}

void fg_excerpt_release(struct fg_excerpt *excerpt)
{
	for (size_t i = 0; i < excerpt->count; i++)
		free(excerpt->lines[i].text);
	free(excerpt->lines);
	*excerpt = (struct fg_excerpt){ 0 };
}
