#include "store/segments/segment.h"

#include "base/sha256.h"
#include "io/decompress.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct fg_segment fg_segment_named(const char *store, const struct fg_stored_table *table,
				   const char *name)
{
	return (struct fg_segment){ .name = fg_strdup(name),
				    .path = fg_format("%s/%s/%s", store, table->folder, name) };
}

void fg_segment_release(struct fg_segment *segment)
{
	if (segment->temporary.path)
		fg_atomic_file_discard(&segment->temporary);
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

/* A segment of format 1 has no checksum, so all that we can check is that it decompresses. */
static bool decompresses(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char block[1 << 15];
	ssize_t got;

	if (fd < 0)
		fg_die_errno("cannot open %s", path);
	struct fg_decompressor *layers = fg_decompressor_open(fd);

	while ((got = fg_decompressor_read(layers, block, sizeof(block))) > 0)
		continue;
	bool whole = !got && fg_decompressor_consumed(layers) >= 0;

	fg_decompressor_close(layers);
	close(fd);
	return whole;
}

const char *fg_segment_problem(const struct fg_segment *segment, bool read_it)
{
	if (!fg_exists(segment->path))
		return "is missing";
	long size = fg_file_size(segment->path);

	if (!size)
		return "is empty";
	if (segment->size && size != segment->size)
		return size < segment->size ? "is cut short" : "is damaged";
	if (!read_it)
		return NULL;
	bool whole = fg_sha256_is_file_name(segment->name, FG_SEGMENT_SUFFIX)
			     ? fg_starts_with(segment->name, fg_sha256_file(segment->path).hex)
			     : decompresses(segment->path);

	return whole ? NULL : "is damaged";
}

void fg_segment_verify(const struct fg_segment *segment, bool read_it)
{
	const char *problem = fg_segment_problem(segment, read_it);

	if (problem)
		fg_die("%s %s; restore it from a copy of the store, or go on without its rows by "
		       "running fg-store repair",
		       segment->path, problem);
}

const struct fg_stored_job *fg_job_cursor_next(struct fg_job_cursor *cursor)
{
	for (; cursor->segment < cursor->segments->count; cursor->segment++, cursor->job = 0) {
		const struct fg_job_index *index = cursor->segments->items[cursor->segment].index;

		if (cursor->job < index->jobs.count)
			return &index->jobs.items[cursor->job++];
	}
	return NULL;
}
