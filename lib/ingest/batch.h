/*
 * Rows on their way into a store. They are checked, cleared of secrets and written aside as they
 * are read. At the end, those that the store lacks join an update.
 */
#ifndef FG_INGEST_BATCH_H
#define FG_INGEST_BATCH_H

#include "ingest/multiset.h"
#include "ingest/renames.h"
#include "ingest/row_redactor.h"
#include "ingest/run_ids.h"
#include "store/tables/update.h"

/* By table. */
struct fg_row_counts {
	long offered[FG_TABLES], added[FG_TABLES];
};

struct fg_batch_table {
	struct fg_segment_writer out;
	struct fg_row_encoder speller;
	struct fg_row_multiset fresh; /* the rows that are not known to be stored */
	fg_segment_list written;      /* once the reading is over */
};

struct fg_batch {
	bool joining;	 /* as in struct fg_duplicates */
	fg_time horizon; /* runs from before it are left out; FG_NO_TIME at first */

	struct fg_update *update;
	struct fg_row_counts *counts;
	struct fg_batch_table tables[FG_TABLES];
	struct fg_job_index *forgotten;
	struct fg_run_ids names;
	struct fg_renames renames;
	struct fg_row_redactor clearer;
};

/* The update must not change until the batch is finished. The batch adds to `counts`. */
void fg_batch_open(struct fg_batch *batch, struct fg_update *update, struct fg_row_counts *counts);

/* Each reads one input: a file, or all that a catalog lists. */
void fg_batch_read(struct fg_batch *batch, const struct fg_stored_table *table, const char *path);
void fg_batch_read_catalog(struct fg_batch *batch, const struct fg_catalog *catalog);

/* Puts the new rows into the update, says what was left out and why, and releases the batch. */
void fg_batch_finish(struct fg_batch *batch);

#endif
