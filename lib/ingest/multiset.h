/*
 * The rows that are coming into a table, as a multiset: of rows that are alike, the store ends up
 * with as many as the input that has most. Within an input they are different tests that share a
 * name; across inputs, one job twice.
 */
#ifndef FG_INGEST_MULTISET_H
#define FG_INGEST_MULTISET_H

#include "ingest/pair_set.h"
#include "store/segments/rows.h"

/* Zero it, and set `table`. */
struct fg_row_multiset {
	const struct fg_stored_table *table;
	struct fg_map jobs, rows;
	struct fg_pair_set members;
	struct fg_pair_counts repeats; /* within the input that is being read */
	struct fg_buf key;
};

/* Call it before each input that is added, and before each set of rows that is taken. */
void fg_multiset_start_input(struct fg_row_multiset *set);

/* Both say whether they changed the set. `job` is a number in `jobs`. */
bool fg_multiset_add(struct fg_row_multiset *set, uint32_t job, const struct fg_table *row);
bool fg_multiset_take(struct fg_row_multiset *set, uint32_t job, const struct fg_table *row);

void fg_multiset_release(struct fg_row_multiset *set);

#endif
