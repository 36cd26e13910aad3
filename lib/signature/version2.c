#include "signature/version2.h"

#include "secrets/redact.h"
#include "signature/patterns.h"
#include "signature/version1.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_LIMIT = 240, LONG_MESSAGE = 100, LAST_ERRORS = 3 };

static void add_fact(struct fg_buf *out, const char *label, const char *text)
{
	fg_buf_adds(out, label);
	fg_buf_addc(out, ' ');
	fg_buf_add(out, text, strnlen(text, LINE_LIMIT));
	fg_buf_addc(out, '\n');
}

static void add_fact_without(struct fg_buf *out, const char *label, const char *text,
			     enum fg_failure_pattern noise)
{
	char *plain = fg_failure_without(noise, text);

	add_fact(out, label, plain);
	free(plain);
}

/* The caller frees it. */
static char *redacted(const char *text)
{
	struct fg_buf out = { 0 };

	fg_buf_add_redacted_by_shape(&out, text);
	return fg_buf_take(&out);
}

static int compare_bytes(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Puts the words in the order of their bytes, each once. */
static void sort_as_set(fg_strings *words)
{
	size_t kept = 0;

	FG_SORT(*words, compare_bytes);
	for (size_t i = 0; i < words->count; i++)
		if (kept && fg_equal(words->items[kept - 1], words->items[i]))
			free(words->items[i]);
		else
			words->items[kept++] = words->items[i];
	words->count = kept;
}

static bool is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '#' || byte & 0x80;
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (is_in_word(text[length]))
		length++;
	return length;
}

/* Adds the set of the words in that much text, in brackets. */
static void add_items(struct fg_buf *out, const char *text, size_t length)
{
	fg_strings words = { 0 };

	for (size_t at = 0; at < length; at++) {
		size_t word = word_length(text + at);

		if (word)
			FG_PUSH(words, fg_strndup(text + at, word));
		at += word;
	}
	sort_as_set(&words);
	fg_buf_addc(out, '[');
	for (size_t i = 0; i < words.count; i++) {
		fg_buf_adds(out, i ? " " : "");
		fg_buf_adds(out, words.items[i]);
	}
	fg_buf_addc(out, ']');
	fg_strings_release(&words);
}

/* Adds what lies between the bracket at `text` and its partner, and returns its length. */
static size_t add_bracketed(struct fg_buf *out, const char *text)
{
	size_t length = 1;
	int depth = 1;

	for (; text[length] && depth; length++)
		depth += (strchr("[({", text[length]) != NULL) -
			 (strchr("])}", text[length]) != NULL);
	char *inside = fg_strndup(text, length);

	if ((depth && length >= LINE_LIMIT) || fg_failure_has(FG_FIND_SHORTENED, inside))
		fg_buf_adds(out, "[...]");
	else
		add_items(out, text, length);
	free(inside);
	return length;
}

/* Adds a word, or words with commas between them such as a,b or 'a', 'b'. Returns their length. */
static size_t add_words(struct fg_buf *out, const char *text)
{
	size_t first = word_length(text), length = first;

	for (;;) {
		size_t next = length + strspn(text + length, "'\"");

		if (text[next] != ',')
			break;
		next += 1 + strspn(text + next + 1, " '\"");
		if (!is_in_word(text[next]))
			break;
		length = next + word_length(text + next);
	}
	if (length == first)
		fg_buf_add(out, text, length);
	else
		add_items(out, text, length);
	return length;
}

/* The line without what varies from run to run, even the order of items. The caller frees it. */
static char *masked(const char *line)
{
	char *reworded = fg_failure_without(FG_FIND_WORDING, line);
	char *plain = fg_failure_without(FG_FIND_SHORTENED_TEXT, reworded);
	struct fg_buf words = { 0 }, out = { 0 };

	fg_signature_mask_line(&words, plain);
	for (const char *at = fg_buf_text(&words); *at && out.length < LINE_LIMIT;) {
		if (strchr("[({", *at))
			at += add_bracketed(&out, at);
		else if (is_in_word(*at))
			at += add_words(&out, at);
		else
			fg_buf_addc(&out, *at++);
	}
	fg_buf_cut(&out, FG_MIN(out.length, (size_t)LINE_LIMIT));
	fg_buf_release(&words);
	free(plain);
	free(reworded);
	return fg_buf_take(&out);
}

/* What has been read of one failure. */
struct description {
	struct fg_buf *out;
	fg_strings errors;    /* the masked lines that have been added */
	struct fg_buf values; /* the same unmasked, with the sides of a comparison */
};

static void add_error(struct description *description, const char *line)
{
	char *error = masked(line);

	fg_buf_adds(&description->values, line);
	fg_buf_addc(&description->values, '\n');
	if (!fg_strings_have(&description->errors, error))
		add_fact(description->out, "error", error);
	FG_PUSH(description->errors, error);
}

/*
 * Collects the lines that are neither blank nor decoration. One that ends in a colon is joined to
 * the next. Once it has `wanted` lines, it looks only for the expected and actual values of a
 * comparison.
 */
