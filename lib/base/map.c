#include "base/map.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { LOOK_AHEAD = 2 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
	__extension__ unsigned __int128 product = hash ^ word;

	product *= 0x9e3779b97f4a7c15U;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t mix_bytes(uint64_t hash, const char *bytes, size_t length)
{
	uint64_t word;

	for (; length >= sizeof(word); bytes += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
		word = __builtin_bswap64(word);
#endif
		hash = mix(hash, word);
	}
	for (word = 0; length; length--)
		word = word << 8 | (unsigned char)*bytes++;
	return mix(hash, word);
}

uint64_t fg_hash(uint64_t before, const void *key, size_t length)
{
	/* Keys are untrusted. An address, which varies between runs, keeps collisions unplanned. */
	static const char seed;

	return mix_bytes(mix((uintptr_t)&seed, length) ^ before, key, length);
}

uint64_t fg_stable_hash_number(uint64_t before, uint64_t number)
{
	return mix(before + 0x2545f4914f6cdd1dU, number);
}

uint64_t fg_stable_hash(uint64_t before, const void *bytes, size_t length)
{
	return mix_bytes(fg_stable_hash_number(before, length), bytes, length);
}

static uint32_t hash_bytes(const void *bytes, size_t length)
{
	return (uint32_t)fg_hash(0, bytes, length);
}

static uint32_t *slot_for(const struct fg_map *map, const void *bytes, size_t length, uint32_t hash)
{
	for (size_t at = hash;; at++) {
		uint32_t *slot = &map->slots[at & (map->slot_count - 1)];

		if (!*slot)
			return slot;
		const struct fg_map_key *key = &map->keys.items[*slot - 1];

		if (key->hash == hash && key->length == length &&
		    !memcmp(key->bytes, bytes, length))
			return slot;
	}
}

static void grow(struct fg_map *map)
{
	free(map->slots);
	map->slot_count = map->slot_count ? map->slot_count * 2 : 16;
	map->slots = fg_alloc(map->slot_count, sizeof(*map->slots));
	for (uint32_t i = 0; i < map->keys.count; i++) {
		const struct fg_map_key *key = &map->keys.items[i];

		*slot_for(map, key->bytes, key->length, key->hash) = i + 1;
	}
}

uint32_t fg_map_add(struct fg_map *map, const void *key, size_t length)
{
	uint32_t hash = hash_bytes(key, length);

	if (map->keys.count * 2 >= map->slot_count)
		grow(map);
	uint32_t *slot = slot_for(map, key, length, hash);

	if (!*slot) {
		char *copy = memcpy(fg_resize(NULL, length + 1, 1), key, length);

		copy[length] = '\0';
		FG_PUSH(map->keys, (struct fg_map_key){ copy, (uint32_t)length, hash });
		*slot = (uint32_t)map->keys.count;
	}
	return *slot - 1;
}

static inline bool is_key_at(const struct fg_map *map, uint32_t next, const void *key,
			     size_t length)
{
	if (next + LOOK_AHEAD < map->keys.count) {
		const struct fg_map_key *soon = &map->keys.items[next + LOOK_AHEAD];

		__builtin_prefetch(soon->bytes);
		__builtin_prefetch(soon->bytes + soon->length);
	}
	return next < map->keys.count && map->keys.items[next].length == length &&
	       !memcmp(map->keys.items[next].bytes, key, length);
}

uint32_t fg_map_add_after(struct fg_map *map, uint32_t previous, const void *key, size_t length)
{
	return is_key_at(map, previous + 1, key, length) ? previous + 1
							 : fg_map_add(map, key, length);
}

uint32_t fg_map_find_after(const struct fg_map *map, uint32_t previous, const void *key,
			   size_t length)
{
	return is_key_at(map, previous + 1, key, length) ? previous + 1
							 : fg_map_find(map, key, length);
}

uint32_t fg_map_adds(struct fg_map *map, const char *key)
{
	return fg_map_add(map, key, strlen(key));
}

bool fg_map_add_new(struct fg_map *map, const void *key, size_t length)
{
	uint32_t known = fg_map_count(map);

	return fg_map_add(map, key, length) == known;
}

bool fg_map_adds_new(struct fg_map *map, const char *key)
{
	return fg_map_add_new(map, key, strlen(key));
}

uint32_t fg_map_find(const struct fg_map *map, const void *key, size_t length)
{
	return map->slots ? *slot_for(map, key, length, hash_bytes(key, length)) - 1 : FG_NONE;
}

uint32_t fg_map_finds(const struct fg_map *map, const char *key)
{
	return fg_map_find(map, key, strlen(key));
}

uint32_t fg_map_addf(struct fg_map *map, const char *format, ...)
{
	struct fg_buf key = { 0 };

	FG_BUF_ADD_VARARGS(&key, format);
	uint32_t number = fg_map_add(map, fg_buf_text(&key), key.length);

	fg_buf_release(&key);
	return number;
}

uint32_t fg_map_findf(const struct fg_map *map, const char *format, ...)
{
	struct fg_buf key = { 0 };

	FG_BUF_ADD_VARARGS(&key, format);
	uint32_t number = fg_map_find(map, fg_buf_text(&key), key.length);

	fg_buf_release(&key);
	return number;
}

const char *fg_map_key(const struct fg_map *map, uint32_t number)
{
	return map->keys.items[number].bytes;
}

uint32_t fg_map_count(const struct fg_map *map)
{
	return (uint32_t)map->keys.count;
}

static int by_key(const void *a, const void *b)
{
	return fg_natural_compare((*(const struct fg_map_key *const *)a)->bytes,
				  (*(const struct fg_map_key *const *)b)->bytes);
}

uint32_t *fg_map_sorted(const struct fg_map *map)
{
	const struct fg_map_key **keys = fg_alloc(map->keys.count, sizeof(*keys));
	uint32_t *numbers = fg_alloc(map->keys.count, sizeof(*numbers));

	for (size_t i = 0; i < map->keys.count; i++)
		keys[i] = &map->keys.items[i];
	fg_sort(keys, map->keys.count, sizeof(*keys), by_key);
	for (size_t i = 0; i < map->keys.count; i++)
		numbers[i] = (uint32_t)(keys[i] - map->keys.items);
	free(keys);
	return numbers;
}

void fg_map_release(struct fg_map *map)
{
	for (size_t i = 0; i < map->keys.count; i++)
		free(map->keys.items[i].bytes);
	free(map->keys.items);
	free(map->slots);
	*map = (struct fg_map){ 0 };
}
