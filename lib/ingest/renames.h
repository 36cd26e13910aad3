/*
 * The ids that id rules have replaced in a batch. If one of its jobs was stored before there was
 * such a rule, the rows under the old ids must go, or each result would count twice.
 */
#ifndef FG_INGEST_RENAMES_H
#define FG_INGEST_RENAMES_H

#include "ingest/pair_set.h"
#include "records/observation.h"

/* Zero it to start. */
struct fg_renames {
	struct fg_map jobs, old_ids;
	struct fg_map ids_in_use; /* one rule's old id may be another's new one */
	struct fg_pair_set replaced;
};

/* `row` has fg_renamed_columns. */
void fg_renames_note(struct fg_renames *renames, const char *job, const struct fg_table *row);

/* Whether a stored job may have rows that are replaced, and whether this row of it is. */
bool fg_renames_concern(const struct fg_renames *renames, const char *job);
bool fg_renames_replace(const struct fg_renames *renames, const char *job,
			const struct fg_table *row);

void fg_renames_release(struct fg_renames *renames);

#endif
