#include "store/tables/update.h"

#include "base/sha256.h"
#include "store/segments/index_file.h"
#include "store/store.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fg_update_begin(struct fg_update *update, const char *store)
{
	*update = (struct fg_update){ .store = store };
	fg_inventory_read(&update->found, store);
	if (fg_baseline_read(&update->baseline, store) &&
	    fg_baseline_fit(&update->baseline,
			    fg_update_segments(update, &fg_stored_observations)) ==
		    FG_BASELINE_OUTDATED)
		update->for_baseline = FG_REMOVE_BASELINE;
	for (int table = 0; table < FG_TABLES; table++) {
		fg_segment_list *live = &update->found.catalog.tables[table];

		for (size_t i = 0; i < live->count; i++)
			live->items[i].in_baseline =
				fg_baseline_covers(&update->baseline, &live->items[i]);
		fg_store_remove_stale(store, fg_stored_tables[table]->folder);
	}
	fg_store_remove_stale(store, FG_STORE_CATALOGS);
}

fg_segment_list *fg_update_segments(struct fg_update *update, const struct fg_stored_table *table)
{
	return &update->found.catalog.tables[table->number];
}

fg_segment_list *fg_update_indexed(struct fg_update *update, const struct fg_stored_table *table)
{
	fg_index_files_load(update->store, table, fg_update_segments(update, table));
	return fg_update_segments(update, table);
}

static void retire_segment(struct fg_update *update, struct fg_segment *segment)
{
	if (!segment->temporary.path)
		fg_strings_add(&update->found.old_segments, segment->path);
	if (segment->in_baseline)
		update->for_baseline = FG_REMOVE_BASELINE;
	fg_segment_release(segment);
	update->changed = true;
}

/* Puts `written` in place of the segments in [start, end). */
static void replace_segments(struct fg_update *update, const struct fg_stored_table *table,
			     size_t start, size_t end, fg_segment_list written)
{
	fg_segment_list *live = fg_update_segments(update, table), after = { 0 };

	for (size_t i = 0; i < start; i++)
		FG_PUSH(after, live->items[i]);
	for (size_t i = start; i < end; i++)
		retire_segment(update, &live->items[i]);
	for (size_t i = 0; i < written.count; i++)
		FG_PUSH(after, written.items[i]);
	for (size_t i = end; i < live->count; i++)
		FG_PUSH(after, live->items[i]);
	update->changed |= written.count > 0;
	free(written.items);
	free(live->items);
	*live = after;
}

void fg_update_append(struct fg_update *update, const struct fg_stored_table *table,
		      fg_segment_list written)
{
	size_t end = fg_update_segments(update, table)->count;

	replace_segments(update, table, end, end, written);
}

/* Returns how many rows the filter, which may be NULL, left out. */
static long copy_rows(struct fg_segment_writer *out, const struct fg_segment *segment,
		      const struct fg_row_filter *filter)
{
	struct fg_row_encoder encoder = { 0 };
	struct fg_table row;
	long removed = 0;

	fg_segment_open(&row, out->table, segment);
	while (fg_table_next(&row)) {
		const struct fg_encoded_job *job = fg_row_encode(&encoder, &row);

		if (filter && filter->matches(filter->context, job, &row))
			removed++;
		else
			fg_segment_write(out, &encoder, &row);
	}
	fg_table_close(&row);
	fg_row_encoder_release(&encoder);
	return removed;
}

/* A rewritten segment is likely to stay for long, so it is worth compressing harder. */
static void start_rewriting(struct fg_segment_writer *out, const struct fg_update *update,
			    const struct fg_stored_table *table)
{
	fg_segment_writer_open(out, update->store, table);
	out->limit = LONG_MAX;
	out->compress_hard = true;
}

void fg_update_concatenate(struct fg_update *update, const struct fg_stored_table *table,
			   size_t start, size_t end)
{
	struct fg_segment *segments = fg_update_segments(update, table)->items;
	struct fg_segment_writer out;
	bool in_baseline = true;

	start_rewriting(&out, update, table);
	for (size_t i = start; i < end; i++) {
		copy_rows(&out, &segments[i], NULL);
		in_baseline &= segments[i].in_baseline;
	}
	fg_segment_list written = fg_segment_writer_close(&out);

	/* If the baseline covers them all, the new segment takes their place in its list. */
	if (in_baseline) {
		for (size_t i = start; i < end; i++)
			segments[i].in_baseline = false;
		for (size_t i = 0; i < written.count; i++)
			written.items[i].in_baseline = true;
		update->for_baseline = FG_MAX(update->for_baseline, FG_RELIST_BASELINE);
	}
	replace_segments(update, table, start, end, written);
}

