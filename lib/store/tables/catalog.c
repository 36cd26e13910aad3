#include "store/tables/catalog.h"

#include "base/number.h"
#include "base/sha256.h"

#include <stdlib.h>
#include <string.h>

#define HEADER "kind\tname\tsize\tlength\n"

static bool parse_segment(struct fg_catalog *catalog, const char *store, char *const *fields)
{
	for (int table = 0; table < FG_TABLES; table++) {
		if (!fg_equal(fields[0], fg_stored_tables[table]->name))
			continue;
		struct fg_segment segment =
			fg_segment_named(store, fg_stored_tables[table], fields[1]);
		bool sized = fg_parse_count(fields[2], &segment.size) &&
			     fg_parse_count(fields[3], &segment.length);

		FG_PUSH(catalog->tables[table], segment);
		return sized && fg_sha256_is_file_name(fields[1], FG_SEGMENT_SUFFIX);
	}
	return false;
}

static bool parse_line(struct fg_catalog *catalog, const char *store, char *line)
{
	char *fields[4];

	for (size_t i = 0; i < FG_LENGTH(fields); i++)
		if (!(fields[i] = strsep(&line, "\t")))
			return false;
	if (fg_equal(fields[0], "generation"))
		return fg_parse_count(fields[1], &catalog->generation);
	if (fg_equal(fields[0], "forgotten"))
		fg_strings_add(&catalog->forgotten, fields[1]);
	else if (fg_equal(fields[0], "removed"))
		fg_strings_add(&catalog->removed, fields[1]);
	else
		return parse_segment(catalog, store, fields);
	return true;
}

bool fg_catalog_read(struct fg_catalog *catalog, const char *store, const char *name)
{
	struct fg_buf text = { 0 };

	*catalog = (struct fg_catalog){
		.path = fg_format("%s/" FG_STORE_CATALOGS "/%s", store, name),
	};
	fg_read_file(catalog->path, &text);
	bool whole = fg_starts_with(fg_buf_text(&text), HEADER) &&
		     fg_starts_with(name, fg_sha256(text.data, text.length, FG_SHA256_DIGITS).hex);

	for (char *rest = whole ? text.data + strlen(HEADER) : NULL; whole && rest && *rest;)
		whole = parse_line(catalog, store, strsep(&rest, "\n"));
	fg_buf_release(&text);
	if (!whole)
		fg_catalog_release(catalog);
	return whole;
}

void fg_catalog_format(struct fg_buf *out, const struct fg_catalog *catalog)
{
	fg_buf_addf(out, HEADER "generation\t%ld\t\t\n", catalog->generation);
	for (int table = 0; table < FG_TABLES; table++) {
		for (size_t i = 0; i < catalog->tables[table].count; i++) {
			const struct fg_segment *segment = &catalog->tables[table].items[i];

			fg_buf_addf(out, "%s\t%s\t%ld\t%ld\n", fg_stored_tables[table]->name,
				    segment->name, segment->size, segment->length);
		}
	}
	for (size_t i = 0; i < catalog->forgotten.count; i++)
		fg_buf_addf(out, "forgotten\t%s\t\t\n", catalog->forgotten.items[i]);
	for (size_t i = 0; i < catalog->removed.count; i++)
		fg_buf_addf(out, "removed\t%s\t\t\n", catalog->removed.items[i]);
}

void fg_catalog_release(struct fg_catalog *catalog)
{
	free(catalog->path);
	for (int table = 0; table < FG_TABLES; table++)
		fg_segment_list_release(&catalog->tables[table]);
	fg_strings_release(&catalog->forgotten);
	fg_strings_release(&catalog->removed);
	*catalog = (struct fg_catalog){ 0 };
}
