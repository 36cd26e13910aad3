#include "ingest/dedupe.h"

#include "ingest/duplicates.h"
#include "store/tables/cutoff.h"

#include <stdlib.h>
#include <string.h>

struct sifting {
	struct fg_batch *batch;
	struct fg_run_ages ages;
	struct fg_map forgotten_runs;
	struct fg_duplicates copies;
	long too_old, forgotten; /* results */
};

typedef void job_visitor(struct sifting *sifting, const struct fg_stored_job *job);

static void visit_jobs(struct sifting *sifting, const fg_segment_list *segments, job_visitor *visit)
{
	for (size_t i = 0; i < segments->count; i++)
		for (size_t j = 0; j < segments->items[i].index->jobs.count; j++)
			visit(sifting, &segments->items[i].index->jobs.items[j]);
}

static void note_age(struct sifting *sifting, const struct fg_stored_job *job)
{
	fg_run_ages_note(&sifting->ages, job->key, job->latest);
}

static bool is_too_old(struct sifting *sifting, const char *job)
{
	return fg_run_is_older(&sifting->ages, fg_run_ages_note(&sifting->ages, job, FG_NO_TIME),
			       sifting->batch->horizon);
}

static bool is_forgotten(const struct sifting *sifting, const char *job)
{
	return fg_map_find(&sifting->forgotten_runs, job, fg_run_key_length(job)) != FG_NONE;
}

static bool is_kept_out(struct sifting *sifting, const char *job)
{
	return is_forgotten(sifting, job) || is_too_old(sifting, job);
}

static void note_incoming(struct sifting *sifting, const struct fg_stored_job *job)
{
	if (is_forgotten(sifting, job->key))
		sifting->forgotten += job->rows;
	else if (is_too_old(sifting, job->key))
		sifting->too_old += job->rows;
	else
		fg_duplicates_add_incoming(&sifting->copies, job);
}

static void note_stored(struct sifting *sifting, const struct fg_stored_job *job)
{
	fg_duplicates_add_stored(&sifting->copies, job, false);
}

static void survey(struct sifting *sifting)
{
	struct fg_batch *batch = sifting->batch;
	const struct fg_job_index *forgotten = batch->forgotten;

	for (size_t i = 0; i < forgotten->jobs.count; i++)
		fg_map_add(&sifting->forgotten_runs, forgotten->jobs.items[i].key,
			   fg_run_key_length(forgotten->jobs.items[i].key));
	for (int table = 0; table < FG_TABLES; table++)
		visit_jobs(sifting, &batch->tables[table].written, note_age);
	visit_jobs(sifting, &batch->tables[FG_OBSERVATIONS].written, note_incoming);
	visit_jobs(sifting, fg_update_segments(batch->update, &fg_stored_observations),
		   note_stored);
	for (size_t i = 0; i < forgotten->jobs.count; i++)
		fg_duplicates_add_stored(&sifting->copies, &forgotten->jobs.items[i], true);
	fg_duplicates_resolve(&sifting->copies);
}

static void say_what_was_found(const struct sifting *sifting)
{
	const struct fg_duplicates *copies = &sifting->copies;
	const char *run = copies->example ? strchr(copies->example, '\t') + 1 : "";
	int length = (int)strcspn(run, "\t");

	if (sifting->too_old)
		fg_warn("left out %ld result%s from before %s, up to which the store was pruned",
			sifting->too_old, fg_plural(sifting->too_old),
			fg_time_text(sifting->batch->horizon).text);
	if (sifting->batch->joining)
		return;
	if (sifting->forgotten)
		fg_warn("left out %ld result%s of runs that the store was told to forget",
			sifting->forgotten, fg_plural(sifting->forgotten));
	if (copies->doubtful)
		fg_warn("%ld report%s with no time had the same results as one already stored, as in "
			"run '%.*s'; each is taken for a copy and counts once. To count a new run, give "
			"--run or --layout",
			copies->doubtful, fg_plural(copies->doubtful), length, run);
	else if (copies->elsewhere)
		fg_warn("%ld report%s already stored under another run or cell, as in run '%.*s'; "
			"each counts once",
			copies->elsewhere, copies->elsewhere == 1 ? " is" : "s are", length, run);
	if (copies->moved)
		fg_warn("%ld report%s stored under another run or cell, and now under the new one only",
			copies->moved, copies->moved == 1 ? " was" : "s were");
}

static bool may_be_replaced(void *context, const struct fg_stored_job *job)
{
	struct sifting *sifting = context;

	return fg_map_finds(&sifting->copies.replaced.jobs, job->key) != FG_NONE ||
	       fg_renames_concern(&sifting->batch->renames, job->key);
}

static bool is_replaced(void *context, const struct fg_encoded_job *job, const struct fg_table *row)
{
	struct sifting *sifting = context;

	return fg_report_set_has(&sifting->copies.replaced, job->key,
				 &row->values[FG_COL_REPORT]) ||
	       fg_renames_replace(&sifting->batch->renames, job->key, row);
}

