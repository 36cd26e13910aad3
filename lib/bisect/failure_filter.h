/*
 * The filter that fg-bisect --signature sets, so that unrelated failures do not mislead a search.
 * It is a list whose entries are failure signatures, or texts that the failure must contain.
 */
#ifndef FG_BISECT_FAILURE_FILTER_H
#define FG_BISECT_FAILURE_FILTER_H

#include "base/text.h"

/* An entry that stands for the signatures in a sweep's record; regression.h replaces it. */
#define FG_FAILURE_FILTER_KNOWN "known"

/* An entry that every failure matches. */
#define FG_FAILURE_FILTER_ANY "any"

enum { FG_FAILURE_FILTER_DIGITS = 16 }; /* of a signature's hash */

/*
 * The first entry that is empty, or that starts like a signature and is none. NULL if all are
 * valid.
 */
const char *fg_failure_filter_invalid(const fg_strings *filter);

/*
 * Whether the failure matches any entry, or the filter is empty. If `message` is "", any line of
 * the `output` may match.
 */
bool fg_failure_filter_matches(const fg_strings *filter, const char *message, const char *detail,
			       const char *output);

#endif
