/* The files that an input holds: itself, perhaps compressed, or the members of an archive. */
#ifndef FG_CAUSE_SOURCE_H
#define FG_CAUSE_SOURCE_H

#include "io/stream.h"

#include <stdint.h>

enum fg_content { FG_LOG_CONTENT, FG_RECORDS_CONTENT, FG_MANIFEST_CONTENT };

struct fg_source_files {
	const char *name;   /* of the input, for messages */
	const char *member; /* the current file's path in an archive; NULL if this is none */
	struct fg_stream stream;
	char *problem; /* why the input could not be read to its end, or NULL */

	struct fg_decompressor *layers;
	struct archive *archive;
	int fd;
	int64_t unpacked;
};

/* `path` must outlive the source; "-" is standard input. */
void fg_source_open(struct fg_source_files *source, const char *path);

/* Moves to the next file, passing over an archive's binary ones. False at the end or on a problem.
 */
bool fg_source_next(struct fg_source_files *source);

/* Judges by the current file's first bytes. */
enum fg_content fg_source_content(const struct fg_source_files *source);

/*
 * Copies the current file to a temporary one, for a reader that needs a path after we have looked
 * into a pipe. The caller opens it, unlinks it at once and frees the path.
 */
char *fg_source_spool(struct fg_source_files *source);

void fg_source_close(struct fg_source_files *source);

#endif
