#include "store/segments/index_file.h"

#include "base/sha256.h"
#include "io/decompress.h"
#include "store/segments/zstd_writer.h"
#include "store/store.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An index file is named after its segment. Its first line is the SHA-256 of the rest. */
static char *path_of(const char *store, const struct fg_stored_table *table, const char *name)
{
	return fg_format("%s/" FG_STORE_INDEX "/%s/%.*s", store, table->name, FG_SHA256_DIGITS,
			 name);
}

/* We avoid fg_lines, which dies on a damaged file. Here damage only means rebuilding the index. */
static void read_decompressed(const char *path, struct fg_buf *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char block[1 << 15];
	ssize_t got;

	if (fd < 0)
		return;
	struct fg_decompressor *layers = fg_decompressor_open(fd);

	while ((got = fg_decompressor_read(layers, block, sizeof(block))) > 0)
		fg_buf_add(text, block, (size_t)got);
	fg_decompressor_close(layers);
	close(fd);
}

bool fg_index_file_read(const char *store, const struct fg_stored_table *table,
			struct fg_segment *segment)
{
	enum { START = FG_SHA256_DIGITS + 1 };
	char *path = path_of(store, table, segment->name);
	struct fg_buf text = { 0 };

	read_decompressed(path, &text);
	if (text.length > START &&
	    fg_starts_with(text.data,
			   fg_sha256(text.data + START, text.length - START, FG_SHA256_DIGITS).hex))
		segment->index = fg_job_index_parse(text.data + START);
	if (!segment->index)
		fg_store_remove(path);
	fg_buf_release(&text);
	free(path);
	return segment->index;
}

static void rebuild(const struct fg_stored_table *table, struct fg_segment *segment)
{
	struct fg_row_encoder encoder = { 0 };
	struct fg_job_index_builder builder = { 0 };
	struct fg_table row;

	fg_segment_open(&row, table, segment);
	while (fg_table_next(&row)) {
		fg_row_encode_job(&encoder, &row);
		fg_job_index_add_row(&builder, &encoder, &row);
	}
	fg_table_close(&row);
	fg_row_encoder_release(&encoder);
	segment->index = fg_job_index_finish(&builder);
}

void fg_index_files_load(const char *store, const struct fg_stored_table *table,
			 fg_segment_list *segments)
{
	for (size_t i = 0; i < segments->count; i++)
		if (!segments->items[i].index &&
		    !fg_index_file_read(store, table, &segments->items[i]))
			rebuild(table, &segments->items[i]);
}

static void write_index(const char *folder, const char *path, const struct fg_job_index *index)
{
	struct fg_buf text = { 0 }, sum = { 0 };
	struct fg_zstd_writer out;

	fg_job_index_header(&text);
	for (size_t i = 0; i < index->jobs.count; i++)
		fg_job_index_line(&text, &index->jobs.items[i]);
	fg_buf_addf(&sum, "%s\n", fg_sha256(text.data, text.length, FG_SHA256_DIGITS).hex);
	fg_zstd_writer_open(&out, folder);
	fg_zstd_writer_add(&out, &sum, "", 0);
	fg_zstd_writer_add(&out, &text, "", 0);
	fg_zstd_writer_close(&out);
	fg_atomic_file_commit(&out.temporary, path);
	fg_buf_release(&text);
	fg_buf_release(&sum);
}

void fg_index_files_save(const char *store, const struct fg_stored_table *table,
			 const fg_segment_list *segments)
{
	char *folder = fg_format("%s/" FG_STORE_INDEX "/%s", store, table->name);
	struct fg_map wanted = { 0 };
	fg_strings names = { 0 };

	fg_atomic_file_remove_stale(folder);
	for (size_t i = 0; i < segments->count; i++)
		fg_map_add(&wanted, segments->items[i].name, FG_SHA256_DIGITS);
	fg_store_list(folder, ".", &names);
	for (size_t i = 0; i < names.count; i++)
		if (fg_map_finds(&wanted, names.items[i]) == FG_NONE)
			fg_store_remove_in(folder, names.items[i]);
	for (size_t i = 0; i < segments->count; i++) {
		char *path = path_of(store, table, segments->items[i].name);

		if (segments->items[i].index && !fg_exists(path))
			write_index(folder, path, segments->items[i].index);
		free(path);
	}
	fg_strings_release(&names);
	fg_map_release(&wanted);
	free(folder);
}
