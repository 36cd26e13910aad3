/* The segments of one of a store's tables, for a program that only reads. */
#ifndef FG_STORE_TABLES_READER_H
#define FG_STORE_TABLES_READER_H

#include "store/tables/catalog.h"

struct fg_store_reader {
	fg_segment_list live; /* oldest first */
	int lock;	      /* from fg_store_start_reading() */
};

/*
 * The segments can be read until it is closed, whatever writers do meanwhile. Dies if one is
 * missing or has the wrong size. It leaves out what was copied in from another store and is not
 * yet joined; fg_merge_if_unlocked() sees to that.
 */
void fg_store_reader_open(struct fg_store_reader *segments, const char *store,
			  const struct fg_stored_table *table);
void fg_store_reader_close(struct fg_store_reader *segments);

#endif
