/*
 * Test runners copy their tests' output into XML unchecked. libxml2's own recovery loses data, so
 * what XML forbids is replaced before the parser sees it. libxml2 also holds a CDATA section whole
 * and reads it slowly, so a section's contents are passed on as ordinary text.
 */
#ifndef FG_REPORTS_SCRUB_H
#define FG_REPORTS_SCRUB_H

#include "io/stream.h"

enum fg_scrub {
	FG_SCRUB_UTF8,	   /* controls, references to them and bad UTF-8 become U+FFFD */
	FG_SCRUB_CONTROLS, /* for other encodings based on ASCII: the first two become "?" */
};

struct fg_scrubber {
	enum fg_scrub mode;
	bool keeps_cdata; /* for encodings in which "]" can be half a character */
	enum { FG_IN_MARKUP, FG_IN_CDATA, FG_IN_COMMENT, FG_IN_INSTRUCTION } place;
};

enum { FG_SCRUB_ROOM = 12 };

/* Gives up to `room` bytes, which is at least FG_SCRUB_ROOM, from the stream. Returns 0 at its end.
 */
size_t fg_scrub(struct fg_stream *in, struct fg_scrubber *scrubber, char *out, size_t room);

#endif
