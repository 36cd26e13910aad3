#include "reports/fields.h"

#include "base/text.h"
#include "secrets/redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
	MOST_FAILURES_BYTES = 16 * FG_DETAIL_LIMIT,
	MILLION = 1000000,
	BODY_END = 2 * FG_DETAIL_LIMIT
};

/* The last mark is the decimal one, unless it also came earlier: 1,234.5 and 0,03 but 1,234,567. */
static const char *decimal_mark(const char *text)
{
	const char *last = NULL;

	for (const char *at = text; *at; at++)
		if (*at == '.' || *at == ',')
			last = at;
	return last && strchr(text, *last) == last ? last : NULL;
}

static int64_t parse_localised(const char *text)
{
	const char *mark = decimal_mark(text);
	char plain[48], *rest;
	size_t length = 0;

	for (; *text && length < sizeof(plain) - 1; text++) {
		bool groups = *text == '.' || *text == ',' || *text == ' ' || *text == '\'' ||
			      (unsigned char)*text >= 0x80;

		if (text == mark)
			plain[length++] = '.';
		else if (!groups)
			plain[length++] = *text;
	}
	plain[length] = '\0';
	double seconds = strtod(plain, &rest);

	if (rest == plain || (*rest && !fg_equal(rest, "s")) || !(seconds >= 0 && seconds < 1e9))
		return FG_NO_DURATION;
	return (int64_t)((seconds * 2 * MILLION + 1) / 2);
}

/* Nearly every duration is a short plain decimal, and strtod() is slow enough to matter here. */
int64_t fg_parse_duration(const char *text)
{
	const char *at = text;
	int64_t microseconds = 0;

	for (; isdigit((unsigned char)*at) && at - text < 9; at++)
		microseconds = microseconds * 10 + (int64_t)(*at - '0') * MILLION;
	if (at > text && *at == '.')
		for (int worth = MILLION / 10; isdigit((unsigned char)*++at) && worth; worth /= 10)
			microseconds += (int64_t)(*at - '0') * worth;
	return at > text && !*at ? microseconds : parse_localised(text);
}

/* By hand, because printf() would be a large share of the cost of a row. */
void fg_buf_add_duration(struct fg_buf *out, int64_t microseconds)
{
	char digits[32], *end = digits + sizeof(digits), *start = end;

	if (microseconds < 0)
		return;
	for (int place = 0; place <= 6 || microseconds; place++, microseconds /= 10) {
		if (place == 6)
			*--start = '.';
		*--start = (char)('0' + microseconds % 10);
	}
	while (end[-1] == '0')
		end--;
	fg_buf_add(out, start, (size_t)(end - start) - (end[-1] == '.'));
}

/*
 * How much of the start to keep. Half a secret would escape redaction, so near one no word is
 * split.
 */
static size_t kept_start(const char *text, size_t length, size_t limit)
{
	size_t end = fg_utf8_clip(text, length, limit);

	if (end < length && fg_secret_is_near(text, length, end))
		while (end && !strchr(" \t\n\"'", text[end - 1]))
			end--;
	return end;
}

/* Where the kept end starts. It must not part a secret from the name that marks it as one. */
static size_t kept_end(const struct fg_buf *text, size_t limit)
{
	size_t start = fg_utf8_clip(text->data, text->length, text->length - limit);

	if (fg_secret_is_near(text->data, text->length, start))
		start += strcspn(text->data + start, "\n");
	return start;
}

/* Takes out the middle. Java puts the cause at the top of a trace, and Python at the bottom. */
static void keep_ends(struct fg_buf *text, size_t each)
{
	static const char gap[] = "\n[...]\n";
	size_t head = kept_start(text->data, text->length, each - strlen(gap) - 3);
	size_t tail = kept_end(text, each);

	memcpy(text->data + head, gap, sizeof(gap) - 1);
	head += strlen(gap);
	memmove(text->data + head, text->data + tail, text->length - tail);
	fg_buf_cut(text, head + text->length - tail);
}

void fg_body_add(struct fg_buf *body, const char *text, size_t length)
{
	while (length) {
		size_t piece = FG_MIN(length, BODY_END);

		fg_buf_add(body, text, piece);
		text += piece;
		length -= piece;
		if (body->length > 4 * BODY_END)
			keep_ends(body, BODY_END);
	}
}

/* XML cannot hold ESC, so a colour arrives behind a stand-in: ours, pytest's or Surefire's. */
static size_t colour_length(const char *text)
{
	static const char *const escapes[] = { FG_REPLACEMENT "[", "#x1B[", "&#27;[", "\033[" };

	for (size_t i = 0; i < FG_LENGTH(escapes); i++) {
		if (*text != *escapes[i] || !fg_starts_with(text, escapes[i]))
			continue;
		size_t length = strlen(escapes[i]);

		length += strspn(text + length, "0123456789;");
		return text[length] == 'm' || text[length] == 'K' ? length + 1 : 0;
	}
	return 0;
}

/* Takes out colours, carriage returns before line ends, and white space at both ends. */
static void tidy(struct fg_buf *text)
{
	size_t kept = 0;

	if (!text->length)
		return;
	for (const char *at = text->data; *at;) {
		size_t plain = strcspn(at, kept ? "\xef#&\033\r" : "\xef#&\033\r\n\t ");

		memmove(text->data + kept, at, plain);
		kept += plain;
		at += plain;
		size_t colour = colour_length(at);

		if (colour)
			at += colour;
		else if (kept ? fg_starts_with(at, "\r\n") : isspace((unsigned char)*at))
			at++;
		else if (*at)
			text->data[kept++] = *at++;
	}
	while (kept && isspace((unsigned char)text->data[kept - 1]))
		kept--;
	fg_buf_cut(text, kept);
}

