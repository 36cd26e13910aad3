/*
 * Read-only access to one table of a store: the list of its segments, which no writer deletes while
 * the reader is open. It is for programs that only read, such as fg-stats, and does not wait for
 * the writers' lock.
 */
#ifndef FG_STORE_TABLES_READER_H
#define FG_STORE_TABLES_READER_H

#include "store/tables/catalog.h"

struct fg_store_reader {
	fg_segment_list live; /* oldest first */
	int lock;	      /* from fg_store_start_reading() */
};

/*
 * A folder that is not a store has no segments. It dies if one is missing or has the wrong size. It
 * leaves out what was copied in from another store; call fg_merge_if_unlocked() first to include
 * that.
 */
void fg_store_reader_open(struct fg_store_reader *reader, const char *store,
			  const struct fg_stored_table *table);
void fg_store_reader_close(struct fg_store_reader *reader);

#endif
