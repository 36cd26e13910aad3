#include "signature/version1.h"

#include "base/alloc.h"
#include "base/sha256.h"
#include "base/text.h"
#include "secrets/redact.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { FIRST_LINE_LIMIT = 2000, MASKED_LIMIT = 160, LONG_QUOTE = 48 };

#define MASK '#'
#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define PATH_END " \"'`()[]{}<>,;"

/* pytest spells the escape byte "#x1B", because XML cannot hold it. */
static size_t colour_length(const char *text)
{
	if (!fg_starts_with(text, "#x1B["))
		return fg_ansi_length(text);
	size_t length = 5 + strspn(text + 5, "0123456789;");

	return length + (text[length] == 'm');
}

/* A Python traceback names its exception after the indented frames. */
const char *fg_signature_skip_traceback(const char *message)
{
	if (!fg_starts_with(message, "Traceback (most recent call last):"))
		return message;
	for (const char *at = message; (at = strchr(at, '\n')); at++)
		if (isalpha((unsigned char)at[1]))
			return at + 1;
	return message;
}

void fg_signature_add_first_line(struct fg_buf *first_line, const char *at)
{
	while (*at && first_line->length < FIRST_LINE_LIMIT) {
		size_t plain = FG_MIN(strcspn(at, " \t\n\v\f\r#\x1b"),
				      FIRST_LINE_LIMIT - first_line->length);
		size_t colour = plain ? 0 : colour_length(at);

		if (plain || colour) {
			fg_buf_add(first_line, at, plain);
			at += plain + colour;
			continue;
		}
		char byte = *at++;

		if (!isspace((unsigned char)byte)) {
			fg_buf_addc(first_line, byte);
			continue;
		}
		if (first_line->length && first_line->data[first_line->length - 1] == ' ')
			fg_buf_cut(first_line, first_line->length - 1);
		if (!first_line->length)
			continue;
		if (byte == '\n' && first_line->data[first_line->length - 1] != ':')
			return;
		fg_buf_addc(first_line, ' ');
	}
	if (first_line->length && first_line->data[first_line->length - 1] == ' ')
		fg_buf_cut(first_line, first_line->length - 1);
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]))
		length++;
	return length;
}

static bool is_one_of(const char *word, size_t length, const char *const *list)
{
	for (; *list; list++)
		if (strlen(*list) == length && !strncasecmp(word, *list, length))
			return true;
	return false;
}

/*
 * A class's package moves between versions, and in Java it crowds out the cause. One lower-case
 * word before a dot is more likely a variable, unless it leads the message.
 */
static size_t package_length(const char *text, const char *at)
{
	const char *name = at;
	size_t parts = 0;

	if (at > text && strchr("._-/\\", at[-1]))
		return 0;
	for (; islower((unsigned char)*name) || *name == '_'; parts++) {
		name += strspn(name, LOWER DIGITS "_");
		if (*name++ != '.')
			return 0;
	}
	if (!isupper((unsigned char)*name))
		return 0;
	char after = name[word_length(name)];

	return parts > 1 || (at == text && (after == ':' || !after)) ? (size_t)(name - at) : 0;
}

/* One mask stands for a whole date, address, UUID or list of numbers, with their signs. */
static void add_mask(struct fg_buf *out)
{
	size_t end = out->length;

	if (end && out->data[end - 1] == '-' && (end == 1 || strchr(" ([{<=:", out->data[end - 2])))
		fg_buf_cut(out, --end);
	while (end && out->length - end < 2 && strchr(".,:-+ ", out->data[end - 1]))
		end--;
	if (end && out->data[end - 1] == MASK)
		fg_buf_cut(out, end - 1);
	fg_buf_addc(out, MASK);
}

/* Status 503 and status 404 are different faults, and so are exit codes 1 and 137. */
static bool is_status(const struct fg_buf *before, const char *word, size_t length)
{
	static const char *const labels[] = {
		"http", "status", "code", "statuscode", "signal", NULL
	};
	const char *text = fg_buf_text(before);
	size_t end = before->length;

	if (length > 3 || strspn(word, DIGITS) != length)
		return false;
	while (end && strchr(" :=", text[end - 1]))
		end--;
	size_t start = end;

	while (start && isalpha((unsigned char)text[start - 1]))
		start--;
	return is_one_of(text + start, end - start, labels);
}

static bool is_calendar_word(const char *word, size_t length)
{
	static const char *const names[] = { "mon", "tue", "wed", "thu", "fri", "sat", "sun", "jan",
					     "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep",
					     "oct", "nov", "dec", "am",	 "pm",	NULL };

	return isupper((unsigned char)*word) && is_one_of(word, length, names);
}

static bool is_generated(const char *word, size_t length)
{
	size_t digits = 0, hex = 0, switches = 0;

	for (size_t i = 0; i < length; i++) {
		bool digit = isdigit((unsigned char)word[i]);

		digits += digit;
		hex += isxdigit((unsigned char)word[i]) != 0;
		switches += i && digit != (isdigit((unsigned char)word[i - 1]) != 0);
	}
	return isdigit((unsigned char)*word) || (hex == length && (digits || length >= 7)) ||
	       (length >= 6 && switches >= 3);
}

