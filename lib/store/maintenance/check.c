#include "store/maintenance/check.h"

#include "store/maintenance/tombstone.h"
#include "store/segments/index_file.h"
#include "store/store.h"
#include "store/tables/known_reports.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RESTORE "restore it from a copy of the store, or "

static void print_problem(const char *path, const char *problem, const char *remedy)
{
	struct fg_buf shown = { 0 };

	fg_buf_add_printable(&shown, path);
	printf("%s %s; %s\n", fg_buf_text(&shown), problem, remedy);
	fg_buf_release(&shown);
}

static long check_segments(struct fg_inventory *found)
{
	const struct fg_catalog *catalog;
	struct fg_map seen = { 0 };
	long problems = 0;

	for (size_t number = 0; (catalog = fg_inventory_catalog(found, number)); number++) {
		for (int table = 0; table < FG_TABLES; table++) {
			for (size_t i = 0; i < catalog->tables[table].count; i++) {
				const struct fg_segment *segment = &catalog->tables[table].items[i];
				const char *problem = fg_map_adds_new(&seen, segment->path)
							      ? fg_segment_problem(segment, true)
							      : NULL;

				if (problem)
					print_problem(
						segment->path, problem,
						RESTORE
						"go on without its rows by running fg-store repair");
				problems += problem != NULL;
			}
		}
	}
	fg_map_release(&seen);
	return problems;
}

static long check_tombstones(const char *store, const fg_strings *names)
{
	long problems = 0;

	for (size_t i = 0; i < names->count; i++) {
		const char *problem = fg_tombstone_problem(store, names->items[i]);
		char *path = fg_format("%s/" FG_STORE_TOMBSTONES "/%s", store, names->items[i]);

		if (problem)
			print_problem(path, problem, RESTORE "run fg-store repair");
		problems += problem != NULL;
		free(path);
	}
	return problems;
}

static long print_problems(const fg_strings *paths, const char *problem, const char *remedy)
{
	for (size_t i = 0; i < paths->count; i++)
		print_problem(paths->items[i], problem, remedy);
	return (long)paths->count;
}

static bool lacks_catalog(const struct fg_inventory *found)
{
	return !found->catalog.path && !found->damaged_catalogs.count && found->foreign.count &&
	       !fg_inventory_has_format1(found);
}

long fg_check_report(const char *store)
{
	int lock = fg_store_start_reading(store);
	struct fg_inventory found;

	fg_inventory_read(&found, store);
	long problems = check_segments(&found);

	problems += check_tombstones(store, &found.catalog.forgotten);
	problems += check_tombstones(store, &found.new_tombstones);
	problems += print_problems(&found.damaged_catalogs, "is damaged",
				   "run fg-store repair, which lists the segments again");
	problems += print_problems(&found.strays, "was not written by fg-store",
				   "move it out of the store, then give it to fg-store add");
	if (lacks_catalog(&found)) {
		print_problem(store, "has no catalog",
			      "run fg-store repair, which lists the segments again");
		problems++;
	}
	fg_inventory_release(&found);
	if (lock >= 0)
		close(lock);
	return problems;
}

static void move_to_damaged(const char *store, const char *path, const char *problem)
{
	char *kept = fg_format("%s/" FG_STORE_DAMAGED "/%s", store, fg_file_name(path));
	char *done = fg_format("moved it to %s", kept);
	bool exists = fg_exists(path);

	if (exists) {
		fg_make_parent(kept);
		if (rename(path, kept))
			fg_die_errno("cannot move %s to %s", path, kept);
	}
	print_problem(path, problem, exists ? done : "going on without it");
	free(done);
	free(kept);
}

static void add_lost_jobs(const char *store, struct fg_segment *segment, struct fg_map *lost)
{
	if (!fg_index_file_read(store, &fg_stored_observations, segment))
		return;
	for (size_t i = 0; i < segment->index->jobs.count; i++)
		fg_map_adds(lost, segment->index->jobs.items[i].key);
}

static long drop_bad_segments(struct fg_update *update, struct fg_catalog *catalog, int table,
			      struct fg_map *lost)
{
	fg_segment_list *list = &catalog->tables[table];
	size_t count = list->count;

	list->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct fg_segment segment = list->items[i];
		const char *problem = fg_segment_problem(&segment, true);

		if (!problem) {
			list->items[list->count++] = segment;
			continue;
		}
		move_to_damaged(update->store, segment.path, problem);
		if (table == FG_OBSERVATIONS)
			add_lost_jobs(update->store, &segment, lost);
		fg_segment_release(&segment);
	}
	return (long)(count - list->count);
}

static long drop_bad_tombstones(const char *store, fg_strings *names)
{
	size_t count = names->count;

	names->count = 0;
	for (size_t i = 0; i < count; i++) {
		const char *problem = fg_tombstone_problem(store, names->items[i]);

		if (!problem) {
			names->items[names->count++] = names->items[i];
			continue;
		}
		char *path = fg_format("%s/" FG_STORE_TOMBSTONES "/%s", store, names->items[i]);

		move_to_damaged(store, path, problem);
		free(path);
		free(names->items[i]);
	}
	return (long)(count - names->count);
}

static bool is_lost_job(void *lost, const struct fg_stored_job *job)
{
	return fg_map_finds(lost, job->key) != FG_NONE;
}

static bool is_lost_row(void *lost, const struct fg_encoded_job *job, const struct fg_table *row)
{
	(void)row;
	return fg_map_finds(lost, job->key) != FG_NONE;
}

long fg_check_repair(struct fg_update *update)
{
	struct fg_inventory *found = &update->found;
	struct fg_map lost = { 0 };
	struct fg_catalog *catalog;
	long repaired = (long)found->damaged_catalogs.count;

	/* This comes first, so that the lost reports are read again even if we are killed. */
	fg_known_reports_discard(update->store);
	fg_store_remove_in(update->store, FG_STORE_REMOTES); /* so that a pull brings rows back */
	for (size_t i = 0; i < found->damaged_catalogs.count; i++)
		move_to_damaged(update->store, found->damaged_catalogs.items[i], "is damaged");
	fg_strings_release(&found->damaged_catalogs);
	for (size_t number = 0; (catalog = fg_inventory_catalog(found, number)); number++)
		for (int table = 0; table < FG_TABLES; table++)
			repaired += drop_bad_segments(update, catalog, table, &lost);
	repaired += drop_bad_tombstones(update->store, &found->catalog.forgotten);
	repaired += drop_bad_tombstones(update->store, &found->new_tombstones);
	/* fg-fetch skips a job that has a manifest row, so that row must go with its results. */
	fg_update_filter(update, &fg_stored_manifests,
			 &(struct fg_row_filter){ is_lost_job, is_lost_row, &lost });
	fg_map_release(&lost);
	update->changed |= repaired > 0;
	if (repaired)
		update->for_baseline = FG_REMOVE_BASELINE;
	return repaired;
}
