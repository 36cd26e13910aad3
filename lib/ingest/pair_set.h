/*
 * A sparse bit set of (job, row) pairs of numbers, and a counter built on it. Jobs run much the
 * same tests, so the pairs cluster, and each takes a fraction of a byte. That lets a batch hold
 * millions of rows. multiset.h and renames.h use it. Zero either struct to start.
 */
#ifndef FG_INGEST_PAIR_SET_H
#define FG_INGEST_PAIR_SET_H

#include "base/map.h"

struct fg_pair {
	uint32_t job, row;
};

struct fg_pair_block {
	uint8_t bits[64];
};

struct fg_pair_set {
	struct fg_map block_keys;
	FG_ARRAY(struct fg_pair_block) blocks;
	long count;
	uint32_t last_key[2], last_block; /* where the last pair went */
};

/* Both return whether they changed the set. */
bool fg_pair_set_add(struct fg_pair_set *set, struct fg_pair pair);
bool fg_pair_set_remove(struct fg_pair_set *set, struct fg_pair pair);

bool fg_pair_set_has(const struct fg_pair_set *set, struct fg_pair pair);
void fg_pair_set_release(struct fg_pair_set *set);

/* Counts how often each pair has been added. It stays small while few pairs repeat. */
struct fg_pair_counts {
	struct fg_pair_set seen;
	struct fg_map repeated;
	FG_ARRAY(long) counts;
};

/* Counts the pair, and returns how often it was added before. */
long fg_pair_counts_add(struct fg_pair_counts *counter, struct fg_pair pair);

/* Releases its memory, and leaves it ready for use. */
void fg_pair_counts_clear(struct fg_pair_counts *counter);

#endif
