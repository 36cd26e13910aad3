#include "io/fields.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { FIELD_LIMIT = 100000 };

static inline void add_field(struct fg_fields *fields, const struct fg_lines *lines, char *text,
			     size_t length)
{
	if (fields->count == FIELD_LIMIT)
		fg_lines_die(lines, "over %d fields in one row; is this a table?", FIELD_LIMIT);
	FG_PUSH(*fields, (struct fg_field){ text, length });
}

static size_t offset_of(const struct fg_fields *fields, size_t field)
{
	return (size_t)(fields->items[field].text - fields->copy.data);
}

/* Whether the line has the previous one's fields from `first` up to `end`, with their tabs. */
static inline bool repeats(const struct fg_fields *fields, const struct fg_lines *lines,
			   size_t first, size_t end)
{
	size_t from = offset_of(fields, first), to = offset_of(fields, end);

	return to <= lines->length &&
	       !memcmp(lines->text + from, fields->previous.data + from, to - from);
}

static size_t count_reusable(const struct fg_fields *fields, const struct fg_lines *lines,
			     size_t most)
{
	/* A longer line would move the copy, and the fields that point into it. */
	if (!fields->previous.length || lines->length >= fields->copy.room)
		return 0;
	most = FG_MIN(most, fields->count - 1);
	size_t count = FG_MIN(fields->reused, most); /* as a rule, as many as last time */

	if (!repeats(fields, lines, 0, count))
		count = 0;
	while (count < most && repeats(fields, lines, count, count + 1))
		count++;
	return count;
}

void fg_fields_split_tsv(struct fg_fields *fields, const struct fg_lines *lines, size_t max_reused)
{
	fields->count = fields->reused = count_reusable(fields, lines, max_reused);
	size_t start = fields->reused ? offset_of(fields, fields->reused) : 0;
	size_t length = lines->length - start;

	fields->copy.length = fields->previous.length = start;
	fg_buf_add(&fields->copy, lines->text + start, length);
	fg_buf_add(&fields->previous, lines->text + start, length);
	char *at = fields->copy.data + start, *end = at + length;

	fields->has_escapes = memchr(at, '\\', length);
	for (char *tab; (tab = *at == '\t' ? at : memchr(at, '\t', (size_t)(end - at)));
	     at = tab + 1)
		add_field(fields, lines, at, (size_t)(tab - at));
	add_field(fields, lines, at, (size_t)(end - at));
}

/* Copies a quoted field's contents and returns what follows it, which may be lines later. */
static const char *copy_quoted(struct fg_buf *copy, struct fg_lines *lines, const char *at,
			       bool may_span)
{
	long opened = lines->number;

	for (;;) {
		size_t ordinary = strcspn(at, "\"");

		fg_buf_add(copy, at, ordinary);
		at += ordinary;
		if (at[0] && at[1] != '"')
			return at + 1;
		if (at[0]) {
			fg_buf_addc(copy, '"');
			at += 2;
			continue;
		}
		if (!may_span)
			return at;
		if (copy->length > FG_LINE_LIMIT || !fg_lines_next(lines))
			fg_die("%s:%ld: a quoted value never ends; is the file cut off?",
			       lines->name, opened);
		fg_buf_addc(copy, '\n');
		at = lines->text;
	}
}

void fg_fields_split_csv(struct fg_fields *fields, struct fg_lines *lines, char separator,
			 bool may_span)
{
	const char stop[] = { separator, '\0' }, *at = lines->text;

	fg_fields_forget(fields);
	fields->count = fields->reused = 0;
	fields->has_escapes = true;
	fg_buf_cut(&fields->copy, 0);
	do {
		size_t start = fields->copy.length;

		at += strspn(at, " ");
		if (*at == '"')
			at = copy_quoted(&fields->copy, lines, at + 1, may_span);
		size_t rest = strcspn(at, stop);

		fg_buf_add(&fields->copy, at, rest);
		at += rest;
		add_field(fields, lines, NULL, fields->copy.length - start);
		fg_buf_addc(&fields->copy, '\0');
	} while (*at++);
	/* The copy has stopped moving, so now the fields can point into it. */
	char *text = fields->copy.data;

	for (size_t i = 0; i < fields->count; i++) {
		fields->items[i].text = text;
		text += fields->items[i].length + 1;
	}
}

void fg_fields_forget(struct fg_fields *fields)
{
	fields->previous.length = 0;
}

void fg_fields_release(struct fg_fields *fields)
{
	fg_buf_release(&fields->copy);
	fg_buf_release(&fields->previous);
	free(fields->items);
}
