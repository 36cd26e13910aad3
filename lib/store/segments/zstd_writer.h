/* Writes a zstd file aside, to be renamed once it is whole. Trouble ends the program. */
#ifndef FG_STORE_SEGMENTS_ZSTD_WRITER_H
#define FG_STORE_SEGMENTS_ZSTD_WRITER_H

#include "base/map.h"
#include "io/files.h"

struct fg_buffered_line {
	uint32_t start, length, group;
};

struct fg_zstd_writer {
	struct fg_atomic_file aside;
	struct archive *archive; /* NULL until the first bytes leave */
	struct fg_buf held;
	FG_ARRAY(struct fg_buffered_line) lines;
	struct fg_map groups;
	bool thorough; /* a sixth smaller for four times the work; set it before the rows come */
};

/* The file will be committed in `folder`, which is made if it is missing. */
void fg_zstd_writer_open(struct fg_zstd_writer *out, const char *folder);

/*
 * Lines of one `group` keep their order, and are brought together within each stretch of the file.
 * Grouped by test, results take a quarter less room at zstd's quick levels. The first line stays
 * first.
 */
void fg_zstd_writer_add(struct fg_zstd_writer *out, const struct fg_buf *line, const char *group,
			size_t group_length);

/* Ends the stream. The caller may then read `aside.path`, and commits or discards `aside`. */
void fg_zstd_writer_close(struct fg_zstd_writer *out);

#endif
