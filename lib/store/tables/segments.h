/* The segments of one of a store's tables, for a program that only reads. */
#ifndef FG_STORE_TABLES_SEGMENTS_H
#define FG_STORE_TABLES_SEGMENTS_H

#include "store/tables/catalog.h"

struct fg_segments {
	fg_segment_list live; /* oldest first */
	int lock;	      /* from fg_store_start_reading() */
};

/*
 * The segments can be read until it is closed, whatever writers do meanwhile. Dies if one is
 * missing or has the wrong size. It leaves out what was copied in from another store and is not
 * yet joined; fg_join_if_free() sees to that.
 */
void fg_segments_open(struct fg_segments *segments, const char *store,
		      const struct fg_stored_table *table);
void fg_segments_close(struct fg_segments *segments);

#endif
