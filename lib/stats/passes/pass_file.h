/*
 * The format of the intermediate file between passes, which the manual calls the notes. It is the
 * concatenated output of every pass on every part, in any order. Each output is one section:
 *
 *	fg-stats-notes	PASS	FINGERPRINT
 *	KIND	FIELD...
 *	end	PART
 *
 * FINGERPRINT is a hash of the settings and PART is a hash of the input, so that outputs which do
 * not belong together are refused. Fields have the escapes of TSV, which unlike JSON keep every
 * byte of a test's name. Only the version that wrote a file reads it. pass_data.h has the kinds.
 */
#ifndef FG_STATS_PASSES_PASS_FILE_H
#define FG_STATS_PASSES_PASS_FILE_H

#include "io/lines.h"

#include <stdint.h>

/* These print a section's first and last line to standard output. */
void fg_pass_print_start(long pass, const char *fingerprint);
void fg_pass_print_end(uint32_t part);

/* Each appends a field to a line that the caller has begun with its kind. */
void fg_pass_put_text(struct fg_buf *line, const char *text);
void fg_pass_put_number(struct fg_buf *line, int64_t number);

/* A reader. Zero it and set `path`, which is read once for each pass and so cannot be a pipe. */
struct fg_pass_file {
	const char *path, *fingerprint;
	long pass;	   /* whose lines are wanted */
	long section_pass; /* of the section being read; 0 between sections */
	struct fg_lines lines;
	char *rest; /* the unread fields of the line, or NULL if there are none */
	struct fg_pass_parts {
		uint64_t count, sum; /* of their PART hashes */
	} seen, first;		     /* in this pass, and in pass 1 */
};

/* Starts on one pass's lines. Passes must be read in order from 1, and each to its end. */
void fg_pass_file_open(struct fg_pass_file *file, long pass, const char *fingerprint);

/*
 * Returns the kind of the next line, or closes the file and returns NULL. Dies unless the sections
 * are complete, have that fingerprint, and come from the same parts as those of pass 1.
 */
const char *fg_pass_file_next(struct fg_pass_file *file);

/* The line's next field. They die if there is none, or if a number is out of range. */
const char *fg_pass_file_text(struct fg_pass_file *file);
int64_t fg_pass_file_number(struct fg_pass_file *file, int64_t least, int64_t most);
uint32_t fg_pass_file_index(struct fg_pass_file *file, size_t count);

_Noreturn void fg_pass_file_damaged(const struct fg_pass_file *file);

#endif
