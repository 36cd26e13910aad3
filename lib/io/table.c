#include "io/table.h"

#include "base/text.h"
#include "io/spreadsheet.h"
#include "io/tsv.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_VALUE = 80 };

/* Checking the encoding of every row would slow the tables that programs write. */
enum { CHECKED_LINES = 1000 };

static char nothing[1];

void fg_table_open(struct fg_table *table, const char *path, const struct fg_column *columns)
{
	*table = (struct fg_table){ .columns = columns };
	fg_header_init(&table->header, columns);
	table->column_count = table->header.column_count;
	for (size_t i = 0; i < table->column_count; i++)
		table->required |= (uint64_t)columns[i].required << i;
	table->values = fg_alloc(table->column_count, sizeof(*table->values));
	fg_lines_open_table(&table->lines, path);
}

/* Rounded ids would merge different runs. */
static void check_rounded(const struct fg_table *table, size_t column)
{
	const char *name = table->columns[column].name;

	if (fg_equal(name, "run") || fg_equal(name, "commit"))
		fg_table_reject(table, column,
				"a spreadsheet has rounded it; import the column as text");
}

static void check_required(const struct fg_table *table, size_t column)
{
	if (!table->values[column].length)
		fg_lines_die(&table->lines, "no value in column '%s'; %s",
			     table->columns[column].name,
			     table->lines.unfinished ? "is the file cut off?"
						     : "fill it in or remove the row");
}

/* Not for a store's segment: that warning was given when its rows were added. */
static void warn_of_csv_quotes(struct fg_table *table, struct fg_field field)
{
	if (table->warned_of_quotes || !fg_spreadsheet_csv_quoted(field.text, field.length) ||
	    fg_ends_with(table->lines.name, ".tsv.zst"))
		return;
	fg_warn("warning: %s:%ld: a value is quoted as in CSV, but between tabs its quotes are kept; save the table with commas",
		table->lines.name, table->lines.number);
	table->warned_of_quotes = true;
}

static struct fg_field trimmed(struct fg_field field)
{
	while (field.length && field.text[field.length - 1] == ' ')
		field.length--;
	while (field.length && field.text[0] == ' ')
		field.text++, field.length--;
	return field;
}

static inline struct fg_field decoded(struct fg_table *table, struct fg_field field)
{
	field = trimmed(field);
	field.text[field.length] = '\0';
	if (table->header.resaved) {
		field.text = fg_spreadsheet_restore(field.text, !table->header.quoted);
		field.length = strlen(field.text);
	} else if (field.text[0] == '"') {
		warn_of_csv_quotes(table, field);
	}
	if (table->fields.has_escapes)
		field.length = fg_tsv_unescape(field.text, field.length);
	return field;
}

static void take_row(struct fg_table *table)
{
	const struct fg_field *fields = table->fields.items, absent = { nothing, 0 };
	const int *layout = table->header.layout.items;
	struct fg_field *values = table->values;
	size_t count = table->fields.count, width = table->header.layout.count;
	size_t reused = table->fields.reused;
	uint64_t changed = reused ? 0 : UINT64_MAX;

	for (size_t i = width; i < count; i++)
		if (trimmed(fields[i]).length)
			fg_lines_die(&table->lines,
				     "%zu fields under a header of %zu; a tab in a value is "
				     "written \\t, and CSV puts a value with a separator in quotes",
				     count, width);
	for (size_t i = 0; !reused && i < table->column_count; i++)
		values[i] = absent;
	for (size_t i = reused; i < width; i++) {
		int column = layout[i];

		if (column < 0)
			continue;
		values[column] = i < count ? decoded(table, fields[i]) : absent;
		changed |= (uint64_t)1 << column;
		if (*values[column].text >= '0' && *values[column].text <= '9' &&
		    fg_spreadsheet_rounded(values[column].text))
			check_rounded(table, (size_t)column);
	}
	table->changed = changed;
	for (uint64_t left = table->required & table->changed; left; left &= left - 1)
		check_required(table, (size_t)__builtin_ctzll(left));
}

static void split_row(struct fg_table *table)
{
	if (table->header.quoted)
		fg_fields_split_csv(&table->fields, &table->lines, table->header.separator, true);
	else
		fg_fields_split_tsv(&table->fields, &table->lines, table->header.layout.count);
}

bool fg_table_next(struct fg_table *table)
{
	struct fg_lines *lines = &table->lines;
	struct fg_header *header = &table->header;

	if (!header->separator && !fg_header_find(header, lines, &table->fields))
		return false;
	while (fg_lines_next(lines)) {
		long first_line = lines->number;

		if (lines->may_hold_nul && memchr(lines->text, '\0', lines->length))
			fg_lines_die(lines, "a NUL byte; the file is damaged or is not UTF-8 text");
		table->empty_lines += !lines->length;
		if (fg_is_blank_row(lines->text))
			continue;
		if (header->resaved || lines->number <= CHECKED_LINES)
			fg_lines_check_encoding(lines);
		split_row(table);
		if (lines->number == first_line &&
		    fg_header_may_be(header, lines, &table->fields)) {
			if (fg_header_take(header, lines, &table->fields)) {
				table->part++;
				continue;
			}
			split_row(table);
			fg_fields_forget(
				&table->fields); /* reused fields are not searched for a header */
		}
		take_row(table);
		return true;
	}
	return false;
}

bool fg_table_row_is_short(const struct fg_table *table)
{
	return table->fields.count < table->header.layout.count;
}

void fg_table_close(struct fg_table *table)
{
	fg_lines_close(&table->lines);
	fg_fields_release(&table->fields);
	free(table->header.layout.items);
	free(table->values);
}

void fg_table_reject(const struct fg_table *table, size_t column, const char *problem)
{
	const struct fg_field *value = &table->values[column];

	fg_lines_die(&table->lines, "bad value '%.*s' in column '%s': %s",
		     (int)fg_utf8_clip(value->text, value->length, SHOWN_VALUE), value->text,
		     table->columns[column].name, problem);
}

void fg_table_header(struct fg_buf *out, const struct fg_column *columns)
{
	for (; columns->name; columns++)
		fg_buf_addf(out, "%s%c", columns->name, columns[1].name ? '\t' : '\n');
}
