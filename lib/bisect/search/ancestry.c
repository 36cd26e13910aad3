#include "bisect/search/ancestry.h"

#include <stdlib.h>

enum { WORD = 64 };

void fg_ancestry_add(fg_ancestry *ancestry, const size_t *parents, size_t parent_count)
{
	size_t number = ancestry->count;
	struct fg_ancestry_commit commit = { .ancestors = fg_alloc(number / WORD + 1,
								   sizeof(uint64_t)) };

	for (size_t i = 0; i < parent_count; i++) {
		const uint64_t *ancestors = ancestry->items[parents[i]].ancestors;

		FG_PUSH(commit.parents, parents[i]);
		for (size_t word = 0; word <= parents[i] / WORD; word++) {
			for (uint64_t fresh = i ? ancestors[word] & ~commit.ancestors[word] : 0;
			     fresh; fresh &= fresh - 1)
				FG_PUSH(commit.merged_in,
					word * WORD + (size_t)__builtin_ctzll(fresh));
			commit.ancestors[word] |= ancestors[word];
		}
	}
	commit.ancestors[number / WORD] |= UINT64_C(1) << number % WORD;
	FG_PUSH(*ancestry, commit);
}

void fg_ancestry_release(fg_ancestry *ancestry)
{
	for (size_t i = 0; i < ancestry->count; i++) {
		free(ancestry->items[i].parents.items);
		free(ancestry->items[i].merged_in.items);
		free(ancestry->items[i].ancestors);
	}
	free(ancestry->items);
}

bool fg_ancestry_contains(const fg_ancestry *ancestry, size_t commit, size_t other)
{
	return other <= commit &&
	       ancestry->items[commit].ancestors[other / WORD] >> other % WORD & 1;
}

void fg_ancestry_sum(const fg_ancestry *ancestry, const double *values, double *sums)
{
	for (size_t i = 0; i < ancestry->count; i++) {
		const struct fg_ancestry_commit *commit = &ancestry->items[i];

		sums[i] = values[i] + (commit->parents.count ? sums[commit->parents.items[0]] : 0);
		for (size_t j = 0; j < commit->merged_in.count; j++)
			sums[i] += values[commit->merged_in.items[j]];
	}
}
