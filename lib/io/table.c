#include "io/table.h"

#include "base/scan.h"
#include "base/text.h"
#include "io/spreadsheet.h"
#include "io/tsv.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS "\t,;|"

enum { TITLE_LINES = 20, SHOWN_VALUE = 80, FIELD_LIMIT = 100000 };

/* A shorter name is one letter away from too many other words: time and type, cell and call. */
enum { DISTINCT_NAME = 5 };

/* Checking the encoding of every row would slow the tables that programs write. */
enum { CHECKED_LINES = 1000 };

static char nothing[1];

void fg_table_open(struct fg_table *table, const char *path, const struct fg_column *columns)
{
	*table = (struct fg_table){ .columns = columns };
	for (; columns[table->column_count].name; table->column_count++)
		if (columns[table->column_count].required) {
			table->marker = columns[table->column_count].name;
			table->required |= (uint64_t)1 << table->column_count;
		}
	table->marker_length = table->marker ? strlen(table->marker) : 0;
	table->values = fg_alloc(table->column_count, sizeof(*table->values));
	fg_lines_open_table(&table->lines, path);
}

static inline void check_width(const struct fg_table *table, size_t fields)
{
	if (fields > FIELD_LIMIT)
		fg_lines_die(&table->lines, "over %d fields in one row; is this a table?",
			     FIELD_LIMIT);
}

static inline void add_field(struct fg_table *table, char *text, size_t length)
{
	check_width(table, table->fields.count + 1);
	FG_PUSH(table->fields, (struct fg_field){ text, length });
}

/*
 * Rows of one job start alike. Keeps the fields that this line shares with the row before, which
 * have been checked and decoded, and returns where the others start.
 */
static size_t keep_shared_fields(struct fg_table *table)
{
	const struct fg_lines *lines = &table->lines;
	const struct fg_field *fields = table->fields.items;

	if (!table->last.length || lines->length + FG_SCAN_STEP >= table->copy.room) {
		table->fields.count = 0;
		return 0;
	}
	size_t most = FG_MIN(table->fields.count - 1, table->layout.count);
	size_t kept = FG_MIN(table->kept, most);
	const char *shared =
		table->copy.data + fg_shared_start(lines->text, table->last.data,
						   FG_MIN(lines->length, table->last.length));

	while (kept < most && fields[kept + 1].text <= shared)
		kept++;
	while (fields[kept].text > shared)
		kept--;
	table->kept = kept;
	table->fields.count = kept;
	return (size_t)(fields[kept].text - table->copy.data);
}

static void make_room(struct fg_table *table)
{
	size_t needed = table->lines.length + FG_SCAN_STEP;

	if (needed >= table->copy.room)
		fg_buf_reserve(&table->copy, needed);
	if (needed >= table->last.room)
		fg_buf_reserve(&table->last, needed);
	table->copy.length = table->last.length = table->lines.length;
}

static struct fg_field *room_for_step(struct fg_table *table, size_t count)
{
	if (count + FG_SCAN_STEP >= table->fields.room) {
		check_width(table, count);
		table->fields.room = 2 * (count + FG_SCAN_STEP);
		table->fields.items =
			fg_resize(table->fields.items, table->fields.room, sizeof(struct fg_field));
	}
	return table->fields.items;
}

/* Adds the fields from `start` on, and returns whether they may hold escapes. */
static bool split_plain(struct fg_table *table, size_t start)
{
	make_room(table);
	const char *line = table->lines.text;
	char *copy = table->copy.data, *last = table->last.data;
	size_t length = table->lines.length, count = table->fields.count;
	fg_hits escapes = 0;

	for (size_t step = start; step <= length; step += FG_SCAN_STEP) {
		struct fg_field *fields = room_for_step(table, count);
		fg_hits tabs = fg_scan(line + step, '\t');

		escapes |= fg_scan(line + step, '\\');
		memcpy(copy + step, line + step, FG_SCAN_STEP);
		memcpy(last + step, line + step, FG_SCAN_STEP);
		for (size_t tab; tabs && (tab = step + fg_first_hit(tabs)) < length;
		     tabs &= tabs - 1) {
			fields[count++] = (struct fg_field){ copy + start, tab - start };
			start = tab + 1;
		}
	}
	table->fields.items[count] = (struct fg_field){ copy + start, length - start };
	table->fields.count = count + 1;
	return escapes;
}

