/* The verbs of fg-store that list files, or run a command under one of the store's locks. */
#include "store/verbs/verbs.h"

#include "ingest/identify.h"
#include "ingest/merge.h"
#include "io/tsv.h"
#include "store/store.h"
#include "store/tables/reader.h"

#include <stdio.h>
#include <unistd.h>

static int list(const char *store, const struct fg_stored_table *table, const char *prefix)
{
	struct fg_store_reader segments;

	fg_merge_if_unlocked(store);
	bool has_checksums = fg_store_check(store) > 1;

	fg_store_reader_open(&segments, store, table);
	for (size_t i = 0; i < segments.live.count; i++)
		fg_segment_verify(&segments.live.items[i], has_checksums);
	for (size_t i = 0; i < segments.live.count; i++)
		printf("%s%s\n", prefix, segments.live.items[i].path);
	fg_store_reader_close(&segments);
	return FG_EXIT_OK;
}

int fg_verb_list_observations(const struct fg_store_arguments *given)
{
	return list(given->store, &fg_stored_observations, "");
}

int fg_verb_list_manifests(const struct fg_store_arguments *given)
{
	return list(given->store, &fg_stored_manifests, "");
}

/* Manifests alone are no history, so a store without results lists nothing. */
int fg_verb_list_inputs(const struct fg_store_arguments *given)
{
	struct fg_store_reader results;

	fg_merge_if_unlocked(given->store);
	fg_store_check(given->store);
	fg_store_reader_open(&results, given->store, &fg_stored_observations);
	if (results.live.count)
		list(given->store, &fg_stored_manifests, "--manifest=");
	fg_store_reader_close(&results);
	return fg_verb_list_observations(given);
}

static _Noreturn void run_command(const struct fg_store_arguments *given)
{
	execvp(given->args.command[0], given->args.command);
	fg_die_errno("cannot run %s", given->args.command[0]);
}

int fg_verb_run_reader(const struct fg_store_arguments *given)
{
	fg_merge_if_unlocked(given->store);
	fg_store_start_reading(given->store);
	run_command(given);
}

int fg_verb_run_writer(const struct fg_store_arguments *given)
{
	fg_store_make(given->store);
	fg_store_lock(given->store, given->lock_wait);
	fg_merge_if_unlocked(given->store);
	run_command(given);
}

static void print_paths(const char *kind, fg_strings *paths)
{
	struct fg_buf path = { 0 };

	for (size_t i = 0; i < paths->count; i++) {
		fg_buf_cut(&path, 0);
		fg_tsv_escape(&path, paths->items[i]);
		printf("%s\t%s\n", kind, fg_buf_text(&path));
	}
	fg_buf_release(&path);
	fg_strings_release(paths);
}

int fg_verb_identify(const struct fg_store_arguments *given)
{
	fg_strings tables = { 0 }, reports = { 0 };

	for (size_t i = 0; i < given->args.count; i++)
		fg_identify(given->args.operands[i], &tables, &reports);
	puts("kind\tpath");
	print_paths("observations", &tables);
	print_paths("reports", &reports);
	return FG_EXIT_OK;
}
