#include "store/maintenance/prune.h"

#include "io/files.h"
#include "store/store.h"
#include "store/tables/cutoff.h"

#include <stdio.h>
#include <stdlib.h>

enum { SLACK_SHARE = 8 };

struct run_rows {
	long in[FG_TABLES];
};

struct run_selection {
	struct fg_run_ages ages;
	FG_ARRAY(struct run_rows) rows; /* by run */
	fg_time newest, before;
	long old_runs;
	struct run_rows old_rows;
};

static void add_table(struct run_selection *selection, int table, const fg_segment_list *segments)
{
	struct fg_job_cursor jobs = { .segments = segments };

	for (const struct fg_stored_job *job; (job = fg_job_cursor_next(&jobs));) {
		uint32_t run = fg_run_ages_add(&selection->ages, job->key, job->latest);

		if (run == selection->rows.count)
			FG_PUSH(selection->rows, (struct run_rows){ { 0 } });
		selection->rows.items[run].in[table] += job->rows;
		if (table == FG_OBSERVATIONS && !job->fork)
			selection->newest = FG_MAX(selection->newest, job->latest);
	}
}

/* It counts from now if that is earlier, so that a CI clock that runs ahead ages no other run. */
static fg_time days_before(fg_time newest, long days)
{
	fg_time end = FG_MIN(newest, fg_time_now());

	return newest == FG_NO_TIME || end < days * FG_DAY ? FG_NO_TIME : end - days * FG_DAY;
}

static void count_old_runs(struct run_selection *selection, bool list)
{
	if (list)
		puts("workflow\trun\ttime\tobservations\tmanifests");
	for (uint32_t run = 0; run < selection->rows.count; run++) {
		const long *rows = selection->rows.items[run].in;

		if (!fg_run_is_older(&selection->ages, run, selection->before))
			continue;
		selection->old_runs++;
		selection->old_rows.in[FG_OBSERVATIONS] += rows[FG_OBSERVATIONS];
		selection->old_rows.in[FG_MANIFESTS] += rows[FG_MANIFESTS];
		if (list)
			printf("%s\t%s\t%ld\t%ld\n", fg_map_key(&selection->ages.runs, run),
			       fg_time_text(selection->ages.latest.items[run]).text,
			       rows[FG_OBSERVATIONS], rows[FG_MANIFESTS]);
	}
}

static bool is_old(struct run_selection *selection, const char *job)
{
	return fg_run_is_older(&selection->ages, fg_run_ages_add(&selection->ages, job, FG_NO_TIME),
			       selection->before);
}

static bool is_old_job(void *selection, const struct fg_stored_job *job)
{
	return is_old(selection, job->key);
}

static bool is_old_row(void *selection, const struct fg_encoded_job *job,
		       const struct fg_table *row)
{
	(void)row;
	return is_old(selection, job->key);
}

static void remove_old_runs(struct run_selection *selection, struct fg_update *update)
{
	const struct fg_row_filter filter = { is_old_job, is_old_row, selection };
	const char *store = update->store;

	/*
	 * The cutoff moves first. If we are then killed, this file has the next upkeep prune again.
	 */
	if (selection->old_runs)
		fg_store_write(store, FG_STORE_PRUNING, "", 0);
	if (selection->before > fg_cutoff_read(store))
		fg_cutoff_write(store, selection->before);
	for (int table = 0; table < FG_TABLES; table++)
		update->purges |= fg_update_filter(update, fg_stored_tables[table], &filter) > 0;
	fg_update_commit(update);
	fg_store_remove_in(store, FG_STORE_PRUNING);
}

static void print_totals(const struct run_selection *selection, bool dry_run)
{
	long results = selection->old_rows.in[FG_OBSERVATIONS];

	if (selection->before == FG_NO_TIME)
		fg_warn("no run is known to be that old");
	else
		fg_warn("%s %ld of %zu run%s, with %ld result%s, from before %s",
			dry_run ? "would remove" : "removed", selection->old_runs,
			selection->rows.count, fg_plural((long)selection->rows.count), results,
			fg_plural(results), fg_time_text(selection->before).text);
}

void fg_prune(struct fg_update *update, const struct fg_prune_options *prune_options)
{
	struct run_selection selection = { .newest = FG_NO_TIME, .before = prune_options->before };

	if (prune_options->before > fg_time_now())
		fg_die("--before %s is in the future, and would keep new results out of the store",
		       fg_time_text(prune_options->before).text);
	for (int table = 0; table < FG_TABLES; table++)
		add_table(&selection, table, fg_update_indexed(update, fg_stored_tables[table]));
	if (selection.before == FG_NO_TIME)
		selection.before = days_before(selection.newest, prune_options->keep_days);
	count_old_runs(&selection, prune_options->list);
	if (prune_options->dry_run)
		fg_update_commit(update);
	else
		remove_old_runs(&selection, update);
	if (prune_options->list)
		print_totals(&selection, prune_options->dry_run);
	fg_run_ages_release(&selection.ages);
	free(selection.rows.items);
}

bool fg_prune_is_due(const char *store, long keep_days, fg_time newest)
{
	fg_time before = keep_days ? days_before(newest, keep_days) : FG_NO_TIME;
	bool interrupted = fg_store_has(store, FG_STORE_PRUNING);

	return before != FG_NO_TIME &&
	       (interrupted || before - keep_days * FG_DAY / SLACK_SHARE >= fg_cutoff_read(store));
}
