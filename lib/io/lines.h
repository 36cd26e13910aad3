/* Reads a text file line by line, whether plain or compressed. Trouble ends the program. */
#ifndef FG_IO_LINES_H
#define FG_IO_LINES_H

#include "base/buf.h"

#include <stdbool.h>
#include <stdint.h>

#define FG_LINE_LIMIT ((size_t)64 << 20)

struct fg_lines {
	const char *name; /* for messages */
	long number;	  /* of the current line, from 1 */
	char *text;	  /* without its end or a byte order mark; writable until the next call */
	size_t length;	  /* FG_SCAN_STEP more bytes are readable */
	bool unfinished;  /* the file ended before this line did */
	bool nul_ahead;	  /* if false, there is no NUL byte within the line */
	bool had_cr;	  /* its end was CRLF or CR, which we never write */

	struct fg_decompressor *layers;
	int fd;
	struct fg_read_ahead *ahead;
	struct fg_buf pending;
	size_t at;
	char line_end;
	int64_t unpacked;
	bool drained, warned;
	bool holds_rows; /* whose tracebacks may repeat, and so pack very well */
	bool is_segment; /* a store wrote it, so it may pack as well as it likes */
};

/* `path` must outlive the reader; "-" is standard input. */
void fg_lines_open(struct fg_lines *in, const char *path);

/*
 * The same for a table, which may also be UTF-16 with a byte order mark. Other files may not, since
 * we append to some, and others are also read by hooks and scripts.
 */
void fg_lines_open_table(struct fg_lines *in, const char *path);

/* The same for a copy of text in memory, such as a file that is built into the program. */
void fg_lines_open_text(struct fg_lines *in, const char *name, const char *text);

/* From now on a second thread reads and unpacks. For a file that will be read to its end. */
void fg_lines_read_ahead(struct fg_lines *in);
bool fg_lines_next(struct fg_lines *in);
void fg_lines_close(struct fg_lines *in);

/* Warns, once for a file, if the line is not UTF-8: a name in it would match no other. */
void fg_lines_check_encoding(struct fg_lines *in);

/* Dies with "NAME:LINE: " and the message. */
_Noreturn void fg_lines_die(const struct fg_lines *in, const char *format, ...) FG_PRINTF(2, 3);

#endif
