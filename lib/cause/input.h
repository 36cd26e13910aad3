/*
 * One input of fg-cause, as a series of text files: the input itself, perhaps compressed, or the
 * members of an archive. Trouble does not end the program, so that the other inputs are still read.
 */
#ifndef FG_CAUSE_INPUT_H
#define FG_CAUSE_INPUT_H

#include "io/archive.h"

enum fg_content { FG_LOG_CONTENT, FG_RECORDS_CONTENT, FG_MANIFEST_CONTENT };

/* It points into itself, so it must not be moved while it is open. */
struct fg_cause_input {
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
void fg_cause_input_open(struct fg_cause_input *input, const char *path);

/* Moves to the next file, skipping an archive's binary ones. False at the end or on a problem. */
bool fg_cause_input_next(struct fg_cause_input *input);

/* Why the input could not be read so far, or NULL. It is valid until the input is closed. */
const char *fg_cause_input_problem(const struct fg_cause_input *input);

/* What the current file is, to judge by its first bytes. */
enum fg_content fg_cause_input_content(const struct fg_cause_input *input);

/*
 * Copies the current file to a temporary one, for a reader that needs a path after we have looked
 * into a pipe. The caller opens it, unlinks it at once and frees the path.
 */
char *fg_cause_input_spool(struct fg_cause_input *input);

void fg_cause_input_close(struct fg_cause_input *input);

#endif
