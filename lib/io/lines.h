/*
 * Reads a text file line by line. Tables, JSON Lines, settings and the quarantine list are all read
 * through it. The file may be compressed, and its lines may end in LF, CRLF or CR. A file that
 * cannot be read ends the program.
 */
#ifndef FG_IO_LINES_H
#define FG_IO_LINES_H

#include "base/buf.h"

#include <stdbool.h>
#include <stdint.h>

#define FG_LINE_LIMIT ((size_t)64 << 20)

/* So many bytes past a line's end may be read, so that it can be searched in steps. */
enum { FG_LINE_PADDING = 16 };

struct fg_lines {
	const char *name; /* for messages */
	long number;	  /* of the current line, from 1 */
	char *text;	  /* without its end or a byte order mark; writable until the next call */
	size_t length;
	bool unfinished;   /* the file ended before this line did */
	bool may_hold_nul; /* if false, the line has no NUL byte */
	bool had_cr;	   /* its end was CRLF or CR, which we never write */

	/* Private, except that the store may set `is_segment`. */
	struct fg_decompressor *decompressor;
	int fd;
	struct fg_buf pending;
	size_t at;
	char line_end;
	int64_t unpacked;
	bool at_end, warned;
	bool holds_rows; /* it is a table, which may compress very well and be no bomb */
	bool is_segment; /* it is one of a store's own files, so is never taken for a bomb */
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

/* Moves to the next line, and returns false at the end. */
bool fg_lines_next(struct fg_lines *in);
void fg_lines_close(struct fg_lines *in);

/* Warns, once for a file, if the line is not UTF-8: a name in it would match no other. */
void fg_lines_check_encoding(struct fg_lines *in);

/* Dies with "NAME:LINE: " and the message. */
_Noreturn void fg_lines_die(const struct fg_lines *in, const char *format, ...) FG_PRINTF(2, 3);

#endif
