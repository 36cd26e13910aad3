#include "reports/scrub.h"

#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LOOKAHEAD = 32 }; /* more than a character or a reference to one */

/* What may matter in each place: `first` before `second` or `other`, and `lone` anywhere. */
static const struct sign {
	signed char first, second, other, lone;
} signs[] = {
	[FG_IN_MARKUP] = { '<', '!', '?', '&' },
	[FG_IN_CDATA] = { ']', ']', ']', '<' },
	[FG_IN_COMMENT] = { '-', '-', '-', '&' },
	[FG_IN_INSTRUCTION] = { '?', '>', '>', '&' },
};

/* For one signed byte and the next, or for vectors of them. Bytes past ASCII are low. */
#define NEEDS_A_LOOK(byte, next, sign)                                                             \
	((((byte) < ' ') & ((byte) != '\n') & ((byte) != '\t') & ((byte) != '\r')) |               \
	 ((byte) == '&') | ((byte) == (sign).lone) |                                               \
	 (((byte) == (sign).first) & (((next) == (sign).second) | ((next) == (sign).other))))

/* Looks one byte past `length`. */
static size_t plain_length(const char *text, size_t length, struct sign sign)
{
	typedef signed char bytes __attribute__((vector_size(16)));
	size_t at = 0;

	/* The compiler's vectors make this nearly free. */
	for (; at + sizeof(bytes) <= length; at += sizeof(bytes)) {
		bytes block, next;
		uint64_t halves[2];

		memcpy(&block, text + at, sizeof(block));
		memcpy(&next, text + at + 1, sizeof(next));
		block = NEEDS_A_LOOK(block, next, sign);
		memcpy(halves, &block, sizeof(halves));
		if (halves[0] | halves[1])
			break;
	}
	while (at < length && !NEEDS_A_LOOK((signed char)text[at], text[at + 1], sign))
		at++;
	return at;
}

/* The Char production of XML 1.0. */
static bool is_allowed(unsigned long code)
{
	return code == '\t' || code == '\n' || code == '\r' || (code >= ' ' && code < 0xd800) ||
	       (code >= 0xe000 && code <= 0xfffd) || (code >= 0x10000 && code <= 0x10ffff);
}

static size_t forbidden_reference_length(const char *text)
{
	if (text[1] != '#')
		return 0;
	bool hex = text[2] == 'x';
	const char *digits = text + 2 + hex;
	size_t count = 0;

	while (count < LOOKAHEAD - 5 && (hex ? isxdigit : isdigit)((unsigned char)digits[count]))
		count++;
	if (!count || digits[count] != ';' || is_allowed(strtoul(digits, NULL, hex ? 16 : 10)))
		return 0;
	return (size_t)(digits - text) + count + 1;
}

/* Of the well-formed characters past ASCII at `text`, U+FFFE and U+FFFF apart. */
static size_t wide_length(const char *text, size_t length)
{
	const unsigned char *byte = (const unsigned char *)text;
	size_t at = 0, size;

	while (at < length && byte[at] >= 0x80 && (size = fg_utf8_char(text + at, length - at)) &&
	       !(byte[at] == 0xef && byte[at + 1] == 0xbf && byte[at + 2] >= 0xbe))
		at += size;
	return at;
}

/* Of what needs no change. Looks one byte past `length`. */
static size_t sound_length(const char *text, size_t length, const struct fg_scrubber *scrubber)
{
	size_t at = 0, wide;

	do {
		at += plain_length(text + at, length - at, signs[scrubber->place]);
		wide = scrubber->mode == FG_SCRUB_UTF8 ? wide_length(text + at, length - at) : 0;
		at += wide;
	} while (wide);
	return at;
}

/* Sizes up what follows the sound bytes. Returns whether it may stay. */
static bool measure(const struct fg_stream *in, enum fg_scrub mode, size_t *size)
{
	const unsigned char *byte = (const unsigned char *)in->next;
	size_t found;

	*size = 1;
	if (*byte == '&') {
		found = forbidden_reference_length(in->next);
		*size = FG_MAX(found, 1);
		return !found;
	}
	if (*byte < 0x80 || mode == FG_SCRUB_CONTROLS)
		return *byte >= ' ';
	*size = FG_MAX(fg_utf8_char(in->next, (size_t)(in->end - in->next)), 1);
	return false;
}

/* Returns what to write for the `size` bytes at `text`, or NULL if they stay. */
static const char *follow_markup(struct fg_scrubber *scrubber, const char *text, size_t *size)
{
	static const struct {
		int from, to;
		const char *mark, *written;
	} moves[] = {
		/* The empty section is an error wherever the full one would be. */
		{ FG_IN_MARKUP, FG_IN_CDATA, "<![CDATA[", "<![CDATA[]]>" },
		{ FG_IN_CDATA, FG_IN_MARKUP, "]]>", "" },
		{ FG_IN_CDATA, FG_IN_CDATA, "]", "&#93;" },
		{ FG_IN_CDATA, FG_IN_CDATA, "<", "&#60;" },
		{ FG_IN_CDATA, FG_IN_CDATA, "&", "&#38;" },
		{ FG_IN_MARKUP, FG_IN_COMMENT, "<!--", NULL },
		{ FG_IN_COMMENT, FG_IN_MARKUP, "-->", NULL },
		{ FG_IN_MARKUP, FG_IN_INSTRUCTION, "<?", NULL },
		{ FG_IN_INSTRUCTION, FG_IN_MARKUP, "?>", NULL },
	};

	for (size_t i = 0; i < FG_LENGTH(moves); i++)
		if (*text == *moves[i].mark && moves[i].from == (int)scrubber->place &&
		    fg_starts_with(text, moves[i].mark)) {
			scrubber->place = moves[i].to;
			*size = strlen(moves[i].mark);
			return moves[i].written;
		}
	return NULL;
}

/* The same for whatever needs a look. */
static const char *look_at(const struct fg_stream *in, struct fg_scrubber *scrubber, size_t *size)
{
	if (!measure(in, scrubber->mode, size))
		return scrubber->mode == FG_SCRUB_UTF8 ? FG_REPLACEMENT : "?";
	return *size == 1 && !scrubber->keeps_cdata ? follow_markup(scrubber, in->next, size)
						    : NULL;
}

size_t fg_scrub(struct fg_stream *in, struct fg_scrubber *scrubber, char *out, size_t room)
{
	size_t used = 0, held;

	while (room - used >= FG_SCRUB_ROOM && (held = fg_stream_peek(in, LOOKAHEAD))) {
		size_t most = FG_MIN(held - !in->ended, room - used);
		size_t size = sound_length(in->next, most, scrubber);
		const char *instead = size ? NULL : look_at(in, scrubber, &size);
		size_t length = instead ? strlen(instead) : size;

		/* NOLINTNEXTLINE(bugprone-not-null-terminated-result): the output is no string */
		memcpy(out + used, instead ? instead : in->next, length);
		used += length;
		in->next += size;
	}
	return used;
}
