/*
 * Ingestion: adding a batch of rows to a store so that each result counts once, however often it is
 * offered. This is the entry to lib/ingest, for `fg-store add` and for merge.h. Errors end the
 * program, and then nothing is stored.
 *
 * As rows are read, their secrets are redacted (row_redactor.h), their runs get unique ids
 * (run_ids.h), those that a build cache replayed are marked (replayed_rows.h), and they are written
 * to temporary segments (files of rows). At the end, dedupe.h drops those that the store already
 * has, and the rest go into the update, the transaction that the caller commits.
 */
#ifndef FG_INGEST_BATCH_H
#define FG_INGEST_BATCH_H

#include "ingest/multiset.h"
#include "ingest/renames.h"
#include "ingest/replayed_rows.h"
#include "ingest/row_redactor.h"
#include "ingest/run_ids.h"
#include "store/tables/update.h"

/* How many rows were read and how many were new, by table. */
struct fg_row_counts {
	long offered[FG_TABLES], added[FG_TABLES];
};

struct fg_batch_table {
	struct fg_segment_writer out;
	struct fg_row_encoder encoder;
	struct fg_row_multiset unstored; /* the rows not yet found in the store */
	fg_segment_list written;	 /* the temporary segments, once all is read */
};

struct fg_batch {
	bool merging;	/* the input is another store; false at first */
	fg_time cutoff; /* older runs are left out; FG_NO_TIME at first */

	struct fg_update *update;
	struct fg_row_counts *counts;
	struct fg_batch_table tables[FG_TABLES];
	struct fg_job_index *forgotten;
	struct fg_map former_runs;
	struct fg_run_ids run_ids;
	struct fg_renames renames;
	struct fg_replayed_rows replayed;
	struct fg_row_redactor redactor;
};

/*
 * The caller may then set `merging` and `cutoff`, but must not change the update until the batch is
 * finished. The batch adds to `counts`.
 */
void fg_batch_open(struct fg_batch *batch, struct fg_update *update, struct fg_row_counts *counts);

/* Each reads one input: a file ("-" for standard input), or all the segments of a catalog. */
void fg_batch_read(struct fg_batch *batch, const struct fg_stored_table *table, const char *path);
void fg_batch_read_catalog(struct fg_batch *batch, const struct fg_catalog *catalog);

/* Reads the ids of stored runs that the rows replace; see reports/convert/former_runs.h. */
void fg_batch_read_former_runs(struct fg_batch *batch, const char *path);

/* Puts the new rows into the update, warns of what was left out, and releases the batch. */
void fg_batch_finish(struct fg_batch *batch);

#endif
