/*
 * A catalog lists the segments that make up a store at one moment. Every change writes a new one,
 * and its rename is the commit. See flakeguard-store(5).
 */
#ifndef FG_STORE_TABLES_CATALOG_H
#define FG_STORE_TABLES_CATALOG_H

#include "store/layout.h"
#include "store/segments/segment.h"

struct fg_catalog {
	char *path;			   /* NULL if it is not read from a file */
	long generation;		   /* how many commits led to it */
	fg_segment_list tables[FG_TABLES]; /* oldest first */
	fg_strings forgotten;		   /* the names of the tombstones that it obeys */
	fg_strings removed; /* segments, by their paths in the store, that wait to be deleted */
};

/* Returns false, and leaves `catalog` empty, if the file is damaged. */
bool fg_catalog_read(struct fg_catalog *catalog, const char *store, const char *name);
void fg_catalog_format(struct fg_buf *out, const struct fg_catalog *catalog);
void fg_catalog_release(struct fg_catalog *catalog);

#endif
