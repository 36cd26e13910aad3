/*
 * Writes lines to a temporary zstd file, reordering them so that they compress better. The store's
 * files of rows and their indexes are written through it. Errors end the program.
 */
#ifndef FG_STORE_SEGMENTS_ZSTD_WRITER_H
#define FG_STORE_SEGMENTS_ZSTD_WRITER_H

#include "base/map.h"
#include "io/files.h"

struct fg_buffered_line {
	uint32_t start, length, group;
};

struct fg_zstd_writer {
	struct fg_atomic_file temporary;
	struct archive *archive; /* NULL until the first flush */
	struct fg_buf buffer;
	FG_ARRAY(struct fg_buffered_line) lines;
	struct fg_map groups;
	bool compress_hard; /* the file is a sixth smaller, for four times the work */
};

/* The temporary file is made in `folder`, which is created if need be. Set `compress_hard` next. */
void fg_zstd_writer_open(struct fg_zstd_writer *out, const char *folder);

/*
 * Lines are buffered in chunks. Within a chunk, those with an equal `group`, which is any bytes,
 * are written together, in their original order. Grouped by test, results take a quarter less room
 * at zstd's fast levels. The first line stays first.
 */
void fg_zstd_writer_add(struct fg_zstd_writer *out, const struct fg_buf *line, const char *group,
			size_t group_length);

/* Ends the stream. The caller may then read `temporary.path`, and must commit or discard it. */
void fg_zstd_writer_close(struct fg_zstd_writer *out);

#endif
