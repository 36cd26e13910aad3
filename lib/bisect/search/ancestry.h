/*
 * The commit graph of a bisection's range, with a constant-time test for ancestry. Commits are
 * indexed from 0, parents before children. A commit "contains" itself and all of its ancestors.
 * Memory grows with the square of the number of commits, at one bit for each pair.
 */
#ifndef FG_BISECT_SEARCH_ANCESTRY_H
#define FG_BISECT_SEARCH_ANCESTRY_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

typedef FG_ARRAY(size_t) fg_ancestry_indexes;

struct fg_ancestry_commit {
	fg_ancestry_indexes parents;
	fg_ancestry_indexes merged_in; /* what a merge contains and its first parent does not */
	uint64_t *ancestors;	       /* a bit set of the commits that it contains */
};

/* Zero it to start. */
typedef FG_ARRAY(struct fg_ancestry_commit) fg_ancestry;

/* Appends a commit. Its parents must have been added. */
void fg_ancestry_add(fg_ancestry *ancestry, const size_t *parents, size_t parent_count);
void fg_ancestry_release(fg_ancestry *ancestry);

/* Whether `other` is `commit` or one of its ancestors. */
bool fg_ancestry_contains(const fg_ancestry *ancestry, size_t commit, size_t other);

/* Sets each commit's entry in `sums` to the sum of `values` over the commits that it contains. */
void fg_ancestry_sum(const fg_ancestry *ancestry, const double *values, double *sums);

#endif
