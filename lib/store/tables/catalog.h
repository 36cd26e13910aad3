/*
 * A catalog: the list of the segments (files of rows) and tombstones (files that name deleted runs)
 * that make up a store at one moment. Catalogs are immutable. Every change writes a new one with a
 * higher generation, and renaming that into place is the commit. This file only parses and prints
 * them, for inventory.h and update.h.
 */
#ifndef FG_STORE_TABLES_CATALOG_H
#define FG_STORE_TABLES_CATALOG_H

#include "store/layout.h"
#include "store/segments/segment.h"

struct fg_catalog {
	char *path;			   /* NULL if it has no file */
	long generation;		   /* how many commits led to it */
	fg_segment_list tables[FG_TABLES]; /* oldest first */
	fg_strings forgotten;		   /* the names of the tombstones that have been applied */
	fg_strings removed; /* replaced segments that await deletion; relative paths */
};

/* Reads the catalog file `name`. Returns false, and leaves `catalog` empty, if it is damaged. */
bool fg_catalog_read(struct fg_catalog *catalog, const char *store, const char *name);

/* Adds the text of its file. */
void fg_catalog_format(struct fg_buf *out, const struct fg_catalog *catalog);

void fg_catalog_release(struct fg_catalog *catalog);

#endif
