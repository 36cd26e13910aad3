#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void fg_strings_add(fg_strings *list, const char *text)
{
	FG_PUSH(*list, fg_strdup(text));
}

bool fg_strings_have(const fg_strings *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (fg_equal(list->items[i], text))
			return true;
	return false;
}

static int by_text(const void *a, const void *b)
{
	return fg_natural_compare(*(char *const *)a, *(char *const *)b);
}

bool fg_strings_have_any_case(const fg_strings *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcasecmp(list->items[i], text))
			return true;
	return false;
}

void fg_strings_sort(fg_strings *list)
{
	FG_SORT(*list, by_text);
}

void fg_strings_release(fg_strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (fg_strings){ 0 };
}

bool fg_equal(const char *a, const char *b)
{
	return *a == *b && strcmp(a, b) == 0;
}

bool fg_starts_with(const char *text, const char *prefix)
{
	while (*prefix && *text == *prefix)
		text++, prefix++;
	return !*prefix;
}

bool fg_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && fg_equal(text + length - tail, suffix);
}

bool fg_any(bool (*test)(const char *, const char *), const char *text, const char *const *words)
{
	while (*words && !test(text, *words))
		words++;
	return *words;
}

bool fg_has_extension(const char *name, size_t length, const char *extension)
{
	size_t size = strlen(extension);

	return length > size && !strncasecmp(name + length - size, extension, size);
}

void fg_cut_suffix(char *text, const char *suffix)
{
	if (fg_ends_with(text, suffix))
		text[strlen(text) - strlen(suffix)] = '\0';
}

char *fg_trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *fg_trim_pasted(char *text)
{
	size_t length = strlen(text);

	for (;;)
		if (length && isspace((unsigned char)text[length - 1]))
			length--;
		else if (length > 1 && fg_starts_with(text + length - 2, FG_NO_BREAK_SPACE))
			length -= 2;
		else
			break;
	text[length] = '\0';
	while (isspace((unsigned char)*text) || fg_starts_with(text, FG_NO_BREAK_SPACE))
		text += *text & 0x80 ? 2 : 1;
	return text;
}

