#include "ingest/batch.h"

#include "ingest/dedupe.h"
#include "io/tsv.h"
#include "store/maintenance/tombstone.h"

#include <stdlib.h>
#include <string.h>

static void note_names(struct fg_batch *batch, const struct fg_job_index *index)
{
	for (size_t i = 0; i < index->jobs.count; i++)
		fg_run_ids_add_stored(&batch->names, &index->jobs.items[i]);
}

void fg_batch_open(struct fg_batch *batch, struct fg_update *update, struct fg_row_counts *counts)
{
	*batch = (struct fg_batch){ .horizon = FG_NO_TIME,
				    .update = update,
				    .counts = counts,
				    .forgotten = fg_tombstones_read(update) };
	note_names(batch, batch->forgotten);
	for (int number = 0; number < FG_TABLES; number++) {
		const struct fg_stored_table *table = fg_stored_tables[number];
		const fg_segment_list *live = fg_update_indexed(update, table);

		for (size_t i = 0; i < live->count; i++)
			note_names(batch, live->items[i].index);
		fg_segment_writer_open(&batch->tables[number].out, update->store, table);
		batch->tables[number].fresh.table = table;
	}
}

/* Sees to it that the row's job has its number, and the id of a run of its own. */
static void meet_job(struct fg_batch *batch, struct fg_batch_table *into, struct fg_table *row)
{
	struct fg_encoded_job *job = fg_row_encode_job(&into->speller, row);
	struct fg_report_id report;

	if (job->number != FG_NONE)
		return;
	bool from_report = row->columns != fg_manifest_columns &&
			   fg_report_id_parse(row->values[FG_COL_REPORT].text, &report);
	char *run = fg_run_ids_assign(&batch->names, job, from_report ? &report : NULL);

	if (run) {
		struct fg_field given = row->values[FG_COL_RUN];

		row->values[FG_COL_RUN] =
			(struct fg_field){ run, fg_tsv_unescape(run, strlen(run)) };
		job = fg_row_reencode_job(&into->speller, row);
		row->values[FG_COL_RUN] = given;
		free(run);
	}
	job->number = fg_map_adds(&into->fresh.jobs, job->key);
}

static void read_row(struct fg_batch *batch, struct fg_batch_table *into,
		     const struct fg_table *given)
{
	struct fg_table *row = fg_row_redact(&batch->clearer, given);

	meet_job(batch, into, row);
	const struct fg_encoded_job *job = fg_row_encode(&into->speller, row);

	if (row->columns == fg_renamed_columns)
		fg_renames_note(&batch->renames, job->key, row);
	batch->counts->offered[into->out.table->number]++;
	if (fg_multiset_add(&into->fresh, job->number, row))
		fg_segment_write(&into->out, &into->speller, row);
}

void fg_batch_read(struct fg_batch *batch, const struct fg_stored_table *table, const char *path)
{
	struct fg_batch_table *into = &batch->tables[table->number];
	struct fg_table row;

	fg_table_open(&row, path,
		      table == &fg_stored_observations ? fg_renamed_columns : table->columns);
	for (long part = -1; fg_table_next(&row); part = row.part) {
		if (row.part != part)
			fg_multiset_start_input(&into->fresh);
		read_row(batch, into, &row);
	}
	fg_table_close(&row);
}

void fg_batch_read_catalog(struct fg_batch *batch, const struct fg_catalog *catalog)
{
	struct fg_table row;

	for (int table = 0; table < FG_TABLES; table++) {
		fg_multiset_start_input(&batch->tables[table].fresh);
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

void fg_batch_finish(struct fg_batch *batch)
{
	const struct fg_run_ids *names = &batch->names;

	for (int table = 0; table < FG_TABLES; table++) {
		batch->tables[table].written = fg_segment_writer_close(&batch->tables[table].out);
		fg_row_encoder_release(&batch->tables[table].speller);
	}
	if (names->renamed)
		fg_warn("%ld run%s had the id of another run, with another commit or time; each is kept "
			"as a new run, under an id such as '%s'",
			names->renamed, fg_plural(names->renamed), names->example);
	fg_run_ids_release(&batch->names);
	fg_dedupe(batch);
	for (int table = 0; table < FG_TABLES; table++)
		fg_multiset_release(&batch->tables[table].fresh);
	fg_job_index_free(batch->forgotten);
	fg_renames_release(&batch->renames);
	fg_row_redactor_release(&batch->clearer);
}
