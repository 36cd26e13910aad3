#include "ingest/pair_set.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BITS = sizeof(struct fg_pair_block) * 8 };

static bool set_bit(struct fg_pair_set *set, uint32_t block, uint32_t row, bool wanted)
{
	uint8_t *byte = &set->blocks.items[block].bits[row % BLOCK_BITS / 8];
	uint8_t bit = (uint8_t)(1U << row % 8);

	if (((*byte & bit) != 0) == wanted)
		return false;
	*byte ^= bit;
	set->count += wanted ? 1 : -1;
	return true;
}

bool fg_pair_set_add(struct fg_pair_set *set, struct fg_pair pair)
{
	const uint32_t key[] = { pair.job, pair.row / BLOCK_BITS };

	if (!set->blocks.count || memcmp(key, set->last_key, sizeof(key)) != 0) {
		memcpy(set->last_key, key, sizeof(key));
		set->last_block = fg_map_add(&set->block_keys, key, sizeof(key));
	}
	if (set->last_block == set->blocks.count)
		FG_PUSH(set->blocks, (struct fg_pair_block){ { 0 } });
	return set_bit(set, set->last_block, pair.row, true);
}

static uint32_t find_block(const struct fg_pair_set *set, struct fg_pair pair)
{
	const uint32_t key[] = { pair.job, pair.row / BLOCK_BITS };

	return fg_map_find(&set->block_keys, key, sizeof(key));
}

bool fg_pair_set_remove(struct fg_pair_set *set, struct fg_pair pair)
{
	uint32_t block = find_block(set, pair);

	return block != FG_NONE && set_bit(set, block, pair.row, false);
}

bool fg_pair_set_has(const struct fg_pair_set *set, struct fg_pair pair)
{
	uint32_t block = find_block(set, pair);

	return block != FG_NONE &&
	       set->blocks.items[block].bits[pair.row % BLOCK_BITS / 8] >> pair.row % 8 & 1;
}

void fg_pair_set_release(struct fg_pair_set *set)
{
	fg_map_release(&set->block_keys);
	free(set->blocks.items);
}

long fg_pair_counts_add(struct fg_pair_counts *counter, struct fg_pair pair)
{
	if (fg_pair_set_add(&counter->seen, pair))
		return 0;
	uint32_t number = fg_map_add(&counter->repeated, &pair, sizeof(pair));

	if (number == counter->counts.count)
		FG_PUSH(counter->counts, 0);
	return ++counter->counts.items[number];
}

void fg_pair_counts_clear(struct fg_pair_counts *counter)
{
	fg_pair_set_release(&counter->seen);
	fg_map_release(&counter->repeated);
	free(counter->counts.items);
	*counter = (struct fg_pair_counts){ 0 };
}
