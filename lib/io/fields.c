#include "io/fields.h"

#include "base/alloc.h"
#include "base/scan.h"

#include <stdlib.h>
#include <string.h>

enum { FIELD_LIMIT = 100000 };

static inline void check_count(const struct fg_lines *lines, size_t count)
{
	if (count >= FIELD_LIMIT)
		fg_lines_die(lines, "over %d fields in one row; is this a table?", FIELD_LIMIT);
}

static inline void add_field(struct fg_fields *fields, const struct fg_lines *lines, char *text,
			     size_t length)
{
	check_count(lines, fields->count);
	FG_PUSH(*fields, (struct fg_field){ text, length });
}

static size_t offset_of(const struct fg_fields *fields, size_t field)
{
	return (size_t)(fields->items[field].text - fields->copy.data);
}

_Static_assert((int)FG_SCAN_STEP <= (int)FG_LINE_PADDING, "a step may pass the end of the line");

/* How many of the previous row's fields, with their tabs, this line starts with. */
static size_t count_reusable(const struct fg_fields *fields, const struct fg_lines *lines,
			     size_t most)
{
	/* A longer line would move the copy, and the fields that point into it. */
	if (!fields->previous.length || lines->length + FG_SCAN_STEP >= fields->copy.room)
		return 0;
	most = FG_MIN(most, fields->count - 1);
	size_t count = FG_MIN(fields->reused, most); /* as a rule, as many as last time */
	size_t shared = fg_shared_start(lines->text, fields->previous.data,
					FG_MIN(lines->length, fields->previous.length));

	while (count < most && offset_of(fields, count + 1) <= shared)
		count++;
	while (offset_of(fields, count) > shared)
		count--;
	return count;
}

/* Gives the buffer the line's length, and room for a step past its end. */
static inline char *resize_for_line(struct fg_buf *buf, size_t length)
{
	if (length + FG_SCAN_STEP >= buf->room)
		fg_buf_reserve(buf, length + FG_SCAN_STEP);
	buf->length = length;
	return buf->data;
}

static struct fg_field *room_for_step(struct fg_fields *fields, const struct fg_lines *lines,
				      size_t count)
{
	if (count + FG_SCAN_STEP >= fields->room) {
		check_count(lines, count);
		fields->room = 2 * (count + FG_SCAN_STEP);
		fields->items = fg_resize(fields->items, fields->room, sizeof(*fields->items));
	}
	return fields->items;
}

void fg_fields_split_tsv(struct fg_fields *fields, const struct fg_lines *lines, size_t max_reused)
{
	size_t count = fields->reused = count_reusable(fields, lines, max_reused);
	size_t start = count ? offset_of(fields, count) : 0, length = lines->length;
	const char *line = lines->text;
	char *copy = resize_for_line(&fields->copy, length);
	char *previous = resize_for_line(&fields->previous, length);
	fg_hits escapes = 0;

	for (size_t at = start; at <= length; at += FG_SCAN_STEP) {
		struct fg_field *items = room_for_step(fields, lines, count);
		fg_hits tabs = fg_scan(line + at, '\t');

		escapes |= fg_scan(line + at, '\\');
		memcpy(copy + at, line + at, FG_SCAN_STEP);
		memcpy(previous + at, line + at, FG_SCAN_STEP);
		for (size_t tab; tabs && (tab = at + fg_first_hit(tabs)) < length;
		     tabs &= tabs - 1) {
			items[count++] = (struct fg_field){ copy + start, tab - start };
			start = tab + 1;
		}
	}
	fields->count = count;
	add_field(fields, lines, copy + start, length - start);
	fields->has_escapes = escapes;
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
