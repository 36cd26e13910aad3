/*
 * The pieces of a log that are kept while it streams by, from which the excerpt is chosen
 * afterwards. A snippet is the raw bytes around one line. Only the first and the last few of each
 * kind of line are kept, so memory is bounded, and a flood of one kind cannot push out another.
 */
#ifndef FG_CAUSE_LOG_SNIPPETS_H
#define FG_CAUSE_LOG_SNIPPETS_H

#include "base/buf.h"
#include "cause/log/line_kinds.h"

#include <stdint.h>

enum {
	FG_SNIPPETS_EACH_END = 32,
	FG_LINE_VIEW = 2048, /* a longer line is looked at in pieces */
};

struct fg_snippet {
	struct fg_buf bytes;
	uint64_t offset;   /* of `bytes` in the log */
	size_t start, end; /* of the line, or piece of a line, in `bytes` */
	long line, step;   /* their numbers in the log */
	unsigned kind;	   /* in fg_line_kinds; 0 is the end of a log that names no failed step */
	bool in_cleanup;   /* the job's script had ended */
	bool from_start, to_end; /* `bytes` reach that end of the log */
};

struct fg_snippets {
	struct fg_snippets_of_kind {
		struct fg_snippet first[FG_SNIPPETS_EACH_END], last[FG_SNIPPETS_EACH_END];
		size_t firsts, lasts; /* `last` is a ring, so its count goes on growing */
	} of[FG_LINE_KINDS];
};

/* The slot for another snippet of that kind. It may hold an old one, whose memory can be reused. */
struct fg_snippet *fg_snippets_next(struct fg_snippets *snippets, unsigned kind);

/* Makes room for the first errors of a new step, when the steps so far have passed. */
void fg_snippets_thin(struct fg_snippets *snippets);
void fg_snippets_release(struct fg_snippets *snippets);

#endif
