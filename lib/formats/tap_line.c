#include "formats/tap_line.h"

#include "base/text.h"
#include "formats/common/line_reader.h"
#include "formats/common/xml.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NOISE_LIMIT = 50, CONVINCING_POINTS = 10 };

static const char *after_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

static bool ends_word(char c)
{
	return !c || c == ' ' || c == '\t';
}

static void take_number(struct fg_tap_line *line, const char *text)
{
	size_t digits = strspn(text, "0123456789");
	bool numbered = digits && (ends_word(text[digits]) || text[digits] == '#');

	line->number = numbered ? strtol(text, NULL, 10) : -1;
	line->rest = after_blanks(numbered ? text + digits : text);
}

struct fg_tap_line fg_tap_line(const char *text)
{
	const char *at = after_blanks(text), *word = fg_starts_with(at, "not ") ? at + 4 : at;
	struct fg_tap_line line = { .indent = (size_t)(at - text), .number = -1, .rest = at };

	if (!*at) {
		line.kind = FG_TAP_BLANK;
	} else if (*at == '#') {
		line.kind = FG_TAP_COMMENT;
		line.rest = at + 1 + (at[1] == ' ');
	} else if (fg_starts_with(word, "ok") && ends_word(word[2])) {
		line.kind = FG_TAP_POINT;
		line.ok = word == at;
		take_number(&line, after_blanks(word + 2));
	} else if (fg_starts_with(at, "1..")) {
		take_number(&line, at + 3);
		if (line.number >= 0 &&
		    (!*line.rest || *line.rest == '#' || fg_starts_with(line.rest, "todo")))
			line.kind = FG_TAP_PLAN;
	} else if (!strncasecmp(at, "TAP version 1", strlen("TAP version 1"))) {
		line.kind = FG_TAP_VERSION;
	} else if (!strncasecmp(at, "Bail out!", strlen("Bail out!"))) {
		line.kind = FG_TAP_BAIL_OUT;
	}
	return line;
}

/* "12.5ms" or "2s", and nothing after it but a directive. */
static int64_t parse_time(const char *text)
{
	char *unit;
	double count = isdigit((unsigned char)*text) ? strtod(text, &unit) : -1;

	if (!(count >= 0 && count < 1e9))
		return FG_NO_DURATION;
	size_t length = strcspn(unit, " ");
	bool milli = fg_starts_with(unit, "ms");

	if (length != (milli ? 2U : 1U) || unit[length - 1] != 's')
		return FG_NO_DURATION;
	return (int64_t)((count * (milli ? 2e3 : 2e6) + 1) / 2);
}

/* `text` follows a "#". Returns false if it is just more of the description. */
static bool take_directive(struct fg_tap_point *point, const char *text)
{
	bool skip = !strncasecmp(text, "skip", 4);

	if (skip || (!strncasecmp(text, "todo", 4) && !isalnum((unsigned char)text[4]))) {
		if (skip || point->status == FG_FAIL)
			point->status = FG_SKIP;
		point->reason = after_blanks(text + strcspn(text, " \t"));
	} else if (fg_starts_with(text, "time=")) {
		point->microseconds = parse_time(text + strlen("time="));
	} else if (fg_starts_with(text, "timeout after ")) {
		point->reason = text;
	} else if (fg_starts_with(text, "in ") && isdigit((unsigned char)text[3]) &&
		   fg_ends_with(text, " ms")) {
		point->microseconds = FG_MIN(strtol(text + 3, NULL, 10), INT32_MAX) * (int64_t)1000;
	} else {
		return false;
	}
	return true;
}

static void cut_blanks(struct fg_buf *name)
{
	while (name->length && isspace((unsigned char)name->data[name->length - 1]))
		fg_buf_cut(name, name->length - 1);
}

/* `bats --timing` ends each description with " in 12ms". */
static void take_timing(struct fg_tap_point *point, struct fg_buf *name)
{
	const char *last = strrchr(name->data, ' ');

	if (!last || last - name->data < 3 || !fg_starts_with(last - 3, " in ") ||
	    !fg_ends_with(last, "ms") || parse_time(last + 1) < 0)
		return;
	point->microseconds = parse_time(last + 1);
	fg_buf_cut(name, (size_t)(last - 3 - name->data));
}

struct fg_tap_point fg_tap_point(const struct fg_tap_line *line, struct fg_buf *name)
{
	struct fg_tap_point point = { line->ok ? FG_PASS : FG_FAIL, FG_NO_DURATION, "" };
	const char *start = line->rest;

	if (*start == '-' && ends_word(start[1]))
		start = after_blanks(start + 1);
	fg_buf_set(name, "");
	for (const char *at = start; *at; at++) {
		if (*at == '#' && (at == start || ends_word(at[-1])) &&
		    take_directive(&point, after_blanks(at + 1)))
			break;
		at += *at == '\\' && (at[1] == '#' || at[1] == '\\');
		fg_buf_addc(name, *at);
	}
	cut_blanks(name);
	take_timing(&point, name);
	return point;
}

/* What the lines in view have shown so far. */
struct evidence {
	long points, noise;
	bool planned;
};

static bool convinces(struct evidence *evidence, const struct fg_tap_line *line)
{
	if (line->kind == FG_TAP_PLAN && !line->indent) {
		evidence->planned = true;
		return evidence->points ? evidence->points <= line->number
					: !line->number && !evidence->noise;
	}
	if (line->kind == FG_TAP_POINT && !line->indent) {
		if (line->number == evidence->points + 1 || (line->number < 0 && !evidence->noise))
			evidence->points++;
		return evidence->planned || evidence->points == CONVINCING_POINTS;
	}
	if (line->kind == FG_TAP_BAIL_OUT)
		return evidence->planned || evidence->points || !evidence->noise;
	evidence->noise += line->kind == FG_TAP_OTHER && !line->indent;
	return line->kind == FG_TAP_VERSION && !line->indent;
}

bool fg_is_tap(const struct fg_stream *in)
{
	struct evidence evidence = { 0 };
	struct fg_stream view = fg_stream_view(in);
	struct fg_line_reader head = { .in = &view };
	bool found = false, numbered = false;

	/* Another kind of XML may quote a test's output. */
	if (*fg_xml_root(in).text)
		return false;
	/* A fence shows a document that quotes TAP, and a NUL a tar file that holds some. */
	while (!found && evidence.noise <= NOISE_LIMIT && fg_line_reader_next(&head)) {
		struct fg_tap_line line = fg_tap_line(head.line.data);

		if (fg_starts_with(head.line.data, "```") ||
		    strlen(fg_buf_text(&head.bytes)) < head.bytes.length)
			evidence.noise = NOISE_LIMIT + 1;
		else
			found = convinces(&evidence, &line);
		numbered |= line.kind == FG_TAP_POINT && line.number > 0;
	}
	fg_line_reader_release(&head);
	return found || (!evidence.noise && (evidence.planned || (evidence.points && numbered)));
}
