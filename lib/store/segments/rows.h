/*
 * The rows of the store's two tables: observations (one for each result of a test) and manifests
 * (one for each CI job and report). This file has each table's description, the canonical TSV
 * encoding of a row, and the keys by which rows and jobs are compared. The segment writer and
 * lib/ingest use it. A value that cannot be parsed ends the program, with the row's place.
 *
 * A job key is the job's workflow, run, attempt and matrix cell, as TSV fields joined by tabs.
 */
#ifndef FG_STORE_SEGMENTS_ROWS_H
#define FG_STORE_SEGMENTS_ROWS_H

#include "base/map.h"
#include "records/observation.h"

enum { FG_OBSERVATIONS, FG_MANIFESTS, FG_TABLES };

struct fg_stored_table {
	int number; /* its index in fg_stored_tables */
	const char *name;
	const char *folder; /* relative to the store */
	const struct fg_column *columns;
	/* Appends the bytes that distinguish a row from the other rows of its job. */
	void (*add_key)(struct fg_buf *key, const struct fg_table *row);
};

extern const struct fg_stored_table fg_stored_observations, fg_stored_manifests;
extern const struct fg_stored_table *const fg_stored_tables[FG_TABLES];

/* The columns that describe a row's job, in canonical form. The encoder owns the strings. */
struct fg_encoded_job {
	char *columns; /* all of them, each followed by a tab */
	size_t length;
	char *key;     /* the job key */
	char *variant; /* the job key, followed by the branch, the commit and the fork */
	size_t variant_length;
	fg_time time;
	uint32_t number; /* for the caller to use; FG_NONE at first */
};

/*
 * Encodes rows. A job has many rows, so its columns are parsed once and cached. Zero it to start.
 */
struct fg_row_encoder {
	struct fg_buf line; /* the last row in canonical form, with its line end */

	/* The cache: `jobs` is indexed by the number of the job's unparsed columns in the map. */
	struct fg_buf last_raw;
	struct fg_map raw_columns;
	FG_ARRAY(struct fg_encoded_job) jobs;
	uint32_t last;
};

/*
 * Both return the row's job, which is valid until the next call. The first encodes only the job's
 * columns; the second also puts the whole row in `line`.
 */
struct fg_encoded_job *fg_row_encode_job(struct fg_row_encoder *encoder,
					 const struct fg_table *row);
struct fg_encoded_job *fg_row_encode(struct fg_row_encoder *encoder, const struct fg_table *row);
void fg_row_encoder_release(struct fg_row_encoder *encoder);

/*
 * Replaces the cached job of the last row by the job of `renamed`, a copy of that row with another
 * run id or attempt. Later rows of the same job are then encoded with that.
 */
struct fg_encoded_job *fg_row_reencode_job(struct fg_row_encoder *encoder,
					   const struct fg_table *renamed);

/* The length of the prefix of a job key that identifies its run: the workflow and the run id. */
size_t fg_run_key_length(const char *job);

/* Whether the two hashes may name the same commit. Either may be abbreviated, or empty. */
bool fg_commits_agree(const char *a, const char *b);

#endif
