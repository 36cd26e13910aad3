/*
 * What the pass over a log keeps for the excerpt: raw bytes around the first and the last few lines
 * of each sign. So memory is bounded, and a flood of one kind of line cannot push out another.
 */
#ifndef FG_CAUSE_LOG_SCENES_H
#define FG_CAUSE_LOG_SCENES_H

#include "base/buf.h"
#include "cause/log/excerpt.h"
#include "cause/log/signs.h"

#include <stdint.h>

enum {
	FG_SCENES_EACH_END = 32,
	FG_LINE_VIEW = 2048, /* a longer line is looked at in pieces */
};

struct fg_scene {
	struct fg_buf bytes;
	uint64_t offset;   /* of `bytes` in the log */
	size_t start, end; /* of the line, or piece of a line, in `bytes` */
	long line, step;
	unsigned sign;
	bool aftermath;
	bool from_start, to_end; /* `bytes` reach that end of the log */
};

struct fg_scenes {
	struct fg_sign_scenes {
		struct fg_scene first[FG_SCENES_EACH_END], last[FG_SCENES_EACH_END];
		size_t firsts, lasts; /* `last` is a ring, so its count goes on growing */
	} of[FG_SIGNS];
};

/* The shapes of a passing log's lines, as a Bloom filter. Zero it to start; free `bits`. */
struct fg_passing {
	uint8_t *bits;
};

void fg_passing_add(struct fg_passing *passing, uint64_t shape);
bool fg_passing_has(const struct fg_passing *passing, uint64_t shape);

/* The place for another scene of the sign. It may hold an old one, whose memory can be reused. */
struct fg_scene *fg_scenes_next(struct fg_scenes *scenes, unsigned sign);

/* Makes room for the first errors of a new step, when the steps so far have passed. */
void fg_scenes_thin(struct fg_scenes *scenes);
void fg_scenes_release(struct fg_scenes *scenes);

/* A scene of sign 0 is the end of a log that never said which step failed. */
void fg_excerpt_choose(struct fg_excerpt *excerpt, const struct fg_scenes *scenes,
		       const struct fg_passing *passing);

#endif
