/*
 * A strip is a test's recent history as a string with one character, or mark, for each run, oldest
 * first: "..x..F.". fg-stats writes it, and reports, tickets and fg-explain print it with a legend.
 */
#ifndef FG_RENDER_RECORD_STRIP_H
#define FG_RENDER_RECORD_STRIP_H

#include <stddef.h>

struct fg_strip_mark {
	char mark;
	const char *meaning;
};

/* The legend. It ends with a mark of 0. */
extern const struct fg_strip_mark fg_strip_marks[];

struct fg_strip_text {
	char text[61];
};

/* The last `runs` marks, or as many as fit. Any other byte becomes "?", so it needs no escaping. */
struct fg_strip_text fg_strip_text(const char *strip, size_t runs);

#endif
