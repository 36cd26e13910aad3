/*
 * A failure's message is an attribute, and may quote megabytes. libxml2 would hold it whole,
 * several times over, though only its start is used. So the rest is dropped before the parser sees
 * it.
 */
#ifndef FG_REPORTS_CLIP_H
#define FG_REPORTS_CLIP_H

#include <stdbool.h>
#include <stddef.h>

/* Where the last block ended. Zero it to start, and after a block that ends outside markup. */
struct fg_clipper {
	bool in_tag, dropping;
	char quote;    /* of the value that is open, or 0 */
	size_t length; /* of that value so far */
};

/* Shortens a block from fg_scrub() in place, and returns its new length, which may be 0. */
size_t fg_clip_values(struct fg_clipper *clipper, char *block, size_t length);

#endif
