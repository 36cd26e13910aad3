/*
 * Reads a table with a header, finding columns by name. It is TSV as we write it, or what a
 * spreadsheet or an editor makes of that: see "Tables as people save them" in
 * flakeguard-observations(5). Trouble ends the program.
 */
#ifndef FG_IO_TABLE_H
#define FG_IO_TABLE_H

#include "base/alloc.h"
#include "io/lines.h"

#include <stdint.h>

struct fg_column {
	const char *name; /* in lower case */
	bool required;	  /* in the header, and filled in every row; at least one column is */
};

struct fg_field {
	char *text;
	size_t length;
};

struct fg_table {
	struct fg_lines lines;
	struct fg_field *values; /* by column; "" where absent; read only, until the next row */
	uint64_t changed;	 /* a bit by column; where it is 0 the value is the last row's */
	long empty_lines;	 /* after the header; they are passed over */
	long part;		 /* how often the header has recurred, as in files joined by cat */

	const struct fg_column *columns;
	size_t column_count;
	const char *marker; /* a required name: only a line with this field can be a header */
	size_t marker_length;
	FG_ARRAY(int) layout; /* the column of each field in the header, or -1 */
	FG_ARRAY(struct fg_field) fields;
	struct fg_buf copy; /* holds the fields */
	struct fg_buf last; /* the row before as it was written, if its fields can be kept */
	size_t kept;	    /* how many were, last time */
	uint64_t required;  /* a bit by column */
	char separator;
	bool quoted;
	bool resaved; /* by a spreadsheet or an editor, to judge by its header */
	bool doubted_quotes;
};

/* Up to 64 `columns` end with a NULL name. A file with no lines is a table with no rows. */
void fg_table_open(struct fg_table *table, const char *path, const struct fg_column *columns);
bool fg_table_next(struct fg_table *table);
void fg_table_close(struct fg_table *table);

/* Dies, naming the place, the column, its value and `problem`. */
_Noreturn void fg_table_reject(const struct fg_table *table, size_t column, const char *problem);

/* Adds the header line for `columns`. */
void fg_table_header(struct fg_buf *out, const struct fg_column *columns);

#endif