/* Copies a quoted field's contents and returns what follows it, which may be lines later. */
static const char *copy_quoted(struct fg_table *table, const char *at, bool may_span)
{
	long opened = table->lines.number;

	for (;;) {
		size_t ordinary = strcspn(at, "\"");

		fg_buf_add(&table->copy, at, ordinary);
		at += ordinary;
		if (at[0] && at[1] != '"')
			return at + 1;
		if (at[0]) {
			fg_buf_addc(&table->copy, '"');
			at += 2;
			continue;
		}
		if (!may_span)
			return at;
		if (table->copy.length > FG_LINE_LIMIT || !fg_lines_next(&table->lines))
			fg_die("%s:%ld: a quoted value never ends; is the file cut off?",
			       table->lines.name, opened);
		fg_buf_addc(&table->copy, '\n');
		at = table->lines.text;
	}
}

/* RFC 4180, with any separator. */
static void split_quoted(struct fg_table *table, char separator, bool may_span)
{
	const char stop[] = { separator, '\0' }, *at = table->lines.text;

	table->fields.count = table->last.length = 0;
	fg_buf_cut(&table->copy, 0);
	do {
		size_t start = table->copy.length;

		at += strspn(at, " ");
		if (*at == '"')
			at = copy_quoted(table, at + 1, may_span);
		size_t rest = strcspn(at, stop);

		fg_buf_add(&table->copy, at, rest);
		at += rest;
		add_field(table, NULL, table->copy.length - start);
		fg_buf_addc(&table->copy, '\0');
	} while (*at++);
	char *text = table->copy.data;

	for (size_t i = 0; i < table->fields.count; i++) {
		table->fields.items[i].text = text;
		text += table->fields.items[i].length + 1;
	}
}

/* Returns whether the fields from `start` on may hold escapes. */
static bool split_row(struct fg_table *table, size_t start)
{
	if (!table->quoted)
		return split_plain(table, start);
	split_quoted(table, table->separator, true);
	return true;
}

static int column_named(const struct fg_table *table, char *name)
{
	name = fg_trim(name);
	for (size_t i = 0; i < table->column_count; i++)
		if (!strcasecmp(name, table->columns[i].name))
			return (int)i;
	return -1;
}

static size_t fields_named(const struct fg_table *table, size_t column)
{
	size_t count = 0;

	for (size_t i = 0; i < table->fields.count; i++)
		count += column_named(table, table->fields.items[i].text) == (int)column;
	return count;
}

/* Counts the required columns that the line lacks if split so, and names the first of them. */
static size_t lacks(struct fg_table *table, char separator, const char **missing)
{
	size_t count = 0;

	split_quoted(table, separator, false);
	for (size_t i = table->column_count; i--;)
		if (table->columns[i].required && !fields_named(table, i)) {
			*missing = table->columns[i].name;
			count++;
		}
	return count;
}

/* One column's name among the values of a row, such as a workflow called "run". */
static bool is_stray_name(const struct fg_table *table)
{
	size_t known_before = 0, known_here = 0;

	for (size_t i = 0; i < table->layout.count; i++)
		known_before += table->layout.items[i] >= 0;
	for (size_t i = 0; i < table->column_count; i++)
		known_here += fields_named(table, i) > 0;
	return known_here == 1 && known_before > 1;
}

/* The line that came nearest to being a header, for the message when none is. */
struct near_miss {
	size_t lacking;
	const char *column;
	long line;
};