static void read_lines(struct description *description, fg_strings *lines, const char *text,
		       size_t wanted)
{
	struct fg_buf first_line = { 0 };
	char *copy = fg_strdup(fg_signature_skip_traceback(text)), *rest = copy;
	bool announced = false;

	for (char *line; (line = strsep(&rest, "\n"));) {
		if (lines->count >= wanted && !announced && !strchr(line, ':'))
			continue;
		fg_buf_cut(&first_line, 0);
		fg_signature_add_first_line(&first_line, line);
		if (!first_line.length || fg_failure_has(FG_FIND_FRAMING, first_line.data))
			continue;
		if (lines->count && fg_failure_has(FG_FIND_SIDE, first_line.data)) {
			fg_buf_addf(&description->values, "%s\n", first_line.data);
			announced = false;
			continue;
		}
		if (lines->count >= wanted && !announced)
			continue;
		char *before = announced ? lines->items[--lines->count] : NULL;

		FG_PUSH(*lines, before ? fg_format("%s %s", before, first_line.data)
				       : fg_strdup(first_line.data));
		announced = first_line.data[first_line.length - 1] == ':' &&
			    strlen(lines->items[lines->count - 1]) < LINE_LIMIT;
		free(before);
	}
	fg_buf_release(&first_line);
	free(copy);
}

/*
 * Picks the error lines of the detail: in a stack trace, the first line and any further exception;
 * in a log, any line that reports an error, and the last line. Of those it adds the first and the
 * last few.
 */
static void add_body(struct description *description, const fg_strings *lines, bool is_trace)
{
	FG_ARRAY(const char *) relevant = { 0 };

	for (size_t i = 0; i < lines->count; i++)
		if (i == (is_trace ? 0 : lines->count - 1) ||
		    fg_failure_has(is_trace ? FG_FIND_THROWN : FG_FIND_COMPLAINT, lines->items[i]))
			FG_PUSH(relevant, lines->items[i]);
	for (size_t i = 0; i < relevant.count; i++)
		if (!i || i + LAST_ERRORS >= relevant.count) {
			char *line = redacted(relevant.items[i]);

			add_error(description, line);
			free(line);
		}
	free(relevant.items);
}

/* The test's own statement, then the assertions: a helper's, or the next of several soft ones. */
static void add_statements(struct fg_buf *out, const fg_strings *statements)
{
	for (size_t i = 0; i < statements->count; i++)
		if (!i || fg_failure_has(FG_FIND_ASSERTION, statements->items[i])) {
			char *statement = redacted(statements->items[i]);

			add_fact_without(out, "statement", statement, FG_FIND_LAYOUT);
			free(statement);
		}
}

/* The function that threw and the test's own. Their line numbers would move with every edit. */
static void add_frames(struct description *description, const char *trace)
{
	fg_strings frames = { 0 }, causes = { 0 };
	size_t test = 0;

	fg_failure_find(&frames, FG_FIND_FRAME, trace);
	while (test < frames.count && !fg_failure_has(FG_FIND_TEST_FRAME, frames.items[test]))
		test++;
	/*
	 * A long message identifies the error alone, and changes less often than a library's
	 * functions.
	 */
	bool is_long =
		description->errors.count && strlen(description->errors.items[0]) >= LONG_MESSAGE;

	if (test && !is_long && !fg_failure_has(FG_FIND_TIMEOUT, fg_buf_text(&description->values)))
		add_fact_without(description->out, "in", frames.items[0], FG_FIND_GENERATED);
	if (test < frames.count)
		add_fact_without(description->out, "in", frames.items[test], FG_FIND_GENERATED);
	fg_failure_find(&causes, FG_FIND_CAUSE, trace);
	if (causes.count)
		add_fact(description->out, "cause", causes.items[causes.count - 1]);
	fg_strings_release(&causes);
	fg_strings_release(&frames);
}

/* Where the statement is not shown, the number that it expected best tells which one it was. */
static void add_numbers(struct description *description, bool has_statement)
{
	const char *values = fg_buf_text(&description->values);
	fg_strings expected = { 0 }, statuses = { 0 };

	fg_failure_find(&expected, FG_FIND_EXPECTED, values);
	if (expected.count && !has_statement)
		add_fact(description->out, "expected", expected.items[0]);
	if (!expected.count || fg_failure_has(FG_FIND_EXPECTED_STATUS, expected.items[0]))
		fg_failure_find(&statuses, FG_FIND_STATUS, values);
	sort_as_set(&statuses);
	for (size_t i = 0; i < statuses.count; i++)
		add_fact(description->out, "status", statuses.items[i]);
	fg_strings_release(&statuses);
	fg_strings_release(&expected);
}

void fg_signature_v2_text(struct fg_buf *out, const char *message, const char *detail)
{
	struct description description = { .out = out };
	const char *trace = *detail ? detail : message;
	fg_strings statements = { 0 }, message_lines = { 0 }, body = { 0 };

	read_lines(&description, &message_lines, message, 1);
	/* An exit code says little, but there may be nothing else. */
	if (!message_lines.count && *message)
		FG_PUSH(message_lines, fg_strndup(message, strcspn(message, "\n")));
	if (message_lines.count)
		add_error(&description, message_lines.items[0]);
	if (*detail && !fg_failure_has(FG_FIND_PYTEST, detail))
		read_lines(&description, &body, detail, SIZE_MAX);
	fg_failure_find(&statements, FG_FIND_STATEMENT, trace);
	add_body(&description, &body, statements.count || fg_failure_has(FG_FIND_TRACE, detail));
	bool has_place = !fg_failure_has(FG_FIND_STOPPED, fg_buf_text(&description.values));

	if (has_place && statements.count)
		add_statements(out, &statements);
	else if (has_place)
		add_frames(&description, trace);
	add_numbers(&description, statements.count > 0);
	/* A signature that was made without the detail covers more, so it must never be equal. */
	fg_buf_adds(out, *detail ? "detail\n" : "");
	fg_strings_release(&statements);
	fg_strings_release(&message_lines);
	fg_strings_release(&body);
	fg_strings_release(&description.errors);
	fg_buf_release(&description.values);
}
