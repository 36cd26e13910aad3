/*
 * Each kept line gets a value from its kind, from whether its step failed, and from how near it is
 * to that step's end. Its neighbours get a part of that value, and the best lines fill the excerpt.
 */
#include "cause/log/excerpt.h"

#include "base/map.h"
#include "base/text.h"
#include "cause/log/clean.h"
#include "secrets/redact.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	CLOSING_LINES = 30, /* before the end of a failed step */
	NEAR = 300,	    /* lines from that end at which nearness has halved */
	LINE_SIZE = 280,
	ERROR_SIZE = 700,
	CUT_EDGE = 120, /* dropped beside a cut, since half a secret would escape redaction */
	SHOWN_LEAD = 80,
};

/* Factors by which a line's value is multiplied. */
static const double in_passed_step = 0.45, when_far = 0.7, when_repeated = 0.55,
		    when_also_in_passing = 0.2, each_of_a_kind = 0.88, after_heading = 1.25,
		    first_of_a_kind = 1.08, next_line = 0.85, each_further = 0.93;
static const double closing_value = 62, closing_as_error = 33, least_value = 12;

struct line {
	uint64_t offset, shape;
	long number;
	char *text;
	bool cut_start, cut_end, echo, also_in_passing, chosen;
	const struct fg_snippet *snippet; /* whose own line it is, or NULL */
	unsigned kind;
	double own, value; /* by itself, and with what its neighbours add */
};

struct chooser {
	FG_ARRAY(struct line) lines;
	FG_ARRAY(const struct fg_snippet *) step_ends;
	struct fg_map offsets;
	const struct fg_passing_log *passing;
};

static bool ends_step(unsigned kind)
{
	enum fg_line_role role = fg_line_kinds[kind].role;

	return !kind || role == FG_LINE_CLEANUP || role == FG_LINE_EXIT ||
	       role == FG_LINE_RUNNER_ERROR;
}

static struct line *add_line(struct chooser *chooser, const struct fg_snippet *snippet,
			     size_t start, size_t end, long number)
{
	const char *bytes = snippet->bytes.data;
	struct line line = { .offset = snippet->offset + start, .number = number };
	uint32_t place = fg_map_add(&chooser->offsets, &line.offset, sizeof(line.offset));
	struct fg_buf text = { 0 };

	if (place < chooser->lines.count)
		return &chooser->lines.items[place];
	end = FG_MIN(end, start + FG_LINE_VIEW);
	line.cut_start = start ? bytes[start - 1] != '\n' : !snippet->from_start;
	line.cut_end = end < snippet->bytes.length && bytes[end] != '\n';
	line.echo = !fg_clean_line(&text, bytes + start, end - start);
	line.shape = fg_line_shape(text.data, text.length);
	line.also_in_passing = fg_passing_log_has(chooser->passing, line.shape);
	line.text = fg_buf_take(&text);
	FG_PUSH(chooser->lines, line);
	return &chooser->lines.items[chooser->lines.count - 1];
}

static void add_lines_before(struct chooser *chooser, const struct fg_snippet *snippet, long count)
{
	const char *bytes = snippet->bytes.data;
	size_t start = snippet->start;

	for (long back = 1; back <= count && start && bytes[start - 1] == '\n'; back++) {
		size_t end = --start;

		while (start && bytes[start - 1] != '\n')
			start--;
		if (start || snippet->from_start)
			add_line(chooser, snippet, start, end, snippet->line - back);
	}
}

static void add_lines_after(struct chooser *chooser, const struct fg_snippet *snippet, long count)
{
	const char *bytes = snippet->bytes.data, *stop = bytes + snippet->bytes.length;
	const char *end = memchr(bytes + snippet->end, '\n', snippet->bytes.length - snippet->end);

	for (long on = 1; on <= count && end && end + 1 < stop; on++) {
		const char *start = end + 1;

		end = memchr(start, '\n', (size_t)(stop - start));
		if (end || snippet->to_end || stop - start > FG_LINE_VIEW)
			add_line(chooser, snippet, (size_t)(start - bytes),
				 (size_t)((end ? end : stop) - bytes), snippet->line + on);
	}
}

