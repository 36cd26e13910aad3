/*
 * The job index: a list of the jobs in one segment, so that a writer can tell which segments
 * concern it without reading them. It can be rebuilt from the segment. See flakeguard-store(5).
 */
#ifndef FG_STORE_SEGMENTS_JOB_INDEX_H
#define FG_STORE_SEGMENTS_JOB_INDEX_H

#include "store/segments/rows.h"

/* The rows of one job that have the same branch and commit. Its text is escaped as in TSV. */
struct fg_stored_job {
	const char *key; /* as in struct fg_encoded_job */
	const char *branch, *commit;
	bool fork;
	fg_time earliest, latest; /* leaving out the times that are missing or wrong */
	long rows;
	uint64_t sum;	     /* of the hashes of its results, so their order does not matter */
	const char *reports; /* the ids of its reports, each followed by a space */
};

struct fg_job_index {
	char *text; /* holds the strings of `jobs` */
	FG_ARRAY(struct fg_stored_job) jobs;
};

/* Returns NULL if the text is no job index. */
struct fg_job_index *fg_job_index_parse(const char *text);
void fg_job_index_free(struct fg_job_index *index);

/* Adds the header, and a job's line. */
void fg_job_index_header(struct fg_buf *out);
void fg_job_index_line(struct fg_buf *out, const struct fg_stored_job *job);

/* Makes an index from rows. Zero it to start. */
struct fg_job_index_builder {
	struct fg_map variants, reports;
	FG_ARRAY(struct fg_partial_job) jobs;
	uint32_t last;
	struct fg_buf key;
};

/* Counts the row that `speller` has just spelt. */
void fg_job_index_add_row(struct fg_job_index_builder *tally, const struct fg_row_encoder *speller,
			  const struct fg_table *row);

/* Returns the index, and leaves the tally ready for another. */
struct fg_job_index *fg_job_index_finish(struct fg_job_index_builder *tally);

#endif
