/*
 * A segment: one immutable file of a table's rows, as TSV compressed with zstd, and named by its
 * SHA-256. A table is a list of segments, which a catalog records. Segments are written by
 * writer.h, and reached through store/tables/reader.h or store/tables/update.h.
 */
#ifndef FG_STORE_SEGMENTS_SEGMENT_H
#define FG_STORE_SEGMENTS_SEGMENT_H

#include "io/files.h"
#include "store/segments/job_index.h"

#define FG_SEGMENT_SUFFIX ".tsv.zst"

/* A segment in memory. It owns its strings and its index. */
struct fg_segment {
	char *name;			 /* its SHA-256 and the suffix */
	char *path;			 /* where it can be read now */
	long size, length;		 /* compressed and uncompressed bytes; 0 if unknown */
	struct fg_atomic_file temporary; /* its path is NULL unless it awaits a commit */
	struct fg_job_index *index;	 /* NULL until it is loaded */
	bool in_baseline;		 /* set only in an update; see store/tables/baseline.h */
};

typedef FG_ARRAY(struct fg_segment) fg_segment_list;

/* Describes a committed segment, without looking at its file. */
struct fg_segment fg_segment_named(const char *store, const struct fg_stored_table *table,
				   const char *name);

/* Both also delete the temporary file of a segment that was never committed. */
void fg_segment_release(struct fg_segment *segment);
void fg_segment_list_release(fg_segment_list *list);

/* Opens its rows for fg_table_next(). The segment must outlive `rows`. */
void fg_segment_open(struct fg_table *rows, const struct fg_stored_table *table,
		     const struct fg_segment *segment);

/*
 * Returns what is wrong with the file, such as "is missing", or NULL. Its checksum is checked only
 * if `read_it` is set; otherwise only its size is. fg_segment_verify() dies instead, and names the
 * remedy.
 */
const char *fg_segment_problem(const struct fg_segment *segment, bool read_it);
void fg_segment_verify(const struct fg_segment *segment, bool read_it);

/* Iterates over the jobs of segments whose indexes are loaded. Set `segments` and zero the rest. */
struct fg_job_cursor {
	const fg_segment_list *segments;
	size_t segment, job;
};

/* Returns NULL after the last. A job that is in several segments comes once for each. */
const struct fg_stored_job *fg_job_cursor_next(struct fg_job_cursor *cursor);

#endif
