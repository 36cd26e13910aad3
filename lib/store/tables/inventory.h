/*
 * An inventory: every file in a store's table folders, classified against the newest catalog
 * (catalog.h). Files that this catalog does not list are "foreign": they came from another store
 * that was copied over this one, or from a writer that was killed before its commit.
 * lib/ingest/merge.h takes their rows in. Readers, updates and `fg-store check` all start from an
 * inventory.
 */
#ifndef FG_STORE_TABLES_INVENTORY_H
#define FG_STORE_TABLES_INVENTORY_H

#include "store/tables/catalog.h"

typedef FG_ARRAY(struct fg_catalog) fg_catalog_list;

struct fg_inventory {
	const char *store;
	long format;
	struct fg_catalog catalog; /* the newest; empty, with no path, if there is none */

	/* These may hold rows that the catalog lacks. */
	struct fg_catalog format1; /* the segments of format 1 */
	fg_catalog_list foreign;   /* other catalogs, and one for each unlisted segment */
	fg_strings new_tombstones; /* the names of those not yet applied */

	fg_strings old_catalogs, old_segments; /* paths of files that can be deleted */
	fg_strings damaged_catalogs, strays;   /* paths; a stray is a .tsv file of unknown origin */
};

/* `store` must outlive the inventory. The caller holds the writers' lock or the readers'. */
void fg_inventory_read(struct fg_inventory *inventory, const char *store);
void fg_inventory_release(struct fg_inventory *inventory);

/* Dies, naming the remedy, if there is a damaged catalog or a stray file. */
void fg_inventory_verify(const struct fg_inventory *inventory);

/* Whether there is nothing to merge: no foreign file, segment of format 1 or new tombstone. */
bool fg_inventory_is_merged(const struct fg_inventory *inventory);
bool fg_inventory_has_format1(const struct fg_inventory *inventory);

/* For iterating: number 0 is `catalog`, 1 is `format1`, and the foreign ones follow. Then NULL. */
struct fg_catalog *fg_inventory_catalog(struct fg_inventory *inventory, size_t number);

#endif
