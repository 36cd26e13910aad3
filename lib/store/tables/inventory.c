#include "store/tables/inventory.h"

#include "base/sha256.h"
#include "store/store.h"
#include "store/tables/format1.h"

#include <stdlib.h>
#include <string.h>

/* Sets of segment paths: in the newest catalog, replaced by it, and in other catalogs. */
struct known_segments {
	struct fg_map live, removed, foreign;
};

static int newest_first(const void *a, const void *b)
{
	const struct fg_catalog *left = a, *right = b;

	return left->generation != right->generation
		       ? FG_COMPARE(right->generation, left->generation)
		       : strcmp(left->path, right->path);
}

static void read_catalogs(struct fg_inventory *inventory, fg_catalog_list *catalogs)
{
	fg_strings names = { 0 };
	struct fg_catalog catalog;

	fg_store_list(inventory->store, FG_STORE_CATALOGS, &names);
	for (size_t i = 0; i < names.count; i++) {
		if (!fg_sha256_is_file_name(names.items[i], ".tsv"))
			continue;
		if (fg_catalog_read(&catalog, inventory->store, names.items[i]))
			FG_PUSH(*catalogs, catalog);
		else
			FG_PUSH(inventory->damaged_catalogs,
				fg_format("%s/" FG_STORE_CATALOGS "/%s", inventory->store,
					  names.items[i]));
	}
	FG_SORT(*catalogs, newest_first);
	fg_strings_release(&names);
}

static void add_paths(struct fg_map *paths, const struct fg_catalog *catalog)
{
	for (int table = 0; table < FG_TABLES; table++)
		for (size_t i = 0; i < catalog->tables[table].count; i++)
			fg_map_adds(paths, catalog->tables[table].items[i].path);
}

static void add_removed_paths(struct fg_map *paths, const struct fg_inventory *inventory,
			      const struct fg_catalog *catalog)
{
	for (size_t i = 0; i < catalog->removed.count; i++) {
		const char *below = catalog->removed.items[i];
		char *path = fg_format("%s/%s", inventory->store, below);

		/* A store of format 1 that was copied over this one uses the same names again. */
		if (inventory->format > 1 || !fg_format1_is_segment(fg_file_name(below)))
			fg_map_adds(paths, path);
		free(path);
	}
}

static bool has(const struct fg_map *paths, const char *path)
{
	return fg_map_finds(paths, path) != FG_NONE;
}

/* Drops the segments that the newest catalog has replaced. Returns whether it lacks any other. */
static bool keep_unreplaced(struct fg_catalog *catalog, const struct known_segments *known)
{
	bool unknown = false;

	for (int table = 0; table < FG_TABLES; table++) {
		fg_segment_list *list = &catalog->tables[table];
		size_t kept = 0;

		for (size_t i = 0; i < list->count; i++) {
			if (has(&known->removed, list->items[i].path)) {
				fg_segment_release(&list->items[i]);
				continue;
			}
			unknown |= !has(&known->live, list->items[i].path);
			list->items[kept++] = list->items[i];
		}
		list->count = kept;
	}
	return unknown;
}

static void classify_catalogs(struct fg_inventory *inventory, struct known_segments *known)
{
	fg_catalog_list catalogs = { 0 };

	read_catalogs(inventory, &catalogs);
	if (catalogs.count)
		inventory->catalog = catalogs.items[0];
	add_paths(&known->live, &inventory->catalog);
	add_removed_paths(&known->removed, inventory, &inventory->catalog);
	for (size_t i = 1; i < catalogs.count; i++) {
		struct fg_catalog *other = &catalogs.items[i];

		if (keep_unreplaced(other, known)) {
			add_paths(&known->foreign, other);
			FG_PUSH(inventory->foreign, *other);
		} else {
			fg_strings_add(&inventory->old_catalogs, other->path);
			fg_catalog_release(other);
		}
	}
	free(catalogs.items);
}

