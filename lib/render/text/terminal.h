/* Lines of text for a terminal or a log: measured, cut or wrapped, and inert. */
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
	struct fg_buf text;
	size_t column, lines; /* used so far */
};

/* An empty screen with the size of standard output, in colour if that is welcome there. */
struct fg_terminal fg_terminal_for_stdout(void);

/* These make `text` printable first. No line may begin with untrusted text. */
void fg_terminal_put(struct fg_terminal *screen, enum fg_style style, const char *text);
void fg_terminal_putf(struct fg_terminal *screen, enum fg_style style, const char *format, ...)
	FG_PRINTF(3, 4);

/* As much of the text's start, or of its end, as fits on the line with `spare` columns left. */
void fg_terminal_put_head(struct fg_terminal *screen, enum fg_style style, const char *text);
void fg_terminal_put_tail(struct fg_terminal *screen, enum fg_style style, const char *text,
			  size_t spare);

/* Breaks the text between words, indenting the later lines, and ends the last line. */
void fg_terminal_wrap(struct fg_terminal *screen, enum fg_style style, const char *text,
		      size_t indent);

/* Ends the line, counting the rows that a terminal needs for it. */
void fg_terminal_end_line(struct fg_terminal *screen);

#endif
