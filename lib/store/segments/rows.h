/* The two tables that a store keeps: how a row is spelt there, and what makes two rows the same. */
#ifndef FG_STORE_SEGMENTS_ROWS_H
#define FG_STORE_SEGMENTS_ROWS_H

#include "base/map.h"
#include "records/observation.h"

enum { FG_OBSERVATIONS, FG_MANIFESTS, FG_TABLES };

struct fg_stored_table {
	int number; /* its place in fg_stored_tables */
	const char *name;
	const char *folder; /* under the store */
	const struct fg_column *columns;
	/* Adds the bytes that tell a row from the others of its job. */
	void (*add_key)(struct fg_buf *key, const struct fg_table *row);
};

extern const struct fg_stored_table fg_stored_observations, fg_stored_manifests;
extern const struct fg_stored_table *const fg_stored_tables[FG_TABLES];

/* What follows dies on a value that cannot be read. */

/* Replaces the contents of `out`. */
void fg_row_key(struct fg_buf *out, const struct fg_stored_table *table,
		const struct fg_table *row);

/* What one spelling of the job's columns comes to. */
struct fg_encoded_job {
	char *columns; /* as the store spells them, each with its tab */
	size_t length;
	char *key;     /* workflow, run, attempt and cell, as one line of TSV without its end */
	char *variant; /* the key, then the branch, the commit and the fork, in the same way */
	size_t variant_length;
	fg_time time;
	uint32_t number; /* the caller's to set; FG_NONE at first */
};

/* Zero it to start. A job has many rows, so its columns are parsed once for them all. */
struct fg_row_encoder {
	struct fg_buf line; /* the last row as the store spells it, with its line end */

	struct fg_buf given;
	struct fg_map spellings;
	FG_ARRAY(struct fg_encoded_job) jobs;
	uint32_t last;
};

/* The row's job, valid until the next call. The second also sets `line`. */
struct fg_encoded_job *fg_row_encode_job(struct fg_row_encoder *speller,
					 const struct fg_table *row);
struct fg_encoded_job *fg_row_encode(struct fg_row_encoder *speller, const struct fg_table *row);
void fg_row_encoder_release(struct fg_row_encoder *speller);

/* From now on, spells the job of the last row as the job of `renamed`. */
struct fg_encoded_job *fg_row_reencode_job(struct fg_row_encoder *speller,
					   const struct fg_table *renamed);

/* The length of the start of a job's key that has its workflow and its run. */
size_t fg_run_key_length(const char *job);

/* Whether both may name one commit: either may be shortened, or unknown. */
bool fg_commits_agree(const char *a, const char *b);

#endif
