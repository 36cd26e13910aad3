/* A segment: one immutable file of a table's rows. */
#ifndef FG_STORE_SEGMENTS_SEGMENT_H
#define FG_STORE_SEGMENTS_SEGMENT_H

#include "io/files.h"
#include "store/segments/job_index.h"

#define FG_SEGMENT_SUFFIX ".tsv.zst"

/* A compressed file of rows that never changes. It owns its strings and its index. */
struct fg_segment {
	char *name;		     /* its SHA-256 and the suffix */
	char *path;		     /* where it can be read now */
	long size, length;	     /* packed and unpacked; 0 if no catalog gives them */
	struct fg_atomic_file aside; /* its path is NULL unless the segment awaits a commit */
	struct fg_job_index *index;  /* NULL until somebody needs it */
};

typedef FG_ARRAY(struct fg_segment) fg_segment_list;

/* One that is in its place in the store. */
struct fg_segment fg_segment_named(const char *store, const struct fg_stored_table *table,
				   const char *name);

/* Both also remove the file of a segment that was never committed. */
void fg_segment_release(struct fg_segment *segment);
void fg_segment_list_release(fg_segment_list *list);

void fg_segment_open(struct fg_table *rows, const struct fg_stored_table *table,
		     const struct fg_segment *segment);

/*
 * NULL, or what is wrong with the file, as in "is missing". It is read only if `thorough`;
 * otherwise its size must do. The second call dies of the problem, and names the remedy.
 */
const char *fg_segment_problem(const struct fg_segment *segment, bool thorough);
void fg_segment_verify(const struct fg_segment *segment, bool thorough);

#endif