static void add_word(struct fg_buf *out, const char *word, size_t length)
{
	bool uuid_part = length == 4 && strspn(word, "abcdefABCDEF") == 4 &&
			 fg_ends_with(fg_buf_text(out), "#-");

	if (is_status(out, word, length)) {
		fg_buf_add(out, word, length);
		return;
	}
	if (uuid_part || is_generated(word, length) || is_calendar_word(word, length)) {
		add_mask(out);
		return;
	}
	for (size_t i = 0; i < length; i++)
		if (isdigit((unsigned char)word[i]))
			add_mask(out);
		else
			fg_buf_addc(out, word[i]);
}

/* Python's tempfile makes names of "tmp" and eight random characters. */
static size_t temporary_name_length(const char *name)
{
	size_t length = fg_starts_with(name, "tmp") ? strspn(name, LOWER DIGITS "_") : 0;

	return length == sizeof("tmpXXXXXXXX") - 1 ? length : 0;
}

/* macOS keeps temporary files under /var/folders. */
static bool is_temporary(const char *name)
{
	static const char *const folders[] = { "tmp", "temp", "_temp", NULL };

	return is_one_of(name, strcspn(name, "/\\" PATH_END), folders) ||
	       fg_starts_with(name, "var/folders/") || temporary_name_length(name);
}

/* What to pass over of an absolute path: its folders, or all of it if it is a temporary one. */
static size_t path_length(const char *text, const char *at)
{
	bool drive =
		isalpha((unsigned char)at[0]) && at[1] == ':' && (at[2] == '\\' || at[2] == '/');
	size_t folders = 0;

	if ((!drive && *at != '/' && !fg_starts_with(at, "file:/")) ||
	    (at > text && !strchr(PATH_END "=", at[-1])))
		return 0;
	size_t length = strcspn(at, PATH_END);

	for (size_t i = 0; i < length; i++) {
		if (at[i] != '/' && at[i] != '\\')
			continue;
		if (is_temporary(at + i + 1))
			return length;
		folders = i + 1;
	}
	return folders > 1 ? folders : 0;
}

/* In `expected "this" in "that"`, a long second quotation is a page or a payload. */
static size_t long_quote_length(const char *text, const char *at)
{
	size_t earlier = 0;

	if (*at != '"')
		return 0;
	for (; text < at; text++)
		earlier += *text == '"';
	size_t length = 1;

	while (at[length] && at[length] != '"')
		length += at[length] == '\\' && at[length + 1] ? 2 : 1;
	return earlier == 2 && length > LONG_QUOTE ? length + (at[length] == '"') : 0;
}

void fg_signature_mask_line(struct fg_buf *masked, const char *text)
{
	for (const char *at = text; *at;) {
		at += package_length(text, at);
		size_t path = FG_MAX(path_length(text, at), temporary_name_length(at));
		size_t quote = long_quote_length(text, at), word = word_length(at);

		if (path || quote) {
			fg_buf_adds(masked, path ? "/" : "\"\"");
			at += path + quote;
		} else if (word) {
			add_word(masked, at, word);
			at += word;
		} else {
			fg_buf_addc(masked, *at++);
		}
	}
}

static bool starts_item(const char *text, const char *at)
{
	return at > text &&
	       (strchr("[({", at[-1]) || (at - 1 > text && fg_starts_with(at - 2, ", ")));
}

/* The length of ", ITEM" at `at` if that repeats the item before it in a list, else 0. */
static size_t repeat_length(const char *text, const char *at)
{
	if (!fg_starts_with(at, ", "))
		return 0;
	for (size_t length = 1; length < FG_MIN((size_t)(at - text), (size_t)MASKED_LIMIT);
	     length++) {
		const char *item = at - length;

		if (starts_item(text, item) && !strncmp(item, at + 2, length) &&
		    strchr(",])}", at[2 + length]))
			return 2 + length;
	}
	return 0;
}

static void add_masked(struct fg_buf *out, const char *message)
{
	struct fg_buf first_line = { 0 }, masked = { 0 };
	size_t start = out->length;

	fg_signature_add_first_line(&first_line, fg_signature_skip_traceback(message));
	fg_signature_mask_line(&masked, fg_buf_text(&first_line));
	const char *text = fg_buf_text(&masked);

	for (const char *at = text; *at && out->length - start < MASKED_LIMIT;) {
		size_t repeat = repeat_length(text, at);

		if (!repeat)
			fg_buf_addc(out, *at++);
		at += repeat;
	}
	fg_buf_release(&masked);
	fg_buf_release(&first_line);
}

void fg_buf_add_masked(struct fg_buf *out, const char *message)
{
	struct fg_buf redacted = { 0 };

	fg_buf_add_redacted_by_shape(&redacted, message);
	add_masked(out, fg_buf_text(&redacted));
	fg_buf_release(&redacted);
}

struct fg_signature fg_signature_hash(int version, const struct fg_buf *text)
{
	struct fg_signature signature = { { (char)('0' + version), ':' } };

	memcpy(signature.text + 2, fg_sha256(fg_buf_text(text), text->length, 16).hex, 16);
	return signature;
}

static struct fg_signature sign(void (*mask)(struct fg_buf *, const char *), const char *message)
{
	struct fg_buf masked = { 0 };

	mask(&masked, message);
	struct fg_signature signature = fg_signature_hash(1, &masked);

	fg_buf_release(&masked);
	return signature;
}

struct fg_signature fg_signature_v1(const char *message)
{
	return sign(fg_buf_add_masked, message);
}

struct fg_signature fg_signature_v1_as_is(const char *message)
{
	return sign(add_masked, message);
}
