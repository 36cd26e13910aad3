/*
 * Writes rows to new segments (segment.h), and builds their job indexes. The segments are temporary
 * files until an update commits them; see store/tables/update.h. Errors end the program.
 */
#ifndef FG_STORE_SEGMENTS_WRITER_H
#define FG_STORE_SEGMENTS_WRITER_H

#include "store/segments/segment.h"
#include "store/segments/zstd_writer.h"

/*
 * The usual limit on a segment's uncompressed size. Small segments let a reader skip old history,
 * and keep down what a change must rewrite.
 */
#define FG_SEGMENT_LIMIT (48L << 20)

struct fg_segment_writer {
	long limit;	    /* a new segment starts once one is this long */
	bool compress_hard; /* as in struct fg_zstd_writer */
	long rows;	    /* how many have been written */

	/* Private, except that `table` may be read. */
	const struct fg_stored_table *table;
	char *folder;
	struct fg_zstd_writer file;
	long length; /* of the open file, or 0 if there is none */
	struct fg_job_index_builder builder;
	fg_segment_list written;
};

/* `limit` and `compress_hard` may be changed before the first row. */
void fg_segment_writer_open(struct fg_segment_writer *out, const char *store,
			    const struct fg_stored_table *table);

/* Writes the row that `encoder` has just encoded. Dies if it is too long to be read back. */
void fg_segment_write(struct fg_segment_writer *out, const struct fg_row_encoder *encoder,
		      const struct fg_table *row);

/* Returns the segments, which the caller then owns. There are none if there were no rows. */
fg_segment_list fg_segment_writer_close(struct fg_segment_writer *out);

#endif
