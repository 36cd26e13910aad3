/* The verbs of fg-store that change or check a store's tables. */
#include "store/verbs/verbs.h"

#include "ingest/merge.h"
#include "store/jsonl/snapshots.h"
#include "store/maintenance/check.h"
#include "store/maintenance/compact.h"
#include "store/maintenance/tombstone.h"
#include "store/store.h"
#include "store/sweeps/trim.h"
#include "store/tables/cutoff.h"
#include "store/tables/known_reports.h"

#include <limits.h>
#include <stdio.h>

void fg_verbs_lock(const struct fg_store_arguments *given)
{
	fg_store_check(given->store);
	fg_store_lock(given->store, given->lock_wait);
}

void fg_verbs_begin_update(const struct fg_store_arguments *given, struct fg_update *update)
{
	fg_verbs_lock(given);
	fg_merge_and_begin(update, given->store);
}

/* It compacts now and then, or each addition to a store that is never swept would take longer. */
static void commit_rows(const char *store, struct fg_update *update,
			const struct fg_row_counts *counts)
{
	bool due = fg_compact_is_due(update);

	fg_update_commit(update);
	puts("table\trows\tnew");
	for (int table = 0; table < FG_TABLES; table++)
		printf("%s\t%ld\t%ld\n", fg_stored_tables[table]->name, counts->offered[table],
		       counts->added[table]);
	if (!due)
		return;
	fg_update_begin(update, store);
	fg_compact_small(update);
	fg_update_commit(update);
	fg_sweeps_trim(store, LONG_MAX);
}

int fg_verb_add(const struct fg_store_arguments *given)
{
	const char *const *paths =
		given->manifests.count ? given->args.operands : fg_input_paths(&given->args);
	struct fg_row_counts counts = { 0 };
	struct fg_update update;
	struct fg_batch batch;

	fg_store_make(given->store);
	fg_verbs_begin_update(given, &update);
	fg_cutoff_check_known_reports(given->store);
	fg_batch_open(&batch, &update, &counts);
	batch.cutoff = fg_cutoff_read(given->store);
	if (given->former_runs)
		fg_batch_read_former_runs(&batch, given->former_runs);
	for (; *paths; paths++)
		fg_batch_read(&batch, &fg_stored_observations, *paths);
	for (size_t i = 0; i < given->manifests.count; i++)
		fg_batch_read(&batch, &fg_stored_manifests, given->manifests.items[i]);
	fg_batch_finish(&batch);
	commit_rows(given->store, &update, &counts);
	if (given->known_reports)
		fg_known_reports_save(given->store, given->known_reports);
	return FG_EXIT_OK;
}

int fg_verb_merge(const struct fg_store_arguments *given)
{
	struct fg_row_counts counts = { 0 };
	struct fg_update update;

	for (size_t i = 0; i < given->args.count; i++)
		if (!fg_store_exists(given->args.operands[i]))
			fg_die("%s is not a store; give tables to fg-store add, and reports to fg-sweep",
			       given->args.operands[i]);
	fg_store_make(given->store);
	fg_verbs_begin_update(given, &update);
	for (size_t i = 0; i < given->args.count; i++)
		fg_merge_store(&update, given->args.operands[i], &counts);
	commit_rows(given->store, &update, &counts);
	return FG_EXIT_OK;
}

int fg_verb_forget(const struct fg_store_arguments *given)
{
	long removed[FG_TABLES] = { 0 };
	struct fg_update update;

	fg_verbs_begin_update(given, &update);
	fg_tombstone_write(&update, given->run, given->workflow);
	fg_tombstones_apply(&update, removed);
	fg_update_commit(&update);
	puts("table\tremoved");
	for (int table = 0; table < FG_TABLES; table++)
		printf("%s\t%ld\n", fg_stored_tables[table]->name, removed[table]);
	return FG_EXIT_OK;
}

int fg_verb_check(const struct fg_store_arguments *given)
{
	if (fg_check_report(given->store))
		return FG_EXIT_NO;
	puts("The store is whole.");
	return FG_EXIT_OK;
}

int fg_verb_repair(const struct fg_store_arguments *given)
{
	struct fg_update update;

	fg_verbs_lock(given);
	fg_update_begin(&update, given->store);
	long repaired = fg_check_repair(&update);

	fg_merge_pending(&update);
	fg_update_commit(&update);
	puts(repaired ? "To get lost results back, sweep their reports again or fetch them."
		      : "The store is whole.");
	return FG_EXIT_OK;
}

int fg_verb_tidy(const struct fg_store_arguments *given)
{
	struct fg_update update;

	fg_verbs_begin_update(given, &update);
	fg_update_commit(&update);
	fg_snapshots_update(given->store, false);
	fg_cutoff_check_known_reports(given->store);
	fg_sweeps_trim(given->store, given->keep_sweeps);
	return FG_EXIT_OK;
}

int fg_verb_compact(const struct fg_store_arguments *given)
{
	struct fg_update update;

	fg_verbs_begin_update(given, &update);
	fg_compact_all(&update);
	fg_update_commit(&update);
	fg_store_remove_in(given->store, FG_STORE_SUPERSEDED);
	return FG_EXIT_OK;
}

int fg_verb_prune(const struct fg_store_arguments *given)
{
	struct fg_prune_options listing = given->prune_options;
	struct fg_update update;

	fg_verbs_begin_update(given, &update);
	listing.list = true;
	fg_prune(&update, &listing);
	return FG_EXIT_OK;
}

int fg_verb_upkeep(const struct fg_store_arguments *given)
{
	struct fg_update update;

	fg_verbs_begin_update(given, &update);
	if (fg_prune_is_due(given->store, given->prune_options.keep_days,
			    given->as_of == FG_NO_TIME ? fg_time_now() : given->as_of)) {
		fg_prune(&update, &given->prune_options);
		fg_update_begin(&update, given->store);
	}
	fg_compact_small(&update);
	fg_update_commit(&update);
	return fg_verb_tidy(given);
}