static void classify_file(struct fg_inventory *inventory, const struct known_segments *known,
			  int table, const char *name)
{
	struct fg_segment segment =
		fg_segment_named(inventory->store, fg_stored_tables[table], name);
	struct fg_catalog alone = { 0 };

	if (has(&known->live, segment.path) || has(&known->foreign, segment.path)) {
		fg_segment_release(&segment);
	} else if (has(&known->removed, segment.path)) {
		fg_strings_add(&inventory->old_segments, segment.path);
		fg_segment_release(&segment);
	} else if (fg_format1_is_segment(name)) {
		FG_PUSH(inventory->format1.tables[table], segment);
	} else if (fg_sha256_is_file_name(name, FG_SEGMENT_SUFFIX)) {
		FG_PUSH(alone.tables[table], segment);
		FG_PUSH(inventory->foreign, alone);
	} else {
		if (strstr(name, ".tsv"))
			fg_strings_add(&inventory->strays, segment.path);
		fg_segment_release(&segment);
	}
}

static void classify_table(struct fg_inventory *inventory, const struct known_segments *known,
			   int table)
{
	fg_segment_list superseded = { 0 };
	fg_strings names = { 0 };

	fg_store_list(inventory->store, fg_stored_tables[table]->folder, &names);
	for (size_t i = 0; i < names.count; i++)
		classify_file(inventory, known, table, names.items[i]);
	fg_format1_sort(&inventory->format1.tables[table], &superseded);
	for (size_t i = 0; i < superseded.count; i++)
		fg_strings_add(&inventory->old_segments, superseded.items[i].path);
	fg_segment_list_release(&superseded);
	fg_strings_release(&names);
}

static void find_new_tombstones(struct fg_inventory *inventory)
{
	fg_strings names = { 0 };

	fg_store_list(inventory->store, FG_STORE_TOMBSTONES, &names);
	for (size_t i = 0; i < names.count; i++)
		if (fg_sha256_is_file_name(names.items[i], ".tsv") &&
		    !fg_strings_have(&inventory->catalog.forgotten, names.items[i]))
			fg_strings_add(&inventory->new_tombstones, names.items[i]);
	fg_strings_release(&names);
}

void fg_inventory_read(struct fg_inventory *inventory, const char *store)
{
	struct known_segments known = { 0 };

	*inventory = (struct fg_inventory){ .store = store, .format = fg_store_check(store) };
	classify_catalogs(inventory, &known);
	for (int table = 0; table < FG_TABLES; table++)
		classify_table(inventory, &known, table);
	find_new_tombstones(inventory);
	fg_map_release(&known.live);
	fg_map_release(&known.removed);
	fg_map_release(&known.foreign);
}

void fg_inventory_release(struct fg_inventory *inventory)
{
	fg_catalog_release(&inventory->catalog);
	fg_catalog_release(&inventory->format1);
	for (size_t i = 0; i < inventory->foreign.count; i++)
		fg_catalog_release(&inventory->foreign.items[i]);
	free(inventory->foreign.items);
	fg_strings_release(&inventory->new_tombstones);
	fg_strings_release(&inventory->old_catalogs);
	fg_strings_release(&inventory->old_segments);
	fg_strings_release(&inventory->damaged_catalogs);
	fg_strings_release(&inventory->strays);
}

void fg_inventory_verify(const struct fg_inventory *inventory)
{
	if (inventory->damaged_catalogs.count)
		fg_die("%s is damaged; run fg-store repair, which lists the segments again",
		       inventory->damaged_catalogs.items[0]);
	if (inventory->strays.count)
		fg_die("%s was not written by fg-store; move it out of the store, then give it to "
		       "fg-store add",
		       inventory->strays.items[0]);
}

bool fg_inventory_has_format1(const struct fg_inventory *inventory)
{
	return inventory->format1.tables[FG_OBSERVATIONS].count ||
	       inventory->format1.tables[FG_MANIFESTS].count;
}

bool fg_inventory_is_merged(const struct fg_inventory *inventory)
{
	return !fg_inventory_has_format1(inventory) && !inventory->foreign.count &&
	       !inventory->new_tombstones.count;
}

struct fg_catalog *fg_inventory_catalog(struct fg_inventory *inventory, size_t number)
{
	if (number < 2)
		return number ? &inventory->format1 : &inventory->catalog;
	return number - 2 < inventory->foreign.count ? &inventory->foreign.items[number - 2] : NULL;
}