/* Whether the job has rows that are still in question. */
static bool is_wanted(struct sifting *sifting, const struct fg_stored_job *job)
{
	struct fg_field id = { (char *)job->reports, 0 };
	bool has_copy = fg_map_finds(&sifting->copies.dropped.jobs, job->key) != FG_NONE;

	if (is_kept_out(sifting, job->key))
		return false;
	for (; has_copy && (id.length = strcspn(id.text, " ")); id.text += id.length + 1)
		if (!fg_report_set_has(&sifting->copies.dropped, job->key, &id))
			return true;
	return !has_copy || !*job->reports;
}

/* Collects the jobs that are in question, and returns whether that is all of the batch's rows. */
static bool find_wanted(struct sifting *sifting, const fg_segment_list *written,
			struct fg_map *wanted)
{
	bool all = true;

	for (size_t i = 0; i < written->count; i++) {
		for (size_t j = 0; j < written->items[i].index->jobs.count; j++) {
			const struct fg_stored_job *job = &written->items[i].index->jobs.items[j];

			if (is_wanted(sifting, job))
				fg_map_adds(wanted, job->key);
			else
				all = false;
		}
	}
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
 * Takes the rows of `wanted` jobs in these segments out of the fresh ones. If there is an `out`,
 * the segments are the batch's own, and each row that was still fresh is written there.
 */
static void take_rows(struct sifting *sifting, struct fg_row_multiset *fresh,
		      const fg_segment_list *segments, const struct fg_map *wanted,
		      struct fg_segment_writer *out)
{
	bool may_be_copy = out && fresh->table == &fg_stored_observations;
	struct fg_row_encoder speller = { 0 };
	struct fg_table row;

	fg_multiset_start_input(fresh);
	for (size_t i = 0; i < segments->count && fresh->members.count; i++) {
		if (!has_any(&segments->items[i], wanted))
			continue;
		fg_segment_open(&row, fresh->table, &segments->items[i]);
		while (fresh->members.count && fg_table_next(&row)) {
			struct fg_encoded_job *job = fg_row_encode_job(&speller, &row);

			if (job->number == FG_NONE && fg_map_finds(wanted, job->key) != FG_NONE)
				job->number = fg_map_finds(&fresh->jobs, job->key);
			if (job->number == FG_NONE ||
			    (may_be_copy && fg_report_set_has(&sifting->copies.dropped, job->key,
							      &row.values[FG_COL_REPORT])))
				continue;
			if (fg_multiset_take(fresh, job->number, &row) && out) {
				fg_row_encode(&speller, &row);
				fg_segment_write(out, &speller, &row);
			}
		}
		fg_table_close(&row);
	}
	fg_row_encoder_release(&speller);
}

/* Returns how many rows the table gains. */
static long store_fresh(struct sifting *sifting, struct fg_batch_table *from)
{
	struct fg_update *update = sifting->batch->update;
	const struct fg_stored_table *table = from->fresh.table;
	long rows = from->fresh.members.count;
	struct fg_map wanted = { 0 };
	bool all = find_wanted(sifting, &from->written, &wanted);

	all &= table != &fg_stored_observations || !fg_map_count(&sifting->copies.dropped.jobs);
	take_rows(sifting, &from->fresh, fg_update_segments(update, table), &wanted, NULL);
	if (!all || from->fresh.members.count < rows) {
		struct fg_segment_writer out;

		fg_segment_writer_open(&out, update->store, table);
		take_rows(sifting, &from->fresh, &from->written, &wanted, &out);
		fg_segment_list_release(&from->written);
		from->written = fg_segment_writer_close(&out);
		rows = out.rows;
	}
	fg_update_append(update, table, from->written);
	fg_map_release(&wanted);
	return rows;
}

void fg_dedupe(struct fg_batch *batch)
{
	struct sifting sifting = { .batch = batch, .copies = { .joining = batch->joining } };
	const struct fg_row_filter replaced = { may_be_replaced, is_replaced, &sifting };
	long *added = batch->counts->added;

	survey(&sifting);
	say_what_was_found(&sifting);
	long removed = fg_update_filter(batch->update, &fg_stored_observations, &replaced);
	long results = store_fresh(&sifting, &batch->tables[FG_OBSERVATIONS]);

	added[FG_OBSERVATIONS] += FG_MAX(results - removed, 0);
	/* A manifest's job is no copy because its results are. */
	fg_duplicates_release(&sifting.copies);
	sifting.copies = (struct fg_duplicates){ 0 };
	added[FG_MANIFESTS] += store_fresh(&sifting, &batch->tables[FG_MANIFESTS]);
	fg_run_ages_release(&sifting.ages);
	fg_map_release(&sifting.forgotten_runs);
}
