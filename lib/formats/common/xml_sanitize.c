#include "formats/common/xml_sanitize.h"

#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LOOKAHEAD = 32 }; /* more than a character or a reference to one */

/* The special bytes in each place: `first` before `second` or `other`, and `lone` anywhere. */
static const struct triggers {
	signed char first, second, other, lone;
} triggers_in[] = {
	[FG_IN_MARKUP] = { '<', '!', '?', '&' },
	[FG_IN_CDATA] = { ']', ']', ']', '<' },
	[FG_IN_COMMENT] = { '-', '-', '-', '&' },
	[FG_IN_INSTRUCTION] = { '?', '>', '>', '&' },
};

/* For one signed byte and the next, or for vectors of them. Bytes past ASCII are low. */
#define IS_SPECIAL(byte, next, triggers)                                                           \
	((((byte) < ' ') & ((byte) != '\n') & ((byte) != '\t') & ((byte) != '\r')) |               \
	 ((byte) == '&') | ((byte) == (triggers).lone) |                                           \
	 (((byte) == (triggers).first) &                                                           \
	  (((next) == (triggers).second) | ((next) == (triggers).other))))

/* Looks one byte past `length`. */
static size_t plain_length(const char *text, size_t length, struct triggers triggers)
{
	typedef signed char bytes __attribute__((vector_size(16)));
	size_t at = 0;

	/* The compiler's vectors make this nearly free. */
	for (; at + sizeof(bytes) <= length; at += sizeof(bytes)) {
		bytes block, next;
		uint64_t halves[2];

		memcpy(&block, text + at, sizeof(block));
		memcpy(&next, text + at + 1, sizeof(next));
		block = IS_SPECIAL(block, next, triggers);
		memcpy(halves, &block, sizeof(halves));
		if (halves[0] | halves[1])
			break;
	}
	while (at < length && !IS_SPECIAL((signed char)text[at], text[at + 1], triggers))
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

/* The length of the well-formed characters past ASCII at `text`, U+FFFE and U+FFFF apart. */
static size_t wide_length(const char *text, size_t length)
{
	const unsigned char *byte = (const unsigned char *)text;
	size_t at = 0, size;

	while (at < length && byte[at] >= 0x80 && (size = fg_utf8_char(text + at, length - at)) &&
	       !(byte[at] == 0xef && byte[at + 1] == 0xbf && byte[at + 2] >= 0xbe))
		at += size;
	return at;
}

/* The length of what needs no change. Looks one byte past `length`. */
static size_t unchanged_length(const char *text, size_t length,
			       const struct fg_xml_sanitizer *sanitizer)
{
	size_t at = 0, wide;

	do {
		at += plain_length(text + at, length - at, triggers_in[sanitizer->place]);
		wide = sanitizer->mode == FG_XML_UTF8 ? wide_length(text + at, length - at) : 0;
		at += wide;
	} while (wide);
	return at;
}

/* Finds the size of the special character or reference that is next, and whether it may stay. */
static bool measure(const struct fg_stream *in, enum fg_xml_encoding mode, size_t *size)
{
	const unsigned char *byte = (const unsigned char *)in->next;
	size_t found;

	*size = 1;
	if (*byte == '&') {
		found = forbidden_reference_length(in->next);
		*size = FG_MAX(found, 1);
		return !found;
	}
	if (*byte < 0x80 || mode == FG_XML_OTHER_ENCODING)
		return *byte >= ' ';
	*size = FG_MAX(fg_utf8_char(in->next, (size_t)(in->end - in->next)), 1);
	return false;
}

/* Returns what to write for the `size` bytes at `text`, or NULL if they stay. */
static const char *follow_markup(struct fg_xml_sanitizer *sanitizer, const char *text, size_t *size)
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
		if (*text == *moves[i].mark && moves[i].from == (int)sanitizer->place &&
		    fg_starts_with(text, moves[i].mark)) {
			sanitizer->place = moves[i].to;
			*size = strlen(moves[i].mark);
			return moves[i].written;
		}
	return NULL;
}

/* The same for any special byte. */
static const char *replacement_for(const struct fg_stream *in, struct fg_xml_sanitizer *sanitizer,
				   size_t *size)
{
	if (!measure(in, sanitizer->mode, size))
		return sanitizer->mode == FG_XML_UTF8 ? FG_REPLACEMENT : "?";
	return *size == 1 && !sanitizer->keeps_cdata ? follow_markup(sanitizer, in->next, size)
						     : NULL;
}

size_t fg_xml_sanitize(struct fg_stream *in, struct fg_xml_sanitizer *sanitizer, char *out,
		       size_t room)
{
	size_t used = 0, held;

	while (room - used >= FG_XML_SANITIZE_ROOM && (held = fg_stream_peek(in, LOOKAHEAD))) {
		size_t most = FG_MIN(held - !in->ended, room - used);
		size_t size = unchanged_length(in->next, most, sanitizer);
		const char *instead = size ? NULL : replacement_for(in, sanitizer, &size);
		size_t length = instead ? strlen(instead) : size;

		/* NOLINTNEXTLINE(bugprone-not-null-terminated-result): the output is no string */
		memcpy(out + used, instead ? instead : in->next, length);
		used += length;
		in->next += size;
	}
	return used;
}
