/*
 * The one hash map. It interns keys: it numbers them 0, 1, 2, ... in order of arrival, and callers
 * keep their values in arrays under those numbers. Zero it to start. Keys are copied, may hold any
 * bytes, and stay where they are until the map is released. The functions whose verb ends in "s"
 * take a C string.
 */
#ifndef FG_BASE_MAP_H
#define FG_BASE_MAP_H

#include "base/alloc.h"
#include "base/buf.h"

#include <stdbool.h>
#include <stdint.h>

/* No number: the result for a key that is absent. */
#define FG_NONE UINT32_MAX

struct fg_map_key {
	char *bytes;
	uint32_t length, hash;
};

struct fg_map {
	FG_ARRAY(struct fg_map_key) keys;
	uint32_t *slots; /* a key's number plus one, or 0 */
	size_t slot_count;
};

/* The key's number; a new key gets the old value of fg_map_count(). */
uint32_t fg_map_add(struct fg_map *map, const void *key, size_t length);
uint32_t fg_map_adds(struct fg_map *map, const char *key);

/* For a map that serves as a set: adds the key, and returns whether it was new. */
bool fg_map_add_new(struct fg_map *map, const void *key, size_t length);
bool fg_map_adds_new(struct fg_map *map, const char *key);

/*
 * The same as fg_map_add(), but it first tries the key numbered `previous` + 1, without hashing.
 * That is quicker where keys recur in their first order, as tests do from run to run.
 */
uint32_t fg_map_add_after(struct fg_map *map, uint32_t previous, const void *key, size_t length);

/* The key's number, or FG_NONE. `previous` is a hint, as in fg_map_add_after(). */
uint32_t fg_map_find(const struct fg_map *map, const void *key, size_t length);
uint32_t fg_map_finds(const struct fg_map *map, const char *key);
uint32_t fg_map_find_after(const struct fg_map *map, uint32_t previous, const void *key,
			   size_t length);

/* fg_map_adds() and fg_map_finds() for a key of several parts, which printf() would spell. */
uint32_t fg_map_addf(struct fg_map *map, const char *format, ...) FG_PRINTF(2, 3);
uint32_t fg_map_findf(const struct fg_map *map, const char *format, ...) FG_PRINTF(2, 3);

/* The key with that number, followed by a NUL. */
const char *fg_map_key(const struct fg_map *map, uint32_t number);
uint32_t fg_map_count(const struct fg_map *map);

/* All numbers, in the natural order of their keys. The caller frees them. */
uint32_t *fg_map_sorted(const struct fg_map *map);
void fg_map_release(struct fg_map *map);

/* The map's own hash, which differs between processes. `before` is 0, or a hash to continue. */
uint64_t fg_hash(uint64_t before, const void *key, size_t length);

/* As quick, and the same on every machine. Stores keep its results, so it must never change. */
uint64_t fg_stable_hash(uint64_t before, const void *bytes, size_t length);
uint64_t fg_stable_hash_number(uint64_t before, uint64_t number);

#endif
