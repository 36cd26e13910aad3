/*
 * What a store's folders hold, sorted by the newest catalog. Files that it does not know came from
 * another store that was copied over this one, or from a writer that was killed before its commit.
 */
#ifndef FG_STORE_TABLES_INVENTORY_H
#define FG_STORE_TABLES_INVENTORY_H

#include "store/tables/catalog.h"

struct fg_inventory {
	const char *store;
	long format;
	struct fg_catalog catalog; /* the newest; empty, with no path, if there is none */

	/* These hold rows that the catalog may lack. */
	struct fg_catalog format1; /* the segments of format 1 */
	FG_ARRAY(struct fg_catalog)
	foreign;		   /* other stores' catalogs, and unlisted segments singly */
	fg_strings new_tombstones; /* by name */

	fg_strings old_catalogs, old_segments; /* the paths of what is no longer needed */
	fg_strings damaged_catalogs, strays;   /* paths; a stray is a table that no store wrote */
};

/* `store` must outlive it. The caller holds the store's lock, or has started reading. */
void fg_inventory_read(struct fg_inventory *inventory, const char *store);
void fg_inventory_release(struct fg_inventory *inventory);

/* Dies, naming the remedy, of a damaged catalog or a stray table. */
void fg_inventory_verify(const struct fg_inventory *inventory);

/* Whether the catalog tells the whole story. */
bool fg_inventory_is_merged(const struct fg_inventory *inventory);
bool fg_inventory_has_format1(const struct fg_inventory *inventory);

/* Each catalog with rows in turn, the newest first, and then NULL. */
struct fg_catalog *fg_inventory_part(struct fg_inventory *inventory, size_t number);

#endif