static bool may_have_matches(const struct fg_segment *segment, const struct fg_row_filter *filter)
{
	for (size_t i = 0; i < segment->index->jobs.count; i++)
		if (filter->may_match(filter->context, &segment->index->jobs.items[i]))
			return true;
	return false;
}

long fg_update_filter(struct fg_update *update, const struct fg_stored_table *table,
		      const struct fg_row_filter *filter)
{
	fg_segment_list *live = fg_update_indexed(update, table);
	long total = 0;

	for (size_t i = live->count; i--;) {
		struct fg_segment_writer out;

		if (!may_have_matches(&live->items[i], filter))
			continue;
		start_rewriting(&out, update, table);
		long removed = copy_rows(&out, &live->items[i], filter);
		fg_segment_list written = fg_segment_writer_close(&out);

		if (removed)
			replace_segments(update, table, i, i + 1, written);
		else
			fg_segment_list_release(&written);
		total += removed;
	}
	return total;
}

void fg_update_retire(struct fg_update *update, struct fg_catalog *catalog)
{
	for (int table = 0; table < FG_TABLES; table++)
		while (catalog->tables[table].count)
			retire_segment(
				update,
				&catalog->tables[table].items[--catalog->tables[table].count]);
	if (catalog->path)
		fg_strings_add(&update->found.old_catalogs, catalog->path);
	fg_catalog_release(catalog);
}

/*
 * Two tests with one name can give two segments with the same bytes. Those would share a file name,
 * and their rows would count once, so we concatenate them. Returns whether there was such a pair.
 */
static bool concatenate_identical(struct fg_update *update, const struct fg_stored_table *table)
{
	fg_segment_list *live = fg_update_segments(update, table);
	struct fg_map names = { 0 };
	size_t second = 0, first = 0;

	while (second < live->count &&
	       (first = fg_map_adds(&names, live->items[second].name)) == second)
		second++;
	fg_map_release(&names);
	if (second == live->count)
		return false;
	struct fg_segment copy = live->items[second];

	memmove(&live->items[first + 1], &live->items[first], (second - first) * sizeof(copy));
	live->items[first] = copy;
	fg_update_concatenate(update, table, first, first + 2);
	return true;
}

/*
 * Lists the replaced segments in the catalog, except any that was written again with the same
 * bytes.
 */
static void list_removed(struct fg_update *update)
{
	struct fg_inventory *found = &update->found;
	struct fg_map seen = { 0 };
	fg_strings old = found->old_segments;

	for (int table = 0; table < FG_TABLES; table++) {
		for (size_t i = 0; i < found->catalog.tables[table].count; i++) {
			char *below = fg_format("%s/%s", fg_stored_tables[table]->folder,
						found->catalog.tables[table].items[i].name);

			fg_map_adds(&seen, below);
			free(below);
		}
	}
	fg_strings_release(&found->catalog.removed);
	found->old_segments = (fg_strings){ 0 };
	for (size_t i = 0; i < old.count; i++) {
		const char *below = old.items[i] + strlen(update->store) + 1;

		if (!fg_map_adds_new(&seen, below))
			continue;
		fg_strings_add(&found->catalog.removed, below);
		fg_strings_add(&found->old_segments, old.items[i]);
	}
	fg_strings_release(&old);
	fg_map_release(&seen);
}

static void move_into_place(struct fg_update *update, const struct fg_stored_table *table)
{
	fg_segment_list *live = fg_update_segments(update, table);
	char *folder = fg_format("%s/%s", update->store, table->folder);
	bool moved = false;

	for (size_t i = 0; i < live->count; i++) {
		struct fg_segment *segment = &live->items[i];

		if (!segment->temporary.path)
			continue;
		free(segment->path);
		segment->path = fg_format("%s/%s", folder, segment->name);
		fg_atomic_file_commit(&segment->temporary, segment->path);
		moved = true;
	}
	if (moved)
		fg_sync_folder(folder);
	free(folder);
}

