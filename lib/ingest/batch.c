#include "ingest/batch.h"

#include "ingest/dedupe.h"
#include "io/files.h"
#include "io/tsv.h"
#include "store/maintenance/tombstone.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_stored_runs(struct fg_batch *batch, const struct fg_job_index *index)
{
	for (size_t i = 0; i < index->jobs.count; i++)
		fg_run_ids_add_stored(&batch->run_ids, &index->jobs.items[i]);
}

void fg_batch_open(struct fg_batch *batch, struct fg_update *update, struct fg_row_counts *counts)
{
	*batch = (struct fg_batch){ .cutoff = FG_NO_TIME,
				    .update = update,
				    .counts = counts,
				    .forgotten = fg_tombstones_read(update) };
	add_stored_runs(batch, batch->forgotten);
	for (int number = 0; number < FG_TABLES; number++) {
		const struct fg_stored_table *table = fg_stored_tables[number];
		const fg_segment_list *live = fg_update_indexed(update, table);

		for (size_t i = 0; i < live->count; i++) {
			const struct fg_job_index *index = live->items[i].index;

			add_stored_runs(batch, index);
			for (size_t job = 0; job < index->jobs.count; job++)
				fg_replayed_rows_add_stored(&batch->replayed,
							    &index->jobs.items[job]);
		}
		fg_segment_writer_open(&batch->tables[number].out, update->store, table);
		batch->tables[number].unstored.table = table;
	}
}

/*
 * On a job's first row, numbers the job. It renames its run if another run has that id, and gives
 * it an attempt if it is a retry that names none. Another store has numbered its own attempts.
 */
static void identify_job(struct fg_batch *batch, struct fg_batch_table *into, struct fg_table *row)
{
	struct fg_encoded_job *job = fg_row_encode_job(&into->encoder, row);
	struct fg_report_id report;
	char attempt[24];

	if (job->number != FG_NONE)
		return;
	struct fg_field given_run = row->values[FG_COL_RUN];
	struct fg_field given_attempt = row->values[FG_COL_ATTEMPT];
	long number = given_attempt.length ? 1
					   : fg_run_ids_attempt(&batch->run_ids, job,
								row->values[FG_COL_URL].text);

	if (number > 1) {
		snprintf(attempt, sizeof(attempt), "%ld", number);
		row->values[FG_COL_ATTEMPT] = (struct fg_field){ attempt, strlen(attempt) };
		job = fg_row_reencode_job(&into->encoder, row);
	}
	bool from_report = row->columns != fg_manifest_columns &&
			   fg_report_id_parse(row->values[FG_COL_REPORT].text, &report);
	char *run = fg_run_ids_assign(&batch->run_ids, job, from_report ? &report : NULL);

	if (run) {
		row->values[FG_COL_RUN] =
			(struct fg_field){ run, fg_tsv_unescape(run, strlen(run)) };
		job = fg_row_reencode_job(&into->encoder, row);
		free(run);
	}
	row->values[FG_COL_RUN] = given_run;
	row->values[FG_COL_ATTEMPT] = given_attempt;
	job->number = fg_map_adds(&into->unstored.jobs, job->key);
}

static void read_row(struct fg_batch *batch, struct fg_batch_table *into,
		     const struct fg_table *given)
{
	struct fg_table *row = fg_row_redact(&batch->redactor, given);

	if (row->columns != fg_manifest_columns)
		fg_replayed_rows_mark(&batch->replayed, fg_row_encode_job(&into->encoder, row),
				      row);
	identify_job(batch, into, row);
	const struct fg_encoded_job *job = fg_row_encode(&into->encoder, row);

	if (row->columns == fg_renamed_columns)
		fg_renames_add(&batch->renames, job->key, row);
	batch->counts->offered[into->out.table->number]++;
	if (fg_multiset_add(&into->unstored, job->number, row))
		fg_segment_write(&into->out, &into->encoder, row);
}

void fg_batch_read(struct fg_batch *batch, const struct fg_stored_table *table, const char *path)
{
	struct fg_batch_table *into = &batch->tables[table->number];
	struct fg_table row;

	fg_table_open(&row, path,
		      table == &fg_stored_observations ? fg_renamed_columns : table->columns);
	for (long part = -1; fg_table_next(&row); part = row.part) {
		if (row.part != part)
			fg_multiset_start_input(&into->unstored);
		read_row(batch, into, &row);
	}
	fg_table_close(&row);
}

void fg_batch_read_catalog(struct fg_batch *batch, const struct fg_catalog *catalog)
{
	struct fg_table row;

	for (int table = 0; table < FG_TABLES; table++) {
		fg_multiset_start_input(&batch->tables[table].unstored);
		for (size_t i = 0; i < catalog->tables[table].count; i++) {
			const struct fg_segment *segment = &catalog->tables[table].items[i];

			fg_segment_verify(segment, true);
			fg_segment_open(&row, fg_stored_tables[table], segment);
			while (fg_table_next(&row))
				read_row(batch, &batch->tables[table], &row);
			fg_table_close(&row);
		}
	}
}

void fg_batch_read_former_runs(struct fg_batch *batch, const char *path)
{
	struct fg_buf list = { 0 };

	fg_read_file(path, &list);
	for (const char *at = fg_buf_text(&list); *at; at += strspn(at, "\n")) {
		size_t length = strcspn(at, "\n");

		fg_map_add(&batch->former_runs, at, length);
		at += length;
	}
	fg_buf_release(&list);
}

void fg_batch_finish(struct fg_batch *batch)
{
	const struct fg_run_ids *run_ids = &batch->run_ids;

	for (int table = 0; table < FG_TABLES; table++) {
		batch->tables[table].written = fg_segment_writer_close(&batch->tables[table].out);
		fg_row_encoder_release(&batch->tables[table].encoder);
	}
	if (run_ids->renamed)
		fg_warn("%ld run%s had the id of another run, with another commit or time; each is kept "
			"as a new run, under an id such as '%s'",
			run_ids->renamed, fg_plural(run_ids->renamed), run_ids->example);
	fg_run_ids_release(&batch->run_ids);
	fg_replayed_rows_finish(&batch->replayed);
	fg_dedupe(batch);
	for (int table = 0; table < FG_TABLES; table++)
		fg_multiset_release(&batch->tables[table].unstored);
	fg_job_index_free(batch->forgotten);
	fg_map_release(&batch->former_runs);
	fg_renames_release(&batch->renames);
	fg_row_redactor_release(&batch->redactor);
}
