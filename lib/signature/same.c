#include "signature/same.h"

#include "secrets/redact.h"
#include "signature/patterns.h"
#include "signature/signature.h"
#include "signature/version2.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The facts that a signature hashes (version2.h), without the values that were compared. */
struct outline {
	fg_strings errors;
	struct fg_buf place;  /* the statements, or else the functions */
	struct fg_buf status; /* HTTP statuses */
	bool has_statement, from_output;
};

static const char *text_of(const char *text)
{
	return text ? text : "";
}

static bool has_report(struct fg_failure failure)
{
	return *text_of(failure.message) || *text_of(failure.detail);
}

static bool is_comparison(const char *line)
{
	static const char *const signs[] = { "assert", "expect", "want", "got ", "equal",
					     "should", " == ",	 " != ", NULL };
	char *lower = fg_lowercase(fg_strdup(line));
	bool found = false;

	for (const char *const *sign = signs; *sign; sign++)
		found |= strstr(lower, *sign) != NULL;
	free(lower);
	return found;
}

/* The length of the quoted or bracketed value at `at`, or 0. One that was cut off takes the rest.
 */
static size_t value_length(const char *line, const char *at)
{
	bool in_word = at > line && isalnum((unsigned char)at[-1]);
	size_t length = 1;

	if (*at == '[')
		length += strcspn(at + 1, "]");
	else if (*at == '"' || (*at == '\'' && !in_word))
		length += strcspn(at + 1, *at == '"' ? "\"" : "'");
	else
		return *at == '#' || (*at == '-' && at[1] == '#');
	return length + (at[length] != '\0');
}

static char *without_values(const char *line)
{
	struct fg_buf out = { 0 };

	if (!is_comparison(line))
		return fg_strdup(line);
	/* pytest names the exception only if its explanation has several lines. */
	if (fg_starts_with(line, "assert "))
		fg_buf_adds(&out, "AssertionError: ");
	for (const char *at = line; *at;) {
		size_t length = value_length(line, at);

		if (!length)
			fg_buf_addc(&out, *at);
		else if (!fg_ends_with(fg_buf_text(&out), "#"))
			fg_buf_addc(&out, '#');
		at += FG_MAX(length, 1);
	}
	return fg_buf_take(&out);
}

/* Go's testify starts every failure with a line such as "cart_test.go:12:", and nothing more. */
static bool is_only_a_place(const char *line)
{
	return !strchr(line, ' ') && strstr(line, ".go") && fg_ends_with(line, ":");
}

static void read_outline(struct outline *outline, struct fg_failure failure)
{
	char *message = fg_redacted(text_of(failure.message));
	struct fg_failure_texts texts;
	struct fg_buf facts = { 0 };

	*outline = (struct outline){ .from_output = !has_report(failure) };
	fg_split_failures(&texts, message,
			  text_of(outline->from_output ? failure.output : failure.detail));
	char *detail = fg_redacted(texts.list.items[0].detail);

	/* A signature takes pytest's error from the message, which bare output lacks. */
	const char *error = outline->from_output ? strstr(detail, "\nE   ") : NULL;
	char *first = error ? fg_strndup(error + 2, strcspn(error + 2, "\n")) : NULL;

	fg_signature_v2_text(&facts, first ? fg_trim(first) : message, detail);
	for (char *rest = facts.data, *line; (line = strsep(&rest, "\n"));) {
		const char *label = strsep(&line, " ");

		outline->has_statement |= fg_equal(label, "statement");
		if (!line)
			continue;
		if (fg_equal(label, "status"))
			fg_buf_adds(&outline->status, line);
		else if (FG_EQUALS_ANY(label, "statement", "in", "cause"))
			fg_buf_addf(&outline->place, "%s\n", line);
		else if (fg_equal(label, "error") && !fg_failure_has(FG_FIND_FRAMING, line) &&
			 !is_only_a_place(fg_trim(line)))
			FG_PUSH(outline->errors, without_values(fg_trim(line)));
	}
	fg_failure_texts_release(&texts);
	fg_buf_release(&facts);
	free(first);
	free(detail);
	free(message);
}

