#include "ingest/dedupe.h"

#include "ingest/duplicates.h"
#include "store/tables/cutoff.h"

#include <stdlib.h>
#include <string.h>

struct dedupe {
	struct fg_batch *batch;
	struct fg_run_ages ages;
	struct fg_map forgotten_runs;
	struct fg_duplicates duplicates;
	long too_old, forgotten; /* how many results were left out */
};

static bool is_too_old(struct dedupe *state, const char *job)
{
	return fg_run_is_older(&state->ages, fg_run_ages_add(&state->ages, job, FG_NO_TIME),
			       state->batch->cutoff);
}

static bool is_forgotten(const struct dedupe *state, const char *job)
{
	return fg_map_find(&state->forgotten_runs, job, fg_run_key_length(job)) != FG_NONE;
}

static bool is_excluded(struct dedupe *state, const char *job)
{
	return is_forgotten(state, job) || is_too_old(state, job);
}

static void add_incoming(struct dedupe *state, const struct fg_stored_job *job)
{
	if (is_forgotten(state, job->key))
		state->forgotten += job->rows;
	else if (is_too_old(state, job->key))
		state->too_old += job->rows;
	else
		fg_duplicates_add_incoming(&state->duplicates, job);
}

static void compare_with_store(struct dedupe *state)
{
	struct fg_batch *batch = state->batch;
	const struct fg_job_index *forgotten = batch->forgotten;
	struct fg_job_cursor incoming = { .segments = &batch->tables[FG_OBSERVATIONS].written };
	struct fg_job_cursor stored = { .segments = fg_update_segments(batch->update,
								       &fg_stored_observations) };
	const struct fg_stored_job *job;

	for (size_t i = 0; i < forgotten->jobs.count; i++)
		fg_map_add(&state->forgotten_runs, forgotten->jobs.items[i].key,
			   fg_run_key_length(forgotten->jobs.items[i].key));
	for (int table = 0; table < FG_TABLES; table++) {
		struct fg_job_cursor all = { .segments = &batch->tables[table].written };

		while ((job = fg_job_cursor_next(&all)))
			fg_run_ages_add(&state->ages, job->key, job->latest);
	}
	while ((job = fg_job_cursor_next(&incoming)))
		add_incoming(state, job);
	while ((job = fg_job_cursor_next(&stored)))
		fg_duplicates_add_stored(&state->duplicates, job, false);
	for (size_t i = 0; i < forgotten->jobs.count; i++)
		fg_duplicates_add_stored(&state->duplicates, &forgotten->jobs.items[i], true);
	fg_duplicates_resolve(&state->duplicates);
}

static void warn_of_rows_left_out(const struct dedupe *state)
{
	const struct fg_duplicates *duplicates = &state->duplicates;
	const char *run = duplicates->example ? strchr(duplicates->example, '\t') + 1 : "";
	int length = (int)strcspn(run, "\t");

	if (state->too_old)
		fg_warn("left out %ld result%s from before %s, up to which the store was pruned",
			state->too_old, fg_plural(state->too_old),
			fg_time_text(state->batch->cutoff).text);
	if (state->batch->merging)
		return;
	if (state->forgotten)
		fg_warn("left out %ld result%s of runs that the store was told to forget",
			state->forgotten, fg_plural(state->forgotten));
	if (duplicates->doubtful)
		fg_warn("%ld report%s with no time had the same results as one already stored, as in "
			"run '%.*s'; each is taken for a copy and counts once. To count a new run, give "
			"--run or --layout",
			duplicates->doubtful, fg_plural(duplicates->doubtful), length, run);
	else if (duplicates->elsewhere)
		fg_warn("%ld report%s already stored under another run or cell, as in run '%.*s'; "
			"each counts once",
			duplicates->elsewhere, duplicates->elsewhere == 1 ? " is" : "s are", length,
			run);
	if (duplicates->moved)
		fg_warn("%ld report%s stored under another run or cell, and now under the new one only",
			duplicates->moved, duplicates->moved == 1 ? " was" : "s were");
}

static bool may_be_replaced(void *context, const struct fg_stored_job *job)
{
	struct dedupe *state = context;

	return fg_map_finds(&state->duplicates.replaced.jobs, job->key) != FG_NONE ||
	       fg_renames_affect_job(&state->batch->renames, job->key);
}

static bool is_replaced(void *context, const struct fg_encoded_job *job, const struct fg_table *row)
{
	struct dedupe *state = context;

	return fg_report_set_has(&state->duplicates.replaced, job->key,
				 &row->values[FG_COL_REPORT]) ||
	       fg_renames_replace(&state->batch->renames, job->key, row);
}

/*
 * Whether the job may have rows to store: it is not excluded, and not all its reports are
 * duplicates.
 */
