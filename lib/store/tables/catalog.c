#include "store/tables/catalog.h"

#include "base/number.h"
#include "base/sha256.h"
#include "io/decompress.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HEADER "kind\tname\tsize\tlength\n"

struct fg_segment fg_segment_named(const char *store, const struct fg_stored_table *table,
				   const char *name)
{
	return (struct fg_segment){ .name = fg_strdup(name),
				    .path = fg_format("%s/%s/%s", store, table->folder, name) };
}

void fg_segment_release(struct fg_segment *segment)
{
	if (segment->aside.path)
		fg_aside_discard(&segment->aside);
	free(segment->name);
	free(segment->path);
	fg_job_index_free(segment->index);
}

void fg_segment_list_release(fg_segment_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		fg_segment_release(&list->items[i]);
	free(list->items);
	*list = (fg_segment_list){ 0 };
}

void fg_segment_open(struct fg_table *rows, const struct fg_stored_table *table,
		     const struct fg_segment *segment)
{
	fg_table_open(rows, segment->path, table->columns);
	rows->lines.is_segment = true;
}

/* Segments of format 1 have no checksum, so this is all that can be asked of them. */
static bool unpacks(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char block[1 << 15];
	ssize_t got;

	if (fd < 0)
		fg_die_errno("cannot open %s", path);
	struct fg_layers *layers = fg_layers_open(fd);

	while ((got = fg_layers_read(layers, block, sizeof(block))) > 0)
		continue;
	bool whole = !got && fg_layers_packed(layers) >= 0;

	fg_layers_close(layers);
	close(fd);
	return whole;
}

const char *fg_segment_problem(const struct fg_segment *segment, bool thorough)
{
	if (!fg_exists(segment->path))
		return "is missing";
	long size = fg_file_size(segment->path);

	if (!size)
		return "is empty";
	if (segment->size && size != segment->size)
		return size < segment->size ? "is cut short" : "is damaged";
	if (!thorough)
		return NULL;
	bool whole = fg_is_digest_name(segment->name, FG_SEGMENT_SUFFIX)
			     ? fg_starts_with(segment->name, fg_digest_file(segment->path).hex)
			     : unpacks(segment->path);

	return whole ? NULL : "is damaged";
}

void fg_segment_verify(const struct fg_segment *segment, bool thorough)
{
	const char *problem = fg_segment_problem(segment, thorough);

	if (problem)
		fg_die("%s %s; restore it from a copy of the store, or go on without its rows by "
		       "running fg-store repair",
		       segment->path, problem);
}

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
		return sized && fg_is_digest_name(fields[1], FG_SEGMENT_SUFFIX);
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
		.path = fg_format("%s/" FG_CATALOG_FOLDER "/%s", store, name),
	};
	fg_read_file(catalog->path, &text);
	bool whole = fg_starts_with(fg_buf_text(&text), HEADER) &&
		     fg_starts_with(name, fg_digest(text.data, text.length, FG_DIGEST_DIGITS).hex);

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
