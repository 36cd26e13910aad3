/* Which commits of a range hold which. Commits are numbered from 0, parents before children. */
#ifndef FG_BISECT_ANCESTRY_H
#define FG_BISECT_ANCESTRY_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

typedef FG_ARRAY(size_t) fg_commit_numbers;

struct fg_ancestor {
	fg_commit_numbers parents;
	fg_commit_numbers brought; /* what a merge holds that its first parent does not */
	uint64_t *held;		   /* a bit for each commit up to itself */
};

typedef FG_ARRAY(struct fg_ancestor) fg_ancestry;

void fg_ancestry_add(fg_ancestry *ancestry, const size_t *parents, size_t parent_count);
void fg_ancestry_release(fg_ancestry *ancestry);

/* Whether `other` is `commit` or one of its ancestors. */
bool fg_ancestry_holds(const fg_ancestry *ancestry, size_t commit, size_t other);

/* Gives each commit the sum of `values` over all that it holds. */
void fg_ancestry_sum(const fg_ancestry *ancestry, const double *values, double *sums);

#endif