static bool is_candidate(struct dedupe *state, const struct fg_stored_job *job)
{
	struct fg_field id = { (char *)job->reports, 0 };
	bool has_copy = fg_map_finds(&state->duplicates.dropped.jobs, job->key) != FG_NONE;

	if (is_excluded(state, job->key))
		return false;
	for (; has_copy && (id.length = strcspn(id.text, " ")); id.text += id.length + 1)
		if (!fg_report_set_has(&state->duplicates.dropped, job->key, &id))
			return true;
	return !has_copy || !*job->reports;
}

/* Collects the keys of such jobs, and returns whether every job of the batch is one. */
static bool find_candidates(struct dedupe *state, const fg_segment_list *written,
			    struct fg_map *candidates)
{
	struct fg_job_cursor jobs = { .segments = written };
	bool all = true;

	for (const struct fg_stored_job *job; (job = fg_job_cursor_next(&jobs));)
		if (is_candidate(state, job))
			fg_map_adds(candidates, job->key);
		else
			all = false;
	return all;
}

static bool has_any(const struct fg_segment *segment, const struct fg_map *jobs)
{
	for (size_t i = 0; i < segment->index->jobs.count; i++)
		if (fg_map_finds(jobs, segment->index->jobs.items[i].key) != FG_NONE)
			return true;
	return false;
}

/*
 * Reads the rows of the candidate jobs in these segments, and removes each from `unstored`. On the
 * store's segments, this leaves only the new rows in the set. On the batch's own segments, `out` is
 * given, and receives each row that was still in the set.
 */
static void take_rows(struct dedupe *state, struct fg_row_multiset *unstored,
		      const fg_segment_list *segments, const struct fg_map *candidates,
		      struct fg_segment_writer *out)
{
	bool may_be_copy = out && unstored->table == &fg_stored_observations;
	struct fg_row_encoder encoder = { 0 };
	struct fg_table row;

	fg_multiset_start_input(unstored);
	for (size_t i = 0; i < segments->count && unstored->members.count; i++) {
		if (!has_any(&segments->items[i], candidates))
			continue;
		fg_segment_open(&row, unstored->table, &segments->items[i]);
		while (unstored->members.count && fg_table_next(&row)) {
			struct fg_encoded_job *job = fg_row_encode_job(&encoder, &row);

			if (job->number == FG_NONE && fg_map_finds(candidates, job->key) != FG_NONE)
				job->number = fg_map_finds(&unstored->jobs, job->key);
			if (job->number == FG_NONE ||
			    (may_be_copy && fg_report_set_has(&state->duplicates.dropped, job->key,
							      &row.values[FG_COL_REPORT])))
				continue;
			if (fg_multiset_take(unstored, job->number, &row) && out) {
				fg_row_encode(&encoder, &row);
				fg_segment_write(out, &encoder, &row);
			}
		}
		fg_table_close(&row);
	}
	fg_row_encoder_release(&encoder);
}

/* Returns how many rows the table gains. */
static long store_new_rows(struct dedupe *state, struct fg_batch_table *from)
{
	struct fg_update *update = state->batch->update;
	const struct fg_stored_table *table = from->unstored.table;
	long rows = from->unstored.members.count;
	struct fg_map candidates = { 0 };
	bool all = find_candidates(state, &from->written, &candidates);

	all &= table != &fg_stored_observations || !fg_map_count(&state->duplicates.dropped.jobs);
	take_rows(state, &from->unstored, fg_update_segments(update, table), &candidates, NULL);
	if (!all || from->unstored.members.count < rows) {
		struct fg_segment_writer out;

		fg_segment_writer_open(&out, update->store, table);
		take_rows(state, &from->unstored, &from->written, &candidates, &out);
		fg_segment_list_release(&from->written);
		from->written = fg_segment_writer_close(&out);
		rows = out.rows;
	}
	fg_update_append(update, table, from->written);
	fg_map_release(&candidates);
	return rows;
}

void fg_dedupe(struct fg_batch *batch)
{
	struct dedupe state = { .batch = batch,
				.duplicates = { .merging = batch->merging,
						.former_runs = &batch->former_runs } };
	const struct fg_row_filter replaced = { may_be_replaced, is_replaced, &state };
	long *added = batch->counts->added;

	compare_with_store(&state);
	warn_of_rows_left_out(&state);
	long removed = fg_update_filter(batch->update, &fg_stored_observations, &replaced);
	long results = store_new_rows(&state, &batch->tables[FG_OBSERVATIONS]);

	added[FG_OBSERVATIONS] += FG_MAX(results - removed, 0);
	/* A job's manifest rows are stored even if its reports are duplicates. */
	fg_duplicates_release(&state.duplicates);
	state.duplicates = (struct fg_duplicates){ 0 };
	added[FG_MANIFESTS] += store_new_rows(&state, &batch->tables[FG_MANIFESTS]);
	fg_run_ages_release(&state.ages);
	fg_map_release(&state.forgotten_runs);
}
