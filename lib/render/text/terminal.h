/*
 * Builds text for a terminal or a CI log: coloured where that is welcome, and truncated or wrapped
 * to the width. Control characters in the text are made harmless. The result collects in a buffer,
 * so that a caller can measure it and lay it out again before printing it.
 */
#ifndef FG_RENDER_TEXT_TERMINAL_H
#define FG_RENDER_TEXT_TERMINAL_H

#include "base/buf.h"

#include <stdbool.h>

enum fg_style {
	FG_STYLE_PLAIN,
	FG_STYLE_BOLD,
	FG_STYLE_DIM,
	FG_STYLE_RED,
	FG_STYLE_YELLOW,
	FG_STYLE_GREEN
};

struct fg_terminal {
	size_t columns, rows;
	bool colour;
	struct fg_buf text;   /* the caller prints and releases it */
	size_t column, lines; /* the cursor's column, and the rows used so far */
};

/* An empty buffer with the size of standard output. COLUMNS, LINES and NO_COLOR are obeyed. */
struct fg_terminal fg_terminal_for_stdout(void);

/* A line must not begin with untrusted text, which a CI runner could take for a command. */
void fg_terminal_put(struct fg_terminal *terminal, enum fg_style style, const char *text);
void fg_terminal_putf(struct fg_terminal *terminal, enum fg_style style, const char *format, ...)
	FG_PRINTF(3, 4);

/*
 * These cut the text to fit the line: the first keeps its start, and the second keeps its end and
 * leaves `spare` columns free.
 */
void fg_terminal_put_head(struct fg_terminal *terminal, enum fg_style style, const char *text);
void fg_terminal_put_tail(struct fg_terminal *terminal, enum fg_style style, const char *text,
			  size_t spare);

/* Breaks the text between words, indenting the later lines, and ends the last line. */
void fg_terminal_wrap(struct fg_terminal *terminal, enum fg_style style, const char *text,
		      size_t indent);

/* Ends the line, counting the rows that a terminal needs for it. */
void fg_terminal_end_line(struct fg_terminal *terminal);

#endif