static bool take_header(struct fg_table *table, struct near_miss *nearest)
{
	/* A line that the separator in force splits is no header with another: it may quote one. */
	const char current[] = { table->separator, '\0' };
	const char *separator = table->separator && table->fields.count > 1 ? current : SEPARATORS;

	for (; *separator; separator++) {
		const char *missing = NULL;
		size_t lacking = lacks(table, *separator, &missing);

		if (lacking && (!nearest->column || lacking < nearest->lacking))
			*nearest = (struct near_miss){ lacking, missing, table->lines.number };
		if (lacking || is_stray_name(table))
			continue;
		table->separator = *separator;
		table->quoted = *separator != '\t' || table->lines.text[0] == '"';
		table->resaved = table->quoted || table->lines.had_cr;
		table->layout.count = 0;
		for (size_t i = 0; i < table->column_count; i++)
			if (fields_named(table, i) > 1)
				fg_lines_die(&table->lines,
					     "two columns are named '%s'; rename one",
					     table->columns[i].name);
		for (size_t i = 0; i < table->fields.count; i++)
			FG_PUSH(table->layout, column_named(table, table->fields.items[i].text));
		return true;
	}
	return false;
}

static bool is_blank(const char *line)
{
	while (*line == '\t' || *line == ' ' || *line == ',' || *line == ';' || *line == '|' ||
	       *line == '"' || *line == '\x1a')
		line++;
	return !*line;
}

/* An unknown column is ignored, so a slip in the name of an optional one would go unseen. */
static void doubt_names(const struct fg_table *table)
{
	for (size_t column = 0; column < table->column_count; column++) {
		const char *name = table->columns[column].name;

		if (strlen(name) < DISTINCT_NAME || fields_named(table, column))
			continue;
		for (size_t i = 0; i < table->fields.count; i++) {
			const char *typed = fg_trim(table->fields.items[i].text);

			if (fg_is_misspelling(typed, name))
				fg_warn("warning: %s:%ld: the column '%s' is ignored; is it meant to be '%s'?",
					table->lines.name, table->lines.number, typed, name);
		}
	}
}

static bool find_first_header(struct fg_table *table)
{
	struct near_miss nearest = { 0 };
	struct fg_buf needed = { 0 };

	for (int titles = 0; titles <= TITLE_LINES && fg_lines_next(&table->lines);) {
		if (is_blank(table->lines.text))
			continue;
		if (take_header(table, &nearest)) {
			doubt_names(table);
			return true;
		}
		titles++;
	}
	if (!nearest.column)
		return false;
	for (const struct fg_column *column = table->columns; column->name; column++)
		if (column->required)
			fg_buf_addf(&needed, "%s%s", needed.length ? ", " : "", column->name);
	fg_die("%s:%ld: no column '%s'; the table needs a header line that names %s",
	       table->lines.name, nearest.line, nearest.column, fg_buf_text(&needed));
}

static inline bool starts_with_marker(const struct fg_table *table, const char *text)
{
	return (text[0] | 0x20) == table->marker[0] &&
	       (text[1] | 0x20) == (table->marker[1] | 0x20) &&
	       !strncasecmp(text, table->marker, table->marker_length) &&
	       strchr(" \"" SEPARATORS, text[table->marker_length]);
}

/* Asked of every row, so it only has to be quick and to miss no header. */
static bool may_be_header(const struct fg_table *table, size_t kept)
{
	if (table->fields.count != table->layout.count) {
		for (const char *at = table->lines.text; *at; at++)
			if (starts_with_marker(table, at))
				return true;
		return false;
	}
	for (size_t i = kept; i < table->fields.count; i++) {
		const char *text = table->fields.items[i].text;

		if (table->fields.items[i].length < table->marker_length)
			continue;
		while (*text == ' ' || *text == '"')
			text++;
		if (starts_with_marker(table, text))
			return true;
	}
	return false;
}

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