static bool says_nothing(const char *message)
{
	static const char *const empty[] = { "",
					     "failed",
					     "failure",
					     "error",
					     "test failed",
					     "test failure",
					     "build error",
					     "(null)",
					     "null",
					     "collection failure" };

	for (size_t i = 0; i < FG_LENGTH(empty); i++)
		if (!strcasecmp(message, empty[i]))
			return true;
	return false;
}

/* PHPUnit opens with the test's own name. */
static bool is_php_heading(const char *line)
{
	size_t word = strcspn(line, " \n");
	const char *colon = memchr(line, ':', word);

	return colon && fg_starts_with(colon, "::test") &&
	       (line[word] == '\n' || fg_starts_with(line + word, " with data set "));
}

static bool is_runner_line(const char *line)
{
	return is_php_heading(line) ||
	       FG_STARTS_WITH_ANY(line, "=== ", "--- FAIL", "--- SKIP", "\xe2\x97\x8f ");
}

/* A Python traceback ends in the exception: the first line after the last frame with no indent. */
static const char *exception_in(const char *traceback)
{
	const char *line = traceback;

	for (const char *frame; (frame = strstr(line, "\n  File \""));)
		line = frame + 1;
	do
		line += strcspn(line, "\n");
	while (*line && *++line == ' ');
	return *line ? line : traceback;
}

/* The first line that pytest marks with an E, or else the first that is not the runner's own. */
static const char *summary_line(const char *body)
{
	const char *marked = strstr(body, "\nE   "), *line = marked ? marked + 2 : body;

	if (!marked && fg_starts_with(body, "Traceback (most recent call last):"))
		return exception_in(body);
	while (line += strspn(line, " \t\n"), is_runner_line(line))
		line += strcspn(line, "\n");
	return line;
}

/* A line that ends in a colon only announces the next. */
static size_t summary_length(const char *summary)
{
	size_t length = strcspn(summary, "\n");

	if (length && summary[length] && summary[length - 1] == ':')
		length += 1 + strcspn(summary + length + 1, "\n");
	return length;
}

/* Tidies both and cuts them to size. A message that says nothing is taken from the body. */
static void normalise(struct fg_buf *message, struct fg_buf *body)
{
	tidy(message);
	tidy(body);
	const char *text = fg_buf_text(message);
	bool is_in_body = says_nothing(text) || fg_starts_with(text, "Traceback (most recent");
	const char *summary = is_in_body ? summary_line(fg_buf_text(body)) : "";
	size_t kept =
		kept_start(*summary ? summary : text,
			   *summary ? summary_length(summary) : message->length, FG_MESSAGE_LIMIT);

	fg_buf_cut(message, *summary ? 0 : kept);
	fg_buf_add(message, summary, *summary ? kept : 0);
	if (body->length > FG_DETAIL_LIMIT)
		keep_ends(body, FG_DETAIL_LIMIT / 2);
}

void fg_result_describe(struct fg_reported_result *result, struct fg_results *report,
			struct fg_buf *message, struct fg_buf *body)
{
	normalise(message, body);
	result->message = fg_results_keep(report, message->data, message->length);
	result->detail =
		fg_result_failed(result) ? fg_results_keep(report, body->data, body->length) : 0;
}

void fg_add_another_failure(struct fg_buf *others, struct fg_buf *message, struct fg_buf *body)
{
	struct fg_buf entry = { 0 };

	normalise(message, body);
	fg_buf_addf(&entry, "\n" FG_ANOTHER_FAILURE "\n%s", fg_buf_text(message));
	if (body->length)
		fg_buf_addf(&entry, "\n" FG_ITS_DETAIL "\n%s", body->data);
	/* A check in a loop may fail a thousand times alike. */
	if ((message->length || body->length) && others->length < MOST_FAILURES_BYTES &&
	    !strstr(fg_buf_text(others), entry.data)) {
		fg_buf_add(others, entry.data, entry.length);
		/* Failures that are left out must not pass for known ones. */
		if (others->length >= MOST_FAILURES_BYTES)
			fg_buf_adds(others, "\n" FG_ANOTHER_FAILURE "\ntoo many failures to keep");
	}
	fg_buf_release(&entry);
}

void fg_result_add_failures(struct fg_reported_result *result, struct fg_results *report,
			    struct fg_buf *others)
{
	if (!others->length)
		return;
	char *detail = fg_format("%s%s", fg_results_text(report, result->detail),
				 others->data + !result->detail);

	result->detail = fg_results_keep(report, detail, strlen(detail));
	fg_buf_cut(others, 0);
	free(detail);
}

bool fg_is_only_an_outcome(const char *message)
{
	return says_nothing(message) || fg_starts_with(message, "exited with ");
}

bool fg_last_result_needs_log(const struct fg_results *report)
{
	if (!report->results.count)
		return false;
	const struct fg_reported_result *last = &report->results.items[report->results.count - 1];

	return fg_result_failed(last) && !last->detail &&
	       fg_is_only_an_outcome(fg_results_text(report, last->message));
}

void fg_give_last_result_log(struct fg_results *report, struct fg_buf *log)
{
	tidy(log);
	if (log->length > FG_DETAIL_LIMIT)
		keep_ends(log, FG_DETAIL_LIMIT / 2);
	if (fg_last_result_needs_log(report))
		report->results.items[report->results.count - 1].detail =
			fg_results_keep(report, log->data, log->length);
	fg_buf_cut(log, 0);
}
