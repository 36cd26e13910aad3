/*
 * The job index of a segment (segment.h): one entry for each CI job that has rows in it. With it a
 * writer can tell which segments a change affects without reading them. It can always be rebuilt
 * from the segment. This file builds, prints and parses an index; index_file.h keeps it on disk.
 */
#ifndef FG_STORE_SEGMENTS_JOB_INDEX_H
#define FG_STORE_SEGMENTS_JOB_INDEX_H

#include "store/segments/rows.h"

/* An entry: the rows of one job that have the same branch and commit. Text is escaped as in TSV. */
struct fg_stored_job {
	const char *key; /* the job key; see rows.h */
	const char *branch, *commit;
	bool fork;
	fg_time earliest, latest; /* of the rows whose time is known and plausible */
	long rows;
	uint64_t sum;	     /* of its results' hashes, so that their order does not matter */
	const char *reports; /* the ids of its reports, each followed by a space */
};

struct fg_job_index {
	char *text; /* holds the strings of `jobs` */
	FG_ARRAY(struct fg_stored_job) jobs;
};

/* Returns NULL if the text is not a job index. Free the result with fg_job_index_free(). */
struct fg_job_index *fg_job_index_parse(const char *text);
void fg_job_index_free(struct fg_job_index *index);

/* These append the text form: its header line, and the line for one entry. */
void fg_job_index_header(struct fg_buf *out);
void fg_job_index_line(struct fg_buf *out, const struct fg_stored_job *job);

/* Builds an index from rows. Zero it to start. */
struct fg_job_index_builder {
	struct fg_map variants, reports;
	FG_ARRAY(struct fg_partial_job) jobs;
	uint32_t last;
	struct fg_buf key;
};

/* Adds the row that `encoder` has just encoded. */
void fg_job_index_add_row(struct fg_job_index_builder *builder,
			  const struct fg_row_encoder *encoder, const struct fg_table *row);

/* Returns the index, which the caller frees, and resets the builder. */
struct fg_job_index *fg_job_index_finish(struct fg_job_index_builder *builder);

#endif
