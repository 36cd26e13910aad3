/*
 * Collects the lines of one section of an explanation. Every line is redacted, shortened and made
 * printable as it is added, so the code that words a section can pass untrusted text as it is.
 */
#ifndef FG_EXPLAIN_WRITER_H
#define FG_EXPLAIN_WRITER_H

#include "explain/context.h"

/* The first byte of a line that is quoted from a traceback. */
#define FG_EXPLAIN_QUOTED '\t'

struct fg_explain_writer {
	const struct fg_explain_context *context;
	const struct fg_annotated_record *record; /* the context's */
	bool full;				  /* longer lists, and tracebacks */
	fg_strings lines;
};

/* Adds a line, unless it is empty. */
void fg_explain_say(struct fg_explain_writer *writer, const char *format, ...) FG_PRINTF(2, 3);

/* Adds `prefix` and `text` as a line, unless `text` is empty. */
void fg_explain_say_if(struct fg_explain_writer *writer, const char *prefix, const char *text);

/* Adds each line of a traceback as a quoted line. */
void fg_explain_quote(struct fg_explain_writer *writer, const char *traceback);

/*
 * A loop's condition for a list of `count` items: whether item `index` exists and is to be shown.
 * At the first that is left out, it adds a line that says how many remain.
 */
bool fg_explain_shows(struct fg_explain_writer *writer, size_t index, size_t count);

#endif
