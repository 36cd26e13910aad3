/* Writes rows to new segments, which stay aside until an update commits them. */
#ifndef FG_STORE_SEGMENTS_WRITER_H
#define FG_STORE_SEGMENTS_WRITER_H

#include "store/segments/segment.h"
#include "store/segments/zstd_writer.h"

/* Of text. A reader can then pass over old history, and a change rewrites little. */
#define FG_SEGMENT_LIMIT (48L << 20)

struct fg_segment_writer {
	long limit;    /* a new segment starts once one is this long */
	bool thorough; /* as in struct fg_zstd_writer */
	long rows;

	const struct fg_stored_table *table;
	char *folder;
	struct fg_zstd_writer file;
	long length; /* of the open file, or 0 if there is none */
	struct fg_job_index_builder tally;
	fg_segment_list written;
};

/* `limit` and `thorough` may be changed before the first row. */
void fg_segment_writer_open(struct fg_segment_writer *out, const char *store,
			    const struct fg_stored_table *table);

/* Writes the row that `speller` has just spelt. Dies of one that is too long to be read again. */
void fg_segment_write(struct fg_segment_writer *out, const struct fg_row_encoder *speller,
		      const struct fg_table *row);

/* Returns the segments, each with its index. There are none if there were no rows. */
fg_segment_list fg_segment_writer_close(struct fg_segment_writer *out);

#endif
