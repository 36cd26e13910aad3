#include "ingest/merge.h"

#include "store/jsonl/snapshots.h"
#include "store/maintenance/tombstone.h"
#include "store/store.h"
#include "store/tables/cutoff.h"
#include "store/tables/format1.h"
#include "store/tables/known_reports.h"

#include <unistd.h>

/* Secrets are redacted, but no row is dropped: the older release has already deduplicated them. */
static void migrate_table(struct fg_update *update, const struct fg_stored_table *table)
{
	const fg_segment_list *old = &update->found.format1.tables[table->number];
	struct fg_row_redactor redactor = { 0 };
	struct fg_row_encoder encoder = { 0 };
	struct fg_segment_writer out;
	struct fg_table given;

	fg_format1_warn_of_gaps(old);
	fg_segment_writer_open(&out, update->store, table);
	out.compress_hard = true;
	for (size_t i = 0; i < old->count; i++) {
		fg_segment_verify(&old->items[i], true);
		fg_segment_open(&given, table, &old->items[i]);
		while (fg_table_next(&given)) {
			const struct fg_table *row = fg_row_redact(&redactor, &given);

			fg_row_encode(&encoder, row);
			fg_segment_write(&out, &encoder, row);
		}
		fg_table_close(&given);
	}
	fg_update_append(update, table, fg_segment_writer_close(&out));
	fg_row_encoder_release(&encoder);
	fg_row_redactor_release(&redactor);
}

static void apply_tombstones(struct fg_update *update)
{
	long removed[FG_TABLES] = { 0 };

	fg_tombstones_apply(update, removed);
}

/*
 * No pruning cutoff applies: the copy may have overwritten ours with the other store's, and these
 * may be the only copies of the rows.
 */
static void merge_foreign_catalogs(struct fg_update *update)
{
	struct fg_row_counts counts = { 0 };
	struct fg_catalog *catalog;
	struct fg_batch batch;

	fg_batch_open(&batch, update, &counts);
	batch.merging = true;
	for (size_t number = 1; (catalog = fg_inventory_catalog(&update->found, number)); number++)
		fg_batch_read_catalog(&batch, catalog);
	fg_batch_finish(&batch);
	for (size_t number = 1; (catalog = fg_inventory_catalog(&update->found, number)); number++)
		fg_update_retire(update, catalog);
	update->found.foreign.count = 0;
}

static void verify_catalog(const struct fg_inventory *found)
{
	fg_inventory_verify(found);
	for (int table = 0; table < FG_TABLES; table++)
		for (size_t i = 0; i < found->catalog.tables[table].count; i++)
			fg_segment_verify(&found->catalog.tables[table].items[i], false);
}

void fg_merge_pending(struct fg_update *update)
{
	struct fg_inventory *found = &update->found;

	verify_catalog(found);
	if (fg_inventory_is_merged(found) && !fg_snapshots_differ(update->store))
		return;
	fg_snapshots_update(update->store, true);
	if (!found->catalog.path && fg_inventory_has_format1(found)) {
		for (int table = 0; table < FG_TABLES; table++)
			migrate_table(update, fg_stored_tables[table]);
		fg_update_retire(update, &found->format1);
	} else if (found->foreign.count || fg_inventory_has_format1(found)) {
		/* The list of known reports may be the other store's, or speak of lost segments. */
		fg_known_reports_discard(update->store);
	}
	apply_tombstones(update);
	if (found->foreign.count || fg_inventory_has_format1(found))
		merge_foreign_catalogs(update);
}

void fg_merge_and_begin(struct fg_update *update, const char *store)
{
	fg_update_begin(update, store);
	fg_merge_pending(update);
	if (!update->changed && update->found.format == FG_STORE_FORMAT)
		return;
	fg_update_commit(update);
	fg_update_begin(update, store);
}

static bool needs_merging(const char *store)
{
	int lock = fg_store_start_reading(store);
	struct fg_inventory found;

	fg_inventory_read(&found, store);
	bool needed = found.catalog.path ? !fg_inventory_is_merged(&found)
					 : found.foreign.count && !fg_inventory_has_format1(&found);

	fg_inventory_release(&found);
	if (lock >= 0)
		close(lock);
	return needed || fg_snapshots_differ(store);
}

void fg_merge_if_unlocked(const char *store)
{
	struct fg_update update;

	if (!needs_merging(store))
		return;
	if (fg_store_try_lock(store)) {
		fg_update_begin(&update, store);
		fg_merge_pending(&update);
		fg_update_commit(&update);
	}
	fg_store_unlock();
}

void fg_merge_store(struct fg_update *update, const char *from, struct fg_row_counts *counts)
{
	int lock = fg_store_start_reading(from);
	const struct fg_catalog *catalog;
	struct fg_inventory other;
	struct fg_batch batch;

	fg_inventory_read(&other, from);
	verify_catalog(&other);
	fg_tombstones_copy(update, from);
	apply_tombstones(update);
	fg_batch_open(&batch, update, counts);
	batch.merging = true;
	batch.cutoff = fg_cutoff_read(update->store);
	for (size_t number = 0; (catalog = fg_inventory_catalog(&other, number)); number++)
		fg_batch_read_catalog(&batch, catalog);
	fg_batch_finish(&batch);
	fg_snapshots_merge(update->store, from);
	fg_inventory_release(&other);
	if (lock >= 0)
		close(lock);
}
