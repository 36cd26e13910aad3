/*
 * Reads a stream line by line, for the formats that are text: TAP and go test -json. Unlike
 * io/lines.h it never dies, and it cuts a long line instead of refusing it.
 */
#ifndef FG_FORMATS_COMMON_LINE_READER_H
#define FG_FORMATS_COMMON_LINE_READER_H

#include "base/buf.h"
#include "io/stream.h"

/* Set `in`, and leave the rest zero. */
struct fg_line_reader {
	struct fg_stream *in;
	struct fg_buf line;  /* valid UTF-8, with no line end, and cut at 1 MB */
	struct fg_buf bytes; /* the same line as it was written, perhaps with NULs */
	long number;
	bool unended; /* no line end followed `line` */
};

/* Moves to the next line. Returns false at the end. */
bool fg_line_reader_next(struct fg_line_reader *lines);
void fg_line_reader_release(struct fg_line_reader *lines);

#endif