static void add_snippet(struct chooser *chooser, const struct fg_snippet *snippet)
{
	const struct fg_line_kind *kind = &fg_line_kinds[snippet->kind];
	struct line *line = add_line(chooser, snippet, snippet->start, snippet->end, snippet->line);
	bool ending = ends_step(snippet->kind) && !snippet->in_cleanup;

	if (!line->kind) {
		line->snippet = snippet;
		line->kind = snippet->kind;
	}
	if (ending)
		FG_PUSH(chooser->step_ends, snippet);
	/* Twice as many, because blank lines do not count. */
	add_lines_before(chooser, snippet, 2L * (ending ? CLOSING_LINES : kind->before));
	add_lines_after(chooser, snippet, 2L * kind->after);
}

/* The end of the snippet's step if that step failed, or NULL. */
static const struct fg_snippet *failed_step_end(const struct chooser *chooser,
						const struct fg_snippet *snippet)
{
	const struct fg_snippet *last = NULL;

	for (size_t i = 0; i < chooser->step_ends.count && !snippet->in_cleanup; i++) {
		const struct fg_snippet *ending = chooser->step_ends.items[i];

		if (ending->step == snippet->step && (!last || ending->line > last->line))
			last = ending;
	}
	return last;
}

static double own_value(const struct chooser *chooser, const struct line *line)
{
	const struct fg_snippet *ending = failed_step_end(chooser, line->snippet);
	double weight = fg_line_kinds[line->kind].weight;

	if (ends_step(line->kind))
		return weight * (line->also_in_passing ? when_also_in_passing : 1);
	if (!ending)
		return weight * in_passed_step * when_far;
	double nearness = NEAR / (NEAR + fabs((double)(ending->line - line->number)));

	return weight * (when_far + (1 - when_far) * nearness);
}

