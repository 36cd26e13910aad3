/*
 * The range that fg-bisect searches: the commits between a good and a bad one, read from the
 * repository around the current folder. Each commit in the range is a suspect. Their parents
 * outside the range are taken to be good, and are called good ends.
 */
#ifndef FG_BISECT_RANGE_H
#define FG_BISECT_RANGE_H

#include "base/map.h"
#include "bisect/search/search.h"

struct fg_bisect_commit {
	const char *hash;
	char *subject;
	long position; /* from 1, parents first; 0 for a good end */
};

/* A commit has the same index in `commits`, in `hashes` and in the search. The bad one is last. */
struct fg_bisect_range {
	char *good, *bad; /* whole hashes */
	FG_ARRAY(struct fg_bisect_commit) commits;
	struct fg_map hashes;
	long suspects;	 /* how many */
	size_t good_end; /* index of the good commit, or of another good end if it is none */
};

/* Reads the range and adds it to `search`. Dies, with the remedy, if it cannot be searched. */
void fg_bisect_range_read(struct fg_bisect_range *range, const char *good, const char *bad,
			  struct fg_search *search);

/* Whether a submodule is at another commit at the bad end than at the good one. */
bool fg_bisect_range_moves_submodule(const struct fg_bisect_range *range);
void fg_bisect_range_release(struct fg_bisect_range *range);

#endif
