/*
 * Parses single lines of TAP, the Test Anything Protocol, for tap.c. A point is TAP's word for an
 * "ok" or "not ok" line, and a plan for "1..N".
 */
#ifndef FG_FORMATS_TAP_LINE_H
#define FG_FORMATS_TAP_LINE_H

#include "io/stream.h"
#include "reports/results.h"

enum fg_tap_kind {
	FG_TAP_OTHER,
	FG_TAP_BLANK,
	FG_TAP_COMMENT,
	FG_TAP_VERSION,
	FG_TAP_PLAN,
	FG_TAP_POINT,
	FG_TAP_BAIL_OUT
};

struct fg_tap_line {
	enum fg_tap_kind kind;
	size_t indent;
	long number;	  /* of a point or a plan, or -1 */
	bool ok;	  /* of a point */
	const char *rest; /* what follows the words and the number */
};

struct fg_tap_line fg_tap_line(const char *text);

struct fg_tap_point {
	enum fg_status status;
	int64_t microseconds;
	const char *reason; /* of a SKIP or TODO, or "" */
};

/* Replaces the contents of `name` with the point's description, less what varies between runs. */
struct fg_tap_point fg_tap_point(const struct fg_tap_line *line, struct fg_buf *name);

/* Whether the bytes in view are TAP, rather than a log that only has some TAP in it. */
bool fg_is_tap(const struct fg_stream *in);

#endif
