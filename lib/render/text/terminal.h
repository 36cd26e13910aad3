/* Lines of text for a terminal or a log: measured, cut or wrapped, and inert. */
#ifndef FG_RENDER_TEXT_TERMINAL_H
#define FG_RENDER_TEXT_TERMINAL_H

#include "base/buf.h"

#include <stdbool.h>

enum fg_style { FG_PLAIN, FG_BOLD, FG_DIM, FG_RED, FG_YELLOW, FG_GREEN };

struct fg_screen {
	size_t columns, rows;
	bool colour;
	struct fg_buf text;
	size_t column, lines; /* used so far */
};

/* An empty screen with the size of standard output, in colour if that is welcome there. */
struct fg_screen fg_screen_of_output(void);

/* These make `text` printable first. No line may begin with untrusted text. */
void fg_screen_put(struct fg_screen *screen, enum fg_style style, const char *text);
void fg_screen_putf(struct fg_screen *screen, enum fg_style style, const char *format, ...)
	FG_PRINTF(3, 4);

/* As much of the text's start, or of its end, as fits on the line with `spare` columns left. */
void fg_screen_put_start(struct fg_screen *screen, enum fg_style style, const char *text);
void fg_screen_put_end(struct fg_screen *screen, enum fg_style style, const char *text,
		       size_t spare);

/* Breaks the text between words, indenting the later lines, and ends the last line. */
void fg_screen_wrap(struct fg_screen *screen, enum fg_style style, const char *text, size_t indent);

/* Ends the line, counting the rows that a terminal needs for it. */
void fg_screen_end_line(struct fg_screen *screen);

#endif
