#include "io/header.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

#define SEPARATORS "\t,;|"

enum { TITLE_LINES = 20 };

/* A shorter name is one letter away from too many other words: time and type, cell and call. */
enum { DISTINCT_NAME = 5 };

void fg_header_init(struct fg_header *header, const struct fg_column *columns)
{
	*header = (struct fg_header){ .columns = columns };
	for (; columns[header->column_count].name; header->column_count++)
		if (columns[header->column_count].required)
			header->marker = columns[header->column_count].name;
	header->marker_length = header->marker ? strlen(header->marker) : 0;
}

static int column_named(const struct fg_header *header, char *name)
{
	name = fg_trim(name);
	for (size_t i = 0; i < header->column_count; i++)
		if (!strcasecmp(name, header->columns[i].name))
			return (int)i;
	return -1;
}

static size_t fields_named(const struct fg_header *header, const struct fg_fields *fields,
			   size_t column)
{
	size_t count = 0;

	for (size_t i = 0; i < fields->count; i++)
		count += column_named(header, fields->items[i].text) == (int)column;
	return count;
}

/* Counts the required columns that the line lacks if split so, and names the first of them. */
static size_t count_missing(const struct fg_header *header, struct fg_lines *lines,
			    struct fg_fields *fields, char separator, const char **missing)
{
	size_t count = 0;

	fg_fields_split_csv(fields, lines, separator, false);
	for (size_t i = header->column_count; i--;)
		if (header->columns[i].required && !fields_named(header, fields, i)) {
			*missing = header->columns[i].name;
			count++;
		}
	return count;
}

/* Whether this is a row in which one value happens to name a column, such as a workflow "run". */
static bool is_stray_name(const struct fg_header *header, const struct fg_fields *fields)
{
	size_t known_before = 0, known_here = 0;

	for (size_t i = 0; i < header->layout.count; i++)
		known_before += header->layout.items[i] >= 0;
	for (size_t i = 0; i < header->column_count; i++)
		known_here += fields_named(header, fields, i) > 0;
	return known_here == 1 && known_before > 1;
}

/* The line that came nearest to being a header, for the message when none is. */
struct near_miss {
	size_t lacking;
	const char *column;
	long line;
};

static bool try_header(struct fg_header *header, struct fg_lines *lines, struct fg_fields *fields,
		       struct near_miss *nearest)
{
	/* If the current separator splits the line, try no other: a value may quote a header. */
	const char current[] = { header->separator, '\0' };
	const char *separator = header->separator && fields->count > 1 ? current : SEPARATORS;

	for (; *separator; separator++) {
		const char *missing = NULL;
		size_t lacking = count_missing(header, lines, fields, *separator, &missing);

		if (lacking && (!nearest->column || lacking < nearest->lacking))
			*nearest = (struct near_miss){ lacking, missing, lines->number };
		if (lacking || is_stray_name(header, fields))
			continue;
		header->separator = *separator;
		header->quoted = *separator != '\t' || lines->text[0] == '"';
		header->resaved = header->quoted || lines->had_cr;
		header->layout.count = 0;
		for (size_t i = 0; i < header->column_count; i++)
			if (fields_named(header, fields, i) > 1)
				fg_lines_die(lines, "two columns are named '%s'; rename one",
					     header->columns[i].name);
		for (size_t i = 0; i < fields->count; i++)
			FG_PUSH(header->layout, column_named(header, fields->items[i].text));
		return true;
	}
	return false;
}

bool fg_is_blank_row(const char *line)
{
	while (*line == '\t' || *line == ' ' || *line == ',' || *line == ';' || *line == '|' ||
	       *line == '"' || *line == '\x1a')
		line++;
	return !*line;
}

/* An unknown column is ignored, so a slip in the name of an optional one would go unseen. */
static void warn_of_misspellings(const struct fg_header *header, const struct fg_lines *lines,
				 const struct fg_fields *fields)
{
	for (size_t column = 0; column < header->column_count; column++) {
		const char *name = header->columns[column].name;

		if (strlen(name) < DISTINCT_NAME || fields_named(header, fields, column))
			continue;
		for (size_t i = 0; i < fields->count; i++) {
			const char *typed = fg_trim(fields->items[i].text);

			if (fg_is_misspelling(typed, name))
				fg_warn("warning: %s:%ld: the column '%s' is ignored; is it meant to be '%s'?",
					lines->name, lines->number, typed, name);
		}
	}
}

bool fg_header_find(struct fg_header *header, struct fg_lines *lines, struct fg_fields *fields)
{
	struct near_miss nearest = { 0 };
	struct fg_buf needed = { 0 };

	for (int titles = 0; titles <= TITLE_LINES && fg_lines_next(lines);) {
		if (fg_is_blank_row(lines->text))
			continue;
		if (try_header(header, lines, fields, &nearest)) {
			warn_of_misspellings(header, lines, fields);
			return true;
		}
		titles++;
	}
	if (!nearest.column)
		return false;
	for (const struct fg_column *column = header->columns; column->name; column++)
		if (column->required)
			fg_buf_addf(&needed, "%s%s", needed.length ? ", " : "", column->name);
	fg_die("%s:%ld: no column '%s'; the table needs a header line that names %s", lines->name,
	       nearest.line, nearest.column, fg_buf_text(&needed));
}

static inline bool starts_with_marker(const struct fg_header *header, const char *text)
{
	return (text[0] | 0x20) == header->marker[0] &&
	       (text[1] | 0x20) == (header->marker[1] | 0x20) &&
	       !strncasecmp(text, header->marker, header->marker_length) &&
	       strchr(" \"" SEPARATORS, text[header->marker_length]);
}

bool fg_header_may_be(const struct fg_header *header, const struct fg_lines *lines,
		      const struct fg_fields *fields)
{
	if (fields->count != header->layout.count) {
		for (const char *at = lines->text; *at; at++)
			if (starts_with_marker(header, at))
				return true;
		return false;
	}
	for (size_t i = fields->reused; i < fields->count; i++) {
		const char *text = fields->items[i].text;

		if (fields->items[i].length < header->marker_length)
			continue;
		while (*text == ' ' || *text == '"')
			text++;
		if (starts_with_marker(header, text))
			return true;
	}
	return false;
}

bool fg_header_take(struct fg_header *header, struct fg_lines *lines, struct fg_fields *fields)
{
	return try_header(header, lines, fields, &(struct near_miss){ 0 });
}
