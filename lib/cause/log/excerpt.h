/*
 * The excerpt of a log: the few lines that say why its job failed. It is what the rules judge, and
 * what a ticket quotes.
 */
#ifndef FG_CAUSE_LOG_EXCERPT_H
#define FG_CAUSE_LOG_EXCERPT_H

#include "cause/log/passing_log.h"
#include "cause/log/snippets.h"

/* All the lines of an excerpt, each with a line end, take no more bytes than this. */
#define FG_EXCERPT_SIZE 6000

struct fg_excerpt_line {
	long line;  /* counted from 1 */
	char *text; /* one line of UTF-8, without timestamp, colours or secrets */
};

struct fg_excerpt {
	struct fg_excerpt_line *lines; /* in the log's order, with gaps */
	size_t count;
	size_t error; /* index of the line most likely to be the real error; 0 when count is 0 */
};

/* Fills in `excerpt`. A line counts for less if it is also in `passing`, which may be empty. */
void fg_excerpt_choose(struct fg_excerpt *excerpt, const struct fg_snippets *snippets,
		       const struct fg_passing_log *passing);
void fg_excerpt_release(struct fg_excerpt *excerpt);

#endif
