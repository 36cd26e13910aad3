/*
 * Rows on their way into one of the store's tables. They are checked and written aside as they are
 * read; the store changes only at the commit. The store's lock must be held throughout.
 *
 * Rows merge as multisets: of rows that are alike, the store ends up with as many as the input that
 * has most. Within an input they are different tests that share a name; across inputs, one job
 * twice.
 */
#ifndef FG_STORE_BATCH_H
#define FG_STORE_BATCH_H

#include "store/horizon.h"
#include "store/renames.h"
#include "store/segments.h"

/* When and on what code the batch says that a job ran. */
struct fg_batch_job {
	fg_time earliest, latest;
	uint32_t commit;
	long rows; /* that are fresh before the store is consulted */
	bool compared, pruned;
};

struct fg_batch {
	long offered, added, pruned; /* rows */

	struct fg_segments segments;
	struct fg_packer file;
	struct fg_map jobs, rows, commits;
	FG_ARRAY(struct fg_batch_job) facts; /* by job */
	struct fg_pairs fresh;		     /* the rows not known to be stored */
	struct fg_repeats repeats; /* within the input, or the store, that is being read */
	struct fg_row_speller speller;
	struct fg_renames renames;
	struct fg_buf key;
	bool warned;
};

void fg_batch_open(struct fg_batch *batch, const char *store, const struct fg_stored_table *table);
void fg_batch_read(struct fg_batch *batch, const char *path);

/* Notes the times of its runs; and, once all batches have, leaves out the runs that are too old. */
void fg_batch_note_ages(const struct fg_batch *batch, struct fg_run_ages *ages);
void fg_batch_prune(struct fg_batch *batch, struct fg_run_ages *ages, fg_time horizon);

/* Stores the rows that are new, sets `added`, and releases all else. */
void fg_batch_commit(struct fg_batch *batch);

#endif
