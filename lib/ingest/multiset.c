#include "ingest/multiset.h"

void fg_multiset_start_input(struct fg_row_multiset *set)
{
	fg_pair_counts_clear(&set->repeats);
}

/* If this input has had the row before, appends a count to `set->key` and returns true. */
static bool mark_repeat(struct fg_row_multiset *set, struct fg_pair pair)
{
	long earlier = fg_pair_counts_add(&set->repeats, pair);

	if (earlier)
		fg_buf_addf(&set->key, "\t%ld", earlier);
	return earlier;
}

bool fg_multiset_add(struct fg_row_multiset *set, uint32_t job, const struct fg_table *row)
{
	struct fg_buf *key = &set->key;
	struct fg_pair pair = { .job = job };

	fg_buf_cut(key, 0);
	set->table->add_key(key, row);
	pair.row = fg_map_add(&set->rows, key->data, key->length);
	if (mark_repeat(set, pair))
		pair.row = fg_map_add(&set->rows, key->data, key->length);
	return fg_pair_set_add(&set->members, pair);
}

bool fg_multiset_take(struct fg_row_multiset *set, uint32_t job, const struct fg_table *row)
{
	struct fg_buf *key = &set->key;
	struct fg_pair pair = { .job = job };

	fg_buf_cut(key, 0);
	set->table->add_key(key, row);
	pair.row = fg_map_find(&set->rows, key->data, key->length);
	if (pair.row != FG_NONE && mark_repeat(set, pair))
		pair.row = fg_map_find(&set->rows, key->data, key->length);
	return pair.row != FG_NONE && fg_pair_set_remove(&set->members, pair);
}

void fg_multiset_release(struct fg_row_multiset *set)
{
	fg_map_release(&set->jobs);
	fg_map_release(&set->rows);
	fg_pair_set_release(&set->members);
	fg_pair_counts_clear(&set->repeats);
	fg_buf_release(&set->key);
}
