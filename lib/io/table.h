/*
 * Reads a table with a header line, and finds its columns by name. Every program that takes
 * observations or a manifest reads them so:
 *
 *	fg_table_open(&table, path, columns);
 *	while (fg_table_next(&table))
 *		use(table.values[COLUMN].text);
 *	fg_table_close(&table);
 *
 * The file is TSV as we write it, or the CSV that a spreadsheet makes of that, and may be
 * compressed. A bad table ends the program with a message that names the line.
 */
#ifndef FG_IO_TABLE_H
#define FG_IO_TABLE_H

#include "io/header.h"

#include <stdint.h>

struct fg_table {
	struct fg_lines lines; /* the place of the current row, for messages */
	const struct fg_column *columns;
	size_t column_count;
	struct fg_field *values; /* by column; "" where absent; read only, until the next row */
	uint64_t
		changed; /* a bit for each column; where it is 0, the value is the previous row's */
	long empty_lines; /* after the header; they are passed over */
	long part;	  /* how often the header has recurred, as in files joined by cat */

	/* Private. */
	struct fg_header header;
	struct fg_fields fields;
	uint64_t required; /* a bit for each column */
	bool warned_of_quotes;
};

/* Up to 64 `columns` end with a NULL name. A file with no lines is a table with no rows. */
void fg_table_open(struct fg_table *table, const char *path, const struct fg_column *columns);
bool fg_table_next(struct fg_table *table);
void fg_table_close(struct fg_table *table);

/* Whether the current row has fewer fields than the header. */
bool fg_table_row_is_short(const struct fg_table *table);

/* Dies, naming the place, the column, its value and `problem`. */
_Noreturn void fg_table_reject(const struct fg_table *table, size_t column, const char *problem);

/* Adds the header line for `columns`. */
void fg_table_header(struct fg_buf *out, const struct fg_column *columns);

#endif
