/*
 * A multiset of incoming rows, with which a batch counts each result once. Equal rows within one
 * input are different tests that share a name, so all of them count. Equal rows in different inputs
 * are the same job given twice. So the set holds as many of each as the input that has most.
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

/* Call it before each input that is added, and before each pass that takes rows out. */
void fg_multiset_start_input(struct fg_row_multiset *set);

/*
 * These add and remove a row, and return whether they changed the set. `job` is the number of the
 * job key in `jobs`.
 */
bool fg_multiset_add(struct fg_row_multiset *set, uint32_t job, const struct fg_table *row);
bool fg_multiset_take(struct fg_row_multiset *set, uint32_t job, const struct fg_table *row);

void fg_multiset_release(struct fg_row_multiset *set);

#endif