static void release_outline(struct outline *outline)
{
	fg_strings_release(&outline->errors);
	fg_buf_release(&outline->place);
	fg_buf_release(&outline->status);
}

/* Whether the two lines name one exception, or both tell of a comparison. */
static bool same_kind_of_error(const char *a, const char *b)
{
	size_t length = strcspn(a, ": ");

	return length == strcspn(b, ": ") && !strncmp(a, b, length) &&
	       (fg_equal(a, b) || a[length] == ':' || (is_comparison(a) && is_comparison(b)));
}

/* A log may put its own words before the error. */
static bool shows_error(const struct outline *outline, const char *error)
{
	for (size_t i = 0; i < (outline->from_output ? outline->errors.count : 1); i++)
		if (outline->from_output ? fg_ends_with(outline->errors.items[i], error)
					 : fg_equal(outline->errors.items[i], error))
			return true;
	return false;
}

static bool same_outline(const struct outline *a, const struct outline *b)
{
	if (a->place.length && b->place.length && a->has_statement == b->has_statement &&
	    !fg_equal(a->place.data, b->place.data))
		return false;
	if (!a->errors.count || !b->errors.count)
		return a->errors.count == b->errors.count;
	if (a->status.length && b->status.length && !fg_equal(a->status.data, b->status.data))
		return false;
	if (a->has_statement && b->has_statement)
		return same_kind_of_error(a->errors.items[0], b->errors.items[0]);
	if (a->from_output != b->from_output)
		return a->from_output ? shows_error(a, b->errors.items[0])
				      : shows_error(b, a->errors.items[0]);
	if (a->from_output)
		return fg_equal(a->errors.items[0], b->errors.items[0]);
	/* Reporters differ in which line of a test's log they take for its message. */
	return fg_strings_have(&a->errors, b->errors.items[0]) ||
	       fg_strings_have(&b->errors, a->errors.items[0]);
}

bool fg_failures_match(struct fg_failure a, struct fg_failure b)
{
	struct outline first, second;

	read_outline(&first, a);
	read_outline(&second, b);
	bool same = same_outline(&first, &second);

	release_outline(&first);
	release_outline(&second);
	if (same || has_report(a) == has_report(b))
		return same;
	const char *message = text_of(has_report(a) ? a.message : b.message);

	return *message &&
	       fg_failure_has_signature(has_report(a) ? b : a, fg_signature(message, "").text);
}

static bool has_signature(const char *message, const char *detail, const char *signature)
{
	fg_reported_failures failures = { 0 };
	bool found = false;

	fg_sign_reported_failures(&failures, message, detail);
	for (size_t i = 0; i < failures.count; i++)
		found |= fg_signature_kind(&failures.items[i], signature) != FG_SIGNATURE_KINDS;
	free(failures.items);
	return found;
}

bool fg_failure_has_signature(struct fg_failure failure, const char *signature)
{
	if (has_report(failure))
		return has_signature(text_of(failure.message), text_of(failure.detail), signature);
	char *copy = fg_strdup(text_of(failure.output)), *rest = copy;
	bool found = false;

	for (char *line; !found && (line = strsep(&rest, "\n"));)
		found = has_signature(fg_trim(line), "", signature);
	free(copy);
	return found;
}

char *fg_failure_headline(struct fg_failure failure)
{
	const char *message = text_of(failure.message), *best = message;

	if (*message && !fg_failure_has(FG_FIND_FRAMING, message))
		return fg_strdup(message);
	const char *text = text_of(has_report(failure) ? failure.detail : failure.output);
	const char *traceback = strstr(text, "Traceback (most");
	char *copy = fg_strdup(traceback ? fg_signature_skip_traceback(traceback) : text);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		line = fg_trim(line);
		if (fg_failure_has(FG_FIND_FRAMING, line))
			continue;
		best = line;
		if (fg_failure_has(FG_FIND_COMPLAINT, line))
			break;
	}
	char *headline = fg_strdup(best);

	free(copy);
	return headline;
}
