/*
 * The test ids that id rules (flakeguard-ids(7)) have replaced in a batch of incoming rows. If one
 * of the batch's jobs was stored before such a rule existed, the rows under the old ids must be
 * deleted, or each result would count twice. batch.c fills it in, and dedupe.c asks it.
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

/* Records the row's old id, if it has one. `job` is a job key, and `row` has fg_renamed_columns. */
void fg_renames_add(struct fg_renames *renames, const char *job, const struct fg_table *row);

/* Whether a stored job may have rows under a replaced id, and whether this row is one. */
bool fg_renames_affect_job(const struct fg_renames *renames, const char *job);
bool fg_renames_replace(const struct fg_renames *renames, const char *job,
			const struct fg_table *row);

void fg_renames_release(struct fg_renames *renames);

#endif
