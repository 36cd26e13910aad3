/*
 * The ids that id rules have replaced in a batch. If one of its jobs was stored before there was
 * such a rule, the rows under the old ids must go, or each result would count twice.
 */
#ifndef FG_STORE_RENAMES_H
#define FG_STORE_RENAMES_H

#include "store/pairs.h"
#include "store/segments.h"

/* Zero it to start. */
struct fg_renames {
	struct fg_map jobs, old_ids;
	struct fg_map ids_in_use; /* one rule's old id may be another's new one */
	struct fg_pairs replaced;
};

/* `row` has fg_renamed_columns. */
void fg_renames_note(struct fg_renames *renames, const char *job, const struct fg_table *row);

/* Removes the replaced rows if the first `count` live segments have any, and releases `renames`. */
void fg_renames_apply(struct fg_renames *renames, struct fg_segments *segments, size_t count);

#endif
