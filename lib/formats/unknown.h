/*
 * Tells a test report in a format that we do not read from the other XML and JSON that a build
 * leaves, for registry.c. Such a file may hold a failure, so it must not be passed over in silence.
 */
#ifndef FG_FORMATS_UNKNOWN_H
#define FG_FORMATS_UNKNOWN_H

#include "io/stream.h"

/* Whether the bytes in view give tests with their outcomes. */
bool fg_looks_like_report(const struct fg_stream *in);

#endif
