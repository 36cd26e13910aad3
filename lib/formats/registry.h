/*
 * The table of report formats. It alone decides whether a file is a test report, and of which kind.
 * A format is known by its number in the table, which is also its rank: when a job gives the same
 * results in two formats, the lower number counts. JUnit XML is first, as FG_JUNIT.
 */
#ifndef FG_FORMATS_REGISTRY_H
#define FG_FORMATS_REGISTRY_H

#include "io/stream.h"
#include "reports/results.h"

enum {
	FG_NO_FORMAT = -1,
	FG_JUNIT = 0,
	/* It only looks like a report. Reading it gives no results, and the warning that it is
	   unread. */
	FG_UNKNOWN_FORMAT = 30,
};

/* The format of a stream at its start, or FG_NO_FORMAT. It peeks, and consumes nothing. */
int fg_formats_detect(struct fg_stream *in);

/* The same for a file, which is not unpacked. One that cannot be read has no format. */
int fg_formats_detect_file(const char *path);

/* Whether the bytes in view start like XML of any kind. */
bool fg_formats_is_xml(const struct fg_stream *in);

/* The first format that claims the extension of the `length` bytes of `path`, or FG_NO_FORMAT. */
int fg_formats_by_extension(const char *path, size_t length);

/* As --formats spells it: "junit", "tap" and so on. NULL for a number past the last format. */
const char *fg_formats_name(int format);

/* Whether a file is the copy that fg-test's --marked-report writes. */
bool fg_formats_is_marked_file(const char *path);

/* See `own_parameters` in common/format.h. */
bool fg_formats_has_own_parameters(int format);

/* A bit for each format in a list such as "junit, go", or for all if it is empty. Dies if bad. */
unsigned fg_formats_named(const char *list);

/* Reads a stream from its start. The caller releases `report`, even if it has a `problem`. */
void fg_formats_read(struct fg_results *report, int format, struct fg_stream *in);

#endif
