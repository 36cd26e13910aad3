/* The few lines of a log that say why its job failed. */
#ifndef FG_CAUSE_LOG_EXCERPT_H
#define FG_CAUSE_LOG_EXCERPT_H

#include <stddef.h>

/* All the lines of an excerpt, each with a line end, take no more bytes than this. */
#define FG_EXCERPT_SIZE 6000

struct fg_excerpt_line {
	long line;  /* counted from 1 */
	char *text; /* UTF-8 on one line, without timestamp, colours or secrets; "##[error]" stays
		     */
};

struct fg_excerpt {
	struct fg_excerpt_line *lines; /* in the log's order, with gaps */
	size_t count;
	size_t error; /* index of the line most likely to be the real error; 0 when count is 0 */
};

void fg_excerpt_release(struct fg_excerpt *excerpt);

#endif
