/*
 * A change to a store's tables. New segments are written aside, and readers see none of the change
 * until the commit and all of it afterwards. The store's lock must be held throughout.
 */
#ifndef FG_STORE_TABLES_UPDATE_H
#define FG_STORE_TABLES_UPDATE_H

#include "store/segments/writer.h"
#include "store/tables/inventory.h"

struct fg_update {
	const char *store;
	struct fg_inventory found; /* its catalog is the one that is being changed */
	bool changed;
	bool destroys; /* rows go on purpose, so saved sweeps and caches must not keep them */
};

/* `store` must outlive it. It gives back the room of what a killed writer left. */
void fg_update_begin(struct fg_update *update, const char *store);

/* Commits what has changed, deletes the files that no reader needs, and releases the update. */
void fg_update_commit(struct fg_update *update);

/* The table's segments as the update has left them. The second call gives each its index. */
fg_segment_list *fg_update_segments(struct fg_update *update, const struct fg_stored_table *table);
fg_segment_list *fg_update_indexed(struct fg_update *update, const struct fg_stored_table *table);

/* Puts `written`, which it takes over, in the place of the segments from `start` up to `end`. */
void fg_update_replace(struct fg_update *update, const struct fg_stored_table *table, size_t start,
		       size_t end, fg_segment_list written);
void fg_update_append(struct fg_update *update, const struct fg_stored_table *table,
		      fg_segment_list written);

/* Replaces the segments from `start` up to `end` with one that has all their rows. */
void fg_update_concatenate(struct fg_update *update, const struct fg_stored_table *table,
			   size_t start, size_t end);

/* Has the files of a part of `found` deleted, once its rows are in the update. */
void fg_update_retire(struct fg_update *update, struct fg_catalog *part);

/* Chooses rows to remove. Only the segments that hold a job that it `concerns` are read. */
struct fg_row_filter {
	bool (*concerns)(void *context, const struct fg_stored_job *job);
	bool (*removes)(void *context, const struct fg_encoded_job *job,
			const struct fg_table *row);
	void *context;
};

/* Returns how many rows were removed. */
long fg_update_filter(struct fg_update *update, const struct fg_stored_table *table,
		      const struct fg_row_filter *filter);

#endif
