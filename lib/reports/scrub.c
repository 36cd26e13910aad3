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

/* Sizes up what starts with a byte that is not plain. Returns whether it may stay. */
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
	found = fg_utf8_char(in->next, (size_t)(in->end - in->next));
	*size = FG_MAX(found, 1);
	return found && !(byte[0] == 0xef && byte[1] == 0xbf && byte[2] >= 0xbe);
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

/* The same for whatever needs a look. In some other encodings, "]" can be half a character. */
static const char *look_at(const struct fg_stream *in, struct fg_scrubber *scrubber, size_t *size)
{
	bool utf8 = scrubber->mode == FG_SCRUB_UTF8;

	if (!measure(in, scrubber->mode, size))
		return utf8 ? FG_REPLACEMENT : "?";
	return utf8 && *size == 1 ? follow_markup(scrubber, in->next, size) : NULL;
}

size_t fg_scrub(struct fg_stream *in, struct fg_scrubber *scrubber, char *out, size_t room)
{
	size_t used = 0, held;

	while (room - used >= FG_SCRUB_ROOM && (held = fg_stream_look(in, LOOKAHEAD))) {
		size_t most = FG_MIN(held - !in->ended, room - used);
		size_t size = scrubber->mode == FG_SCRUB_NOTHING
				      ? most
				      : plain_length(in->next, most, signs[scrubber->place]);
		const char *instead = size ? NULL : look_at(in, scrubber, &size);
		size_t length = instead ? strlen(instead) : size;

		memcpy(out + used, instead ? instead : in->next, length);
		used += length;
		in->next += size;
	}
	return used;
}
