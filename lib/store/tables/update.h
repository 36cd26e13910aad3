/*
 * A transaction on a store's tables. New segments (files of rows) are written to temporary files.
 * Readers see none of the change until the commit, and all of it afterwards, even if the writer is
 * killed or the disk fills. lib/ingest and store/maintenance make every change through it. The
 * caller holds the store's lock throughout, and errors end the program.
 */
#ifndef FG_STORE_TABLES_UPDATE_H
#define FG_STORE_TABLES_UPDATE_H

#include "store/segments/writer.h"
#include "store/tables/baseline.h"
#include "store/tables/inventory.h"

struct fg_update {
	const char *store;
	struct fg_inventory found; /* its catalog is the one that is being changed */
	bool changed;		   /* the commit must write a new catalog */
	bool purges; /* rows are deleted for good, so saved sweeps and caches must lose them too */
	struct fg_baseline baseline;
	enum { FG_KEEP_BASELINE, FG_RELIST_BASELINE, FG_REMOVE_BASELINE } for_baseline;
};

/* `store` must outlive the update. It deletes the temporary files that a killed writer left. */
void fg_update_begin(struct fg_update *update, const char *store);

/* Commits what has changed, deletes the files that no reader needs, and releases the update. */
void fg_update_commit(struct fg_update *update);

/*
 * The table's segments, with the changes so far; the update owns the list. The second call also
 * loads their job indexes (store/segments/job_index.h).
 */
fg_segment_list *fg_update_segments(struct fg_update *update, const struct fg_stored_table *table);
fg_segment_list *fg_update_indexed(struct fg_update *update, const struct fg_stored_table *table);

/* Adds new segments at the end of the table, and takes ownership of `written`. */
void fg_update_append(struct fg_update *update, const struct fg_stored_table *table,
		      fg_segment_list written);

/* Replaces the segments in [start, end) with one that has all their rows. */
void fg_update_concatenate(struct fg_update *update, const struct fg_stored_table *table,
			   size_t start, size_t end);

/*
 * For a catalog in `found` whose rows have been merged: marks its files for deletion at the commit,
 * and releases it.
 */
void fg_update_retire(struct fg_update *update, struct fg_catalog *catalog);

/* Selects rows to delete. Only the segments with a job that `may_match` are read. */
struct fg_row_filter {
	bool (*may_match)(void *context, const struct fg_stored_job *job);
	bool (*matches)(void *context, const struct fg_encoded_job *job,
			const struct fg_table *row);
	void *context;
};

/* Rewrites the segments that have matching rows, and returns how many rows it deleted. */
long fg_update_filter(struct fg_update *update, const struct fg_stored_table *table,
		      const struct fg_row_filter *filter);

#endif
