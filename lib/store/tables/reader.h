/*
 * Read-only access to one table of a store: the list of its segments, the files that hold its rows
 * (store/segments/segment.h). No writer deletes them while the reader is open. It is for programs
 * that only read, such as fg-stats, and does not wait for the writers' lock.
 */
#ifndef FG_STORE_TABLES_READER_H
#define FG_STORE_TABLES_READER_H

#include "store/tables/catalog.h"

struct fg_store_reader {
	fg_segment_list live; /* oldest first */
	int lock;	      /* from fg_store_start_reading() */
};

/*
 * Lists the segments of the newest catalog, or none if the folder is not a store. Dies if a segment
 * is missing or has the wrong size, a catalog is damaged, or the table folders hold a stray .tsv
 * file.
 *
 * If another store's files were copied over this one, as a CI cache may do, the rows of only one of
 * the two are listed until they are merged. fg_merge_if_unlocked() in ingest/merge.h does that.
 */
void fg_store_reader_open(struct fg_store_reader *reader, const char *store,
			  const struct fg_stored_table *table);
void fg_store_reader_close(struct fg_store_reader *reader);

#endif
