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
	const uint32_t place[] = { pair.job, pair.row / BLOCK_BITS };

	if (!set->blocks.count || memcmp(place, set->last_place, sizeof(place)) != 0) {
		memcpy(set->last_place, place, sizeof(place));
		set->last_block = fg_map_add(&set->places, place, sizeof(place));
	}
	if (set->last_block == set->blocks.count)
		FG_PUSH(set->blocks, (struct fg_pair_block){ { 0 } });
	return set_bit(set, set->last_block, pair.row, true);
}

static uint32_t find_block(const struct fg_pair_set *set, struct fg_pair pair)
{
	const uint32_t place[] = { pair.job, pair.row / BLOCK_BITS };

	return fg_map_find(&set->places, place, sizeof(place));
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
	fg_map_release(&set->places);
	free(set->blocks.items);
}

long fg_pair_counts_add(struct fg_pair_counts *repeats, struct fg_pair pair)
{
	if (fg_pair_set_add(&repeats->seen, pair))
		return 0;
	uint32_t number = fg_map_add(&repeats->repeated, &pair, sizeof(pair));

	if (number == repeats->counts.count)
		FG_PUSH(repeats->counts, 0);
	return ++repeats->counts.items[number];
}

void fg_pair_counts_clear(struct fg_pair_counts *repeats)
{
	fg_pair_set_release(&repeats->seen);
	fg_map_release(&repeats->repeated);
	free(repeats->counts.items);
	*repeats = (struct fg_pair_counts){ 0 };
}
