/*
 * Finds a table's header line, for io/table.c, and learns from it how the table is written: its
 * separator, its quoting and the order of its columns. Titles may come before the first header, and
 * a new header may come later, as in files joined by cat.
 */
#ifndef FG_IO_HEADER_H
#define FG_IO_HEADER_H

#include "base/alloc.h"
#include "io/fields.h"

struct fg_column {
	const char *name; /* in lower case */
	bool required;	  /* in the header, and filled in every row; at least one column is */
};

struct fg_header {
	const struct fg_column *columns; /* those that the reader wants */
	size_t column_count;
	const char *marker; /* a required name: only a line with this field can be a header */
	size_t marker_length;

	/* Of the latest header. */
	FG_ARRAY(int) layout; /* the column of each field, or -1 */
	char separator;	      /* 0 until there is a header */
	bool quoted;	      /* as in CSV */
	bool resaved;	      /* by a spreadsheet or an editor, since we never write a table so */
};

/* `columns` ends with a NULL name. Free `layout.items` afterwards. */
void fg_header_init(struct fg_header *header, const struct fg_column *columns);

/* Reads lines up to the first header. Returns false for a blank file, and dies if there is none. */
bool fg_header_find(struct fg_header *header, struct fg_lines *lines, struct fg_fields *fields);

/* A quick test of a line that has been split as a row. It is never false for a header. */
bool fg_header_may_be(const struct fg_header *header, const struct fg_lines *lines,
		      const struct fg_fields *fields);

/* Takes the line as the new header, if it is one. Either way `fields` must then be split again. */
bool fg_header_take(struct fg_header *header, struct fg_lines *lines, struct fg_fields *fields);

/* Whether a line has only separators and spaces, as a spreadsheet writes an empty row. */
bool fg_is_blank_row(const char *line);

#endif
