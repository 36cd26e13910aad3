/* The files in which the job indexes of a store's segments are kept. The lock must be held. */
#ifndef FG_STORE_SEGMENTS_INDEX_FILE_H
#define FG_STORE_SEGMENTS_INDEX_FILE_H

#include "store/segments/segment.h"

/* Sets the segment's index from its file, if there is a sound one, and says whether it did. */
bool fg_index_file_read(const char *store, const struct fg_stored_table *table,
			struct fg_segment *segment);

/* Gives every segment its index. One that is missing or damaged is rebuilt. */
void fg_index_files_load(const char *store, const struct fg_stored_table *table,
			 fg_segment_list *segments);

/* Writes the files that the segments' indexes lack, and removes those of all other segments. */
void fg_index_files_save(const char *store, const struct fg_stored_table *table,
			 const fg_segment_list *segments);

#endif
