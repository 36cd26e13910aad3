/* Which failures count; see --signature in fg-bisect(1). */
#ifndef FG_BISECT_WANTED_H
#define FG_BISECT_WANTED_H

#include "base/text.h"

/* Stands for the signatures that a sweep's record gives. */
#define FG_WANTED_KNOWN "known"

/* Dies on an entry that is empty, or that starts as a signature does and is none. */
void fg_wanted_check(const fg_strings *wanted);

/*
 * Whether the failure has one of the signatures or holds one of the texts; true if there are none.
 * Without a `message`, any line of the `output` may have the signature.
 */
bool fg_wanted_matches(const fg_strings *wanted, const char *message, const char *detail,
		       const char *output);

#endif