/* Everything is on disk before the first rename, so a full disk leaves the store unchanged. */
static void write_catalog(struct fg_update *update)
{
	struct fg_catalog *catalog = &update->found.catalog;
	char *folder = fg_format("%s/" FG_STORE_CATALOGS, update->store);
	struct fg_buf text = { 0 };
	struct fg_atomic_file temporary;

	catalog->generation++;
	fg_catalog_format(&text, catalog);
	if (catalog->path)
		FG_PUSH(update->found.old_catalogs, catalog->path);
	catalog->path = fg_format("%s/%s.tsv", folder,
				  fg_sha256(text.data, text.length, FG_SHA256_DIGITS).hex);
	fg_atomic_file_open(&temporary, catalog->path);
	fg_write_all(temporary.fd, catalog->path, text.data, text.length);
	fg_atomic_file_close(&temporary, catalog->path);
	if (update->found.format < FG_STORE_FORMAT)
		fg_store_write_format(update->store);
	update->found.format = FG_STORE_FORMAT;
	/*
	 * Results go first: a green job that has a manifest row and no results counts as all
	 * passes.
	 */
	move_into_place(update, &fg_stored_observations);
	move_into_place(update, &fg_stored_manifests);
	fg_atomic_file_commit(&temporary, catalog->path);
	fg_sync_folder(folder);
	fg_buf_release(&text);
	free(folder);
}

/* A saved sweep may have read the segment, so it is moved to where that sweep's replay looks. */
static void keep_for_replay(const char *store, const char *segment)
{
	char *path = fg_format("%s/" FG_STORE_SUPERSEDED "%s", store, segment + strlen(store));
	bool has_sweeps = fg_store_has(store, FG_STORE_SWEEPS);

	if (has_sweeps)
		fg_make_parent(path);
	if (!has_sweeps || rename(segment, path))
		fg_store_remove(segment);
	free(path);
}

/*
 * Returns false if a reader is in the way. Catalogs go first, so none ever names a missing segment.
 */
static bool delete_old_files(struct fg_update *update)
{
	struct fg_inventory *found = &update->found;
	int lock = fg_store_exclude_readers(update->store);

	if (lock < 0)
		return false;
	for (size_t i = 0; i < found->old_catalogs.count; i++)
		fg_store_remove(found->old_catalogs.items[i]);
	for (size_t i = 0; i < found->old_segments.count; i++)
		if (fg_exists(found->old_segments.items[i]))
			keep_for_replay(update->store, found->old_segments.items[i]);
	close(lock);
	fg_strings_release(&found->old_catalogs);
	fg_strings_release(&found->old_segments);
	return true;
}

void fg_update_commit(struct fg_update *update)
{
	bool writes = update->changed || update->found.format < FG_STORE_FORMAT;

	for (int table = 0; table < FG_TABLES && writes; table++)
		while (concatenate_identical(update, fg_stored_tables[table]))
			continue;
	if (update->purges) {
		update->for_baseline = FG_REMOVE_BASELINE;
		fg_store_remove_in(update->store, FG_STORE_NEW_BASELINE);
	}
	if (update->for_baseline == FG_REMOVE_BASELINE)
		fg_baseline_remove(update->store);
	if (writes) {
		list_removed(update);
		write_catalog(update);
	}
	if (update->for_baseline == FG_RELIST_BASELINE)
		fg_baseline_relist(&update->baseline, &update->found.catalog);
	fg_baseline_release(&update->baseline);
	/*
	 * After a purge, a second catalog omits the list of removed segments. Otherwise, copying
	 * this store over another would delete them there too, where they may still be wanted.
	 */
	if (delete_old_files(update) && update->purges) {
		list_removed(update);
		write_catalog(update);
		delete_old_files(update);
	}
	if (update->purges) {
		fg_store_remove_in(update->store, FG_STORE_SUPERSEDED);
		fg_store_remove_in(update->store, FG_STORE_STATS_CACHE);
	}
	for (int table = 0; table < FG_TABLES; table++)
		fg_index_files_save(update->store, fg_stored_tables[table],
				    &update->found.catalog.tables[table]);
	fg_inventory_release(&update->found);
}