static void value_lines(struct chooser *chooser)
{
	bool met[FG_LINE_KINDS] = { 0 };
	long heading = -NEAR;

	for (size_t i = 0; i < chooser->lines.count; i++) {
		struct line *line = &chooser->lines.items[i];
		enum fg_line_role role = fg_line_kinds[line->kind].role;

		if (!line->kind)
			continue;
		line->own = own_value(chooser, line);
		if (role == FG_LINE_HEADING)
			heading = line->number;
		if (role == FG_LINE_ERROR && line->number - heading <= 3)
			line->own *= after_heading;
		if (!met[line->kind] && failed_step_end(chooser, line->snippet)) {
			line->own *= first_of_a_kind;
			met[line->kind] = true;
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

/* Raises the values of `count` lines on one side. */
static void boost_neighbours(struct chooser *chooser, struct line *from, int direction, int count,
			     double value)
{
	struct line *first = chooser->lines.items, *last = first + chooser->lines.count - 1;

	for (struct line *line = from; count && line != (direction < 0 ? first : last);) {
		long number = line->number;

		line += direction;
		if (labs(line->number - number) > 1)
			break;
		if (!*line->text || fg_starts_with(line->text, "##[endgroup]"))
			continue;
		bool uninformative = line->also_in_passing || line->echo ||
				     line->shape == line[-direction].shape;

		line->value =
			fmax(line->value, uninformative ? value * when_also_in_passing : value);
		value *= each_further;
		count--;
	}
}

/* The tenth error of a kind says less than the first of another kind. */
static void spread_values(struct chooser *chooser)
{
	struct rank *ranks = ranked(chooser, true);
	struct fg_map shapes = { 0 };
	int of_kind[FG_LINE_KINDS] = { 0 };

	for (size_t i = 0; i < chooser->lines.count && ranks[i].value > 0; i++) {
		struct line *line = ranks[i].line;
		const struct fg_line_kind *kind = &fg_line_kinds[line->kind];
		bool repeat = !fg_map_add_new(&shapes, &line->shape, sizeof(line->shape));
		double value = line->own * pow(each_of_a_kind, of_kind[line->kind]);

		value *= repeat ? when_repeated : 1;
		of_kind[line->kind] += !repeat;
		line->value = fmax(line->value, value);
		boost_neighbours(chooser, line, -1, kind->before, value * next_line * next_line);
		boost_neighbours(chooser, line, 1, kind->after, value * next_line);
	}
	fg_map_release(&shapes);
	free(ranks);
}

static bool is_end_of_failed_step(const struct chooser *chooser, const struct line *line)
{
	const struct fg_snippet *end =
		line->snippet ? failed_step_end(chooser, line->snippet) : NULL;

	/* As the last line of a log, a wrapper's line has a second snippet, which marks the end. */
	return end && (end == line->snippet || (end->line == line->number &&
						fg_line_kinds[line->kind].role == FG_LINE_WRAPPER));
}

/* The last line before `end` that the failed program printed, or NULL. */
static struct line *last_own_line(struct chooser *chooser, struct line *end)
{
	for (struct line *line = end; line > chooser->lines.items;) {
		line--;
		if (line[1].number - line->number > 1)
			break;
		if (*line->text && !fg_starts_with(line->text, "##[endgroup]") &&
		    !line->also_in_passing && !line->echo && !fg_line_is_stock(line->text))
			return line;
	}
	return NULL;
}

/* A program that fails without any known keyword usually still says why in its last lines. */
static void value_closing_lines(struct chooser *chooser)
{
	for (size_t i = 0; i < chooser->lines.count; i++) {
		struct line *line = &chooser->lines.items[i];

		if (!is_end_of_failed_step(chooser, line))
			continue;
		struct line *last = last_own_line(chooser, line);

		boost_neighbours(chooser, line, -1, CLOSING_LINES, closing_value);
		if (!line->kind && *line->text &&
		    (!last || (!line->also_in_passing && !fg_line_is_stock(line->text))))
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
		[FG_LINE_NOISE] = 1,	 [FG_LINE_EXIT] = 0.2,	  [FG_LINE_RUNNER_ERROR] = 0.95,
		[FG_LINE_ERROR] = 1,	 [FG_LINE_HEADING] = 0.8, [FG_LINE_TOTALS] = 0.55,
		[FG_LINE_WRAPPER] = 0.25
	};
	struct line *best = NULL;
	double most = 0;

	for (size_t i = 0; i < chooser->lines.count; i++) {
		struct line *line = &chooser->lines.items[i];
		double value = line->own * shares[fg_line_kinds[line->kind].role];

		if (value > most) {
			most = value;
			best = line;
		}
	}
	return best;
}

/* A private key's body may appear here without its heading, and then only its width betrays it. */
static void redact_key_bodies(struct chooser *chooser)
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
		char *redacted =
			fg_format("%.*s" FG_REDACTED, (int)match.groups[0].start, lines[i].text);

		free(lines[i].text);
		lines[i].text = redacted;
		body = wide ? lines[i].number : body;
	}
}

/* Of a long line, the part that made it count. */
static char *shown_text(const struct line *line, size_t size)
{
	char *whole = fg_log_safe_text(line->text, SIZE_MAX);
	size_t length = strlen(whole), from = line->cut_start ? FG_MIN(length, CUT_EDGE) : 0;
	struct fg_regex_match match;

	if (line->cut_end)
		length -= FG_MIN(length - from, CUT_EDGE);
	if (line->kind && length > size &&
	    fg_regex_search(&fg_line_kinds[line->kind].regex, whole, length, 0, &match) &&
	    match.groups[0].start > from + size - SHOWN_LEAD)
		from = match.groups[0].start - SHOWN_LEAD;
	if (line->cut_start && !line->kind && length > from + size)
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

static void move_chosen(struct fg_excerpt *excerpt, struct chooser *chooser,
			const struct line *error)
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

void fg_excerpt_choose(struct fg_excerpt *excerpt, const struct fg_snippets *snippets,
		       const struct fg_passing_log *passing)
{
	struct chooser chooser = { .passing = passing };

	*excerpt = (struct fg_excerpt){ 0 };
	for (size_t kind = 0; kind < FG_LINE_KINDS; kind++) {
		const struct fg_snippets_of_kind *kept = &snippets->of[kind];

		for (size_t i = 0; i < kept->firsts; i++)
			add_snippet(&chooser, &kept->first[i]);
		for (size_t i = 0; i < FG_MIN(kept->lasts, FG_SNIPPETS_EACH_END); i++)
			add_snippet(&chooser, &kept->last[i]);
	}
	FG_SORT(chooser.lines, by_offset);
	value_lines(&chooser);
	spread_values(&chooser);
	value_closing_lines(&chooser);
	redact_key_bodies(&chooser);
	struct line *error = likeliest_error(&chooser);

	if (error)
		error->value = INFINITY;
	fill(&chooser, error);
	move_chosen(excerpt, &chooser, error);
	free(chooser.lines.items);
	free(chooser.step_ends.items);
	fg_map_release(&chooser.offsets);
}

void fg_excerpt_release(struct fg_excerpt *excerpt)
{
	for (size_t i = 0; i < excerpt->count; i++)
		free(excerpt->lines[i].text);
	free(excerpt->lines);
	*excerpt = (struct fg_excerpt){ 0 };
}
