/*
 * One input of fg-cause, as a series of text files: the input itself, perhaps compressed, or the
 * members of an archive. Trouble does not end the program, so that the other inputs are still read.
 */
#ifndef FG_CAUSE_SOURCE_H
#define FG_CAUSE_SOURCE_H

#include "io/archive.h"

enum fg_content { FG_LOG_CONTENT, FG_RECORDS_CONTENT, FG_MANIFEST_CONTENT };

/* It points into itself, so it must not be moved while it is open. */
struct fg_source_files {
	const char *name;	  /* of the input, for messages */
	const char *member;	  /* the current file's path in an archive; NULL if it is in none */
	struct fg_stream *stream; /* of the current file, in UTF-8 */

	/* Private. */
	int fd;
	struct fg_stream file;
	struct fg_archive layers[FG_ARCHIVE_DEPTH_LIMIT + 1];
	int depth;
	char *open_problem;
};

/* `path` must outlive the input; "-" is standard input. */
void fg_source_open(struct fg_source_files *source, const char *path);

/* Moves to the next file, passing over an archive's binary ones. False at the end or on a problem.
 */
bool fg_source_next(struct fg_source_files *source);

/* Why the input could not be read so far, or NULL. It is valid until the input is closed. */
const char *fg_source_problem(const struct fg_source_files *source);

/* What the current file is, to judge by its first bytes. */
enum fg_content fg_source_content(const struct fg_source_files *source);

/*
 * Copies the current file to a temporary one, for a reader that needs a path after we have looked
 * into a pipe. The caller opens it, unlinks it at once and frees the path.
 */
char *fg_source_spool(struct fg_source_files *source);

void fg_source_close(struct fg_source_files *source);

#endif