char *fg_lowercase(char *text)
{
	for (char *at = text; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return text;
}

int fg_natural_compare(const char *a, const char *b)
{
	const char *x = a, *y = b;

	while (*x || *y) {
		if (!isdigit((unsigned char)*x) || !isdigit((unsigned char)*y)) {
			if (*x != *y)
				return FG_COMPARE((unsigned char)*x, (unsigned char)*y);
			x++, y++;
			continue;
		}
		x += strspn(x, "0");
		y += strspn(y, "0");
		size_t x_digits = strspn(x, "0123456789"), y_digits = strspn(y, "0123456789");
		int order = x_digits == y_digits ? memcmp(x, y, x_digits)
						 : FG_COMPARE(x_digits, y_digits);

		if (order)
			return order;
		x += x_digits;
		y += y_digits;
	}
	return strcmp(a, b); /* 01 and 1 still need an order */
}

bool fg_is_misspelling(const char *typed, const char *word)
{
	while (*word && !strncasecmp(typed, word, 1))
		typed++, word++;
	if (!*typed || !*word)
		return strlen(typed) + strlen(word) == 1;
	bool swapped = !strncasecmp(typed, word + 1, 1) && !strncasecmp(typed + 1, word, 1);

	return !strcasecmp(typed + 1, word) || !strcasecmp(typed, word + 1) ||
	       !strcasecmp(typed + 1, word + 1) || (swapped && !strcasecmp(typed + 2, word + 2));
}

const char *fg_plural(long count)
{
	return count == 1 ? "" : "s";
}

size_t fg_utf8_char(const char *text, size_t length)
{
	const unsigned char *byte = (const unsigned char *)text;

	if (!length || byte[0] < 0x80)
		return length ? 1 : 0;
	if (byte[0] < 0xc2 || byte[0] > 0xf4)
		return 0;
	size_t size = byte[0] < 0xe0 ? 2 : byte[0] < 0xf0 ? 3 : 4;
	/* The second byte's range rules out overlong forms and surrogates (RFC 3629, section 4). */
	unsigned low = byte[0] == 0xe0 ? 0xa0 : byte[0] == 0xf0 ? 0x90 : 0x80;
	unsigned high = byte[0] == 0xed ? 0x9f : byte[0] == 0xf4 ? 0x8f : 0xbf;

	if (size > length || byte[1] < low || byte[1] > high)
		return 0;
	for (size_t i = 2; i < size; i++)
		if ((byte[i] & 0xc0) != 0x80)
			return 0;
	return size;
}

static size_t valid_prefix(const char *text, size_t length)
{
	size_t at = 0, size;

	while (at < length && text[at] && (size = fg_utf8_char(text + at, length - at)))
		at += size;
	return at;
}

bool fg_utf8_valid(const char *text, size_t length)
{
	return valid_prefix(text, length) == length;
}

size_t fg_utf8_clip(const char *text, size_t length, size_t limit)
{
	if (length <= limit)
		return length;
	while (limit && ((unsigned char)text[limit] & 0xc0) == 0x80)
		limit--;
	return limit;
}

void fg_buf_add_utf8(struct fg_buf *buf, const char *text, size_t length)
{
	for (;;) {
		size_t good = valid_prefix(text, length);

		fg_buf_add(buf, text, good);
		if (good == length)
			return;
		fg_buf_adds(buf, FG_REPLACEMENT);
		text += good + 1;
		length -= good + 1;
	}
}

size_t fg_ansi_length(const char *text)
{
	size_t size = 2;

	if (text[0] != '\033' || text[1] != '[')
		return 0;
	while (text[size] >= 0x20 && text[size] <= 0x3f)
		size++;
	return text[size] >= 0x40 && text[size] <= 0x7e ? size + 1 : 0;
}

/* C0 and C1 controls, line and paragraph separators, and the marks that reorder text. */
static bool is_control(const unsigned char *c)
{
	if (c[0] == 0xc2)
		return c[1] < 0xa0;
	if (c[0] == 0xe2)
		return (c[1] == 0x80 && c[2] >= 0xa8 && c[2] <= 0xae) ||
		       (c[1] == 0x81 && c[2] >= 0xa6 && c[2] <= 0xa9);
	return c[0] < 0x20 || c[0] == 0x7f;
}

void fg_buf_add_printable(struct fg_buf *buf, const char *text)
{
	const char *end = text + strlen(text);

	fg_buf_reserve(buf, (size_t)(end - text));
	while (text < end) {
		size_t plain = 0;

		while (text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '[')
			plain++;
		fg_buf_add(buf, text, plain);
		text += plain;
		if (text == end)
			break;
		size_t colour = fg_ansi_length(text);
		size_t size = fg_utf8_char(text, (size_t)(end - text));

		if (colour) {
			text += colour;
			continue;
		}
		/* Judged on the output, so that a dropped colour cannot join the pieces. */
		const char *tail = buf->data + buf->length - FG_MIN(buf->length, 5);

		if (*text == '[' && (fg_ends_with(tail, "##") || fg_ends_with(tail, "##vso")))
			fg_buf_addc(buf, ' ');
		if (!size)
			fg_buf_adds(buf, FG_REPLACEMENT);
		else if (is_control((const unsigned char *)text))
			fg_buf_addc(buf, ' ');
		else
			fg_buf_add(buf, text, size);
		text += size ? size : 1;
	}
}

void fg_buf_add_shell_word(struct fg_buf *buf, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:-";

	if (*word && !word[strspn(word, plain)]) {
		fg_buf_adds(buf, word);
		return;
	}
	fg_buf_addc(buf, '\'');
	for (; *word; word++)
		if (*word == '\'')
			fg_buf_adds(buf, "'\\''");
		else
			fg_buf_addc(buf, *word);
	fg_buf_addc(buf, '\'');
}