/* Where quotes are ordinary, doubled ones betray a CSV writer. A store has said so before. */
static void doubt_quotes(struct fg_table *table, struct fg_field field)
{
	if (table->doubted_quotes || !fg_spreadsheet_quoted(field.text, field.length) ||
	    field.text[1] == '"' || !strstr(field.text, "\"\"") ||
	    fg_ends_with(table->lines.name, ".tsv.zst"))
		return;
	fg_warn("warning: %s:%ld: a value is quoted as in CSV, but between tabs its quotes are kept; save the table with commas",
		table->lines.name, table->lines.number);
	table->doubted_quotes = true;
}

static struct fg_field restore(const struct fg_table *table, char *text)
{
	text = fg_spreadsheet_restore(text, !table->quoted);
	return (struct fg_field){ text, strlen(text) };
}

static struct fg_field trimmed(struct fg_field field)
{
	while (field.length && field.text[field.length - 1] == ' ')
		field.length--;
	while (field.length && field.text[0] == ' ')
		field.text++, field.length--;
	return field;
}

static inline struct fg_field decoded(struct fg_table *table, struct fg_field field, bool escaped)
{
	if (field.length && (field.text[0] == ' ' || field.text[field.length - 1] == ' '))
		field = trimmed(field);
	field.text[field.length] = '\0';
	if (table->resaved)
		field = restore(table, field.text);
	else if (field.text[0] == '"')
		doubt_quotes(table, field);
	if (escaped)
		field.length = fg_tsv_unescape(field.text, field.length);
	return field;
}

static void take_row(struct fg_table *table, size_t kept, bool escaped)
{
	const struct fg_field *fields = table->fields.items, absent = { nothing, 0 };
	const int *layout = table->layout.items;
	struct fg_field *values = table->values;
	size_t count = table->fields.count, width = table->layout.count;
	uint64_t changed = kept ? 0 : UINT64_MAX;

	for (size_t i = width; i < count; i++)
		if (trimmed(fields[i]).length)
			fg_lines_die(&table->lines,
				     "%zu fields under a header of %zu; a tab in a value is "
				     "written \\t, and CSV puts a value with a separator in quotes",
				     count, width);
	for (size_t i = 0; !kept && i < table->column_count; i++)
		values[i] = absent;
	for (size_t i = kept; i < width; i++) {
		int column = layout[i];

		if (column < 0)
			continue;
		values[column] = i < count ? decoded(table, fields[i], escaped) : absent;
		changed |= (uint64_t)1 << column;
		if (fg_spreadsheet_rounded(values[column].text))
			check_rounded(table, (size_t)column);
	}
	table->changed = changed;
	for (uint64_t left = table->required & table->changed; left; left &= left - 1)
		check_required(table, (size_t)__builtin_ctzll(left));
}

bool fg_table_next(struct fg_table *table)
{
	struct fg_lines *lines = &table->lines;

	if (!table->separator && !find_first_header(table))
		return false;
	while (fg_lines_next(lines)) {
		long first_line = lines->number;
		struct near_miss ignored = { 0 };

		if (lines->nul_ahead && memchr(lines->text, '\0', lines->length))
			fg_lines_die(lines, "a NUL byte; the file is damaged or is not UTF-8 text");
		table->empty_lines += !lines->length;
		if (is_blank(lines->text))
			continue;
		if (table->resaved || lines->number <= CHECKED_LINES)
			fg_lines_check_encoding(lines);
		size_t start = keep_shared_fields(table), kept = table->fields.count;
		bool escaped = split_row(table, start);

		if (lines->number == first_line && may_be_header(table, kept)) {
			if (take_header(table, &ignored)) {
				table->part++;
				continue;
			}
			table->fields.count = kept = 0;
			escaped = split_row(table, 0);
			table->last.length = 0; /* kept fields are not searched for a header */
		}
		take_row(table, kept, escaped);
		return true;
	}
	return false;
}

void fg_table_close(struct fg_table *table)
{
	fg_lines_close(&table->lines);
	fg_buf_release(&table->copy);
	fg_buf_release(&table->last);
	free(table->values);
	free(table->layout.items);
	free(table->fields.items);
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
