/* The commits between a good one and a bad one, as the repository around us has them. */
#ifndef FG_BISECT_SPAN_H
#define FG_BISECT_SPAN_H

#include "base/map.h"
#include "bisect/search.h"

struct fg_span_commit {
	const char *hash;
	char *subject;
	long position; /* from 1, parents first; 0 for a good end */
};

/* Commits have the same numbers here, in `hashes` and in the search. The bad one is last. */
struct fg_span {
	char *good, *bad; /* whole hashes */
	FG_ARRAY(struct fg_span_commit) commits;
	struct fg_map hashes;
	long suspects;
	size_t good_end; /* the good commit; if that is no parent of a suspect, one that is */
};

/* Reads the range and adds it to `search`. Dies, with the remedy, if it cannot be searched. */
void fg_span_read(struct fg_span *span, const char *good, const char *bad,
		  struct fg_search *search);

/* Whether a submodule is at another commit at the bad end than at the good one. */
bool fg_span_moves_submodule(const struct fg_span *span);
void fg_span_release(struct fg_span *span);

#endif
