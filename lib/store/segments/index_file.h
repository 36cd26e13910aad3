/*
 * The on-disk cache of job indexes (job_index.h), with one file for each segment (segment.h). A
 * file that is missing or damaged is rebuilt from its segment, so the cache may be deleted at any
 * time. An update uses it, with the store's lock held.
 */
#ifndef FG_STORE_SEGMENTS_INDEX_FILE_H
#define FG_STORE_SEGMENTS_INDEX_FILE_H

#include "store/segments/segment.h"

/*
 * Loads the segment's index from its file. Returns false, and deletes the file, if it is unusable.
 */
bool fg_index_file_read(const char *store, const struct fg_stored_table *table,
			struct fg_segment *segment);

/* Loads or rebuilds the index of each segment that lacks one. */
void fg_index_files_load(const char *store, const struct fg_stored_table *table,
			 fg_segment_list *segments);

/* Writes the loaded indexes that have no file yet, and deletes the files of all other segments. */
void fg_index_files_save(const char *store, const struct fg_stored_table *table,
			 const fg_segment_list *segments);

#endif
