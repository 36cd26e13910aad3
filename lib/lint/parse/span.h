/*
 * A span is a view of part of a string: a pointer and a length, with no terminating NUL. The linter
 * passes source text around in spans, which own nothing.
 */
#ifndef FG_LINT_PARSE_SPAN_H
#define FG_LINT_PARSE_SPAN_H

#include "base/buf.h"

#include <stdbool.h>

struct fg_span {
	const char *text; /* NULL for no text at all, as opposed to an empty one */
	size_t length;
};

struct fg_span fg_span_of(const char *text);
struct fg_span fg_span_of_buf(const struct fg_buf *buf);

/* The offset in `whole` at which `part`, which lies inside it, ends. */
size_t fg_span_end(struct fg_span whole, struct fg_span part);

/* Whether `word` is one of the space-separated words of `list`. */
bool fg_span_in_list(struct fg_span word, const char *list);

/*
 * Iterates over the identifiers in `code`, skipping numbers and members (those after a dot). Zero
 * `name` to start. Returns false after the last.
 */
bool fg_span_next_name(struct fg_span code, struct fg_span *name);

/* Whether the byte can be part of an identifier in any of the languages. */
static inline bool fg_span_is_name_byte(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
	       c == '$' || (c & 0x80);
}

#endif
