#include "bisect/ancestry.h"

#include <stdlib.h>

enum { WORD = 64 };

void fg_ancestry_add(fg_ancestry *ancestry, const size_t *parents, size_t parent_count)
{
	size_t number = ancestry->count;
	struct fg_ancestor commit = { .held = fg_alloc(number / WORD + 1, sizeof(uint64_t)) };

	for (size_t i = 0; i < parent_count; i++) {
		const uint64_t *held = ancestry->items[parents[i]].held;

		FG_PUSH(commit.parents, parents[i]);
		for (size_t word = 0; word <= parents[i] / WORD; word++) {
			for (uint64_t fresh = i ? held[word] & ~commit.held[word] : 0; fresh;
			     fresh &= fresh - 1)
				FG_PUSH(commit.brought,
					word * WORD + (size_t)__builtin_ctzll(fresh));
			commit.held[word] |= held[word];
		}
	}
	commit.held[number / WORD] |= UINT64_C(1) << number % WORD;
	FG_PUSH(*ancestry, commit);
}

void fg_ancestry_release(fg_ancestry *ancestry)
{
	for (size_t i = 0; i < ancestry->count; i++) {
		free(ancestry->items[i].parents.items);
		free(ancestry->items[i].brought.items);
		free(ancestry->items[i].held);
	}
	free(ancestry->items);
}

bool fg_ancestry_holds(const fg_ancestry *ancestry, size_t commit, size_t other)
{
	return other <= commit && ancestry->items[commit].held[other / WORD] >> other % WORD & 1;
}

void fg_ancestry_sum(const fg_ancestry *ancestry, const double *values, double *sums)
{
	for (size_t i = 0; i < ancestry->count; i++) {
		const struct fg_ancestor *commit = &ancestry->items[i];

		sums[i] = values[i] + (commit->parents.count ? sums[commit->parents.items[0]] : 0);
		for (size_t j = 0; j < commit->brought.count; j++)
			sums[i] += values[commit->brought.items[j]];
	}
}
