#include "lint/parse/span.h"

#include <ctype.h>
#include <string.h>

struct fg_span fg_span_of(const char *text)
{
	return (struct fg_span){ text, strlen(text) };
}

struct fg_span fg_span_of_buf(const struct fg_buf *buf)
{
	return (struct fg_span){ fg_buf_text(buf), buf->length };
}

size_t fg_span_end(struct fg_span whole, struct fg_span part)
{
	return (size_t)(part.text - whole.text) + part.length;
}

bool fg_span_in_list(struct fg_span word, const char *list)
{
	while (*list) {
		size_t length = 0;

		while (list[length] > ' ')
			length++;
		if (length && length == word.length && memcmp(list, word.text, length) == 0)
			return true;
		list += length + (list[length] != '\0');
	}
	return false;
}

bool fg_span_next_name(struct fg_span code, struct fg_span *name)
{
	for (size_t at = name->text ? fg_span_end(code, *name) : 0; at < code.length; at++) {
		size_t start = at;

		while (at < code.length && fg_span_is_name_byte(code.text[at]))
			at++;
		if (at > start && !isdigit((unsigned char)code.text[start]) &&
		    (!start || code.text[start - 1] != '.')) {
			*name = (struct fg_span){ code.text + start, at - start };
			return true;
		}
	}
	return false;
}
