#include "store/batch.h"

#include <stdlib.h>

static void start_file(struct fg_batch *batch)
{
	fg_rows_start(&batch->file, batch->segments.table, batch->segments.folder);
}

void fg_batch_open(struct fg_batch *batch, const char *store, const struct fg_stored_table *table)
{
	*batch = (struct fg_batch){ 0 };
	fg_segments_open(&batch->segments, store, table);
	fg_segments_tidy(&batch->segments);
}

static void note_job(struct fg_batch *batch, struct fg_spelt_job *spelt, const struct fg_table *row)
{
	uint32_t job = spelt->number = fg_map_adds(&batch->jobs, spelt->key);
	fg_time time = spelt->time;

	if (job == batch->facts.count) {
		uint32_t commit = fg_map_adds(&batch->commits, row->values[FG_COL_COMMIT].text);

		FG_PUSH(batch->facts, (struct fg_batch_job){
					      .earliest = time, .latest = time, .commit = commit });
	}
	struct fg_batch_job *facts = &batch->facts.items[job];

	facts->earliest = FG_MIN(facts->earliest, time);
	facts->latest = FG_MAX(facts->latest, time);
}

/* Gives each further copy of the row in `batch->key` a key of its own. False for the first. */
static bool mark_repeat(struct fg_batch *batch, struct fg_pair pair)
{
	long earlier = fg_repeats_count(&batch->repeats, pair);

	if (earlier)
		fg_buf_addf(&batch->key, "\t%ld", earlier);
	return earlier;
}

void fg_batch_read(struct fg_batch *batch, const char *path)
{
	bool results = batch->segments.table == &fg_stored_observations;
	struct fg_buf *key = &batch->key;
	struct fg_table row;
	struct fg_pair pair;

	fg_table_open(&row, path, results ? fg_renamed_columns : batch->segments.table->columns);
	for (long part = -1; fg_table_next(&row); part = row.part) {
		if (row.part != part)
			fg_repeats_clear(&batch->repeats);
		struct fg_spelt_job *job = fg_row_spell(&batch->speller, &row);

		if (job->number == FG_NONE)
			note_job(batch, job, &row);
		if (results)
			fg_renames_note(&batch->renames, job->key, &row);
		pair.job = job->number;
		fg_row_key(key, batch->segments.table, &row);
		pair.row = fg_map_add(&batch->rows, key->data, key->length);
		if (mark_repeat(batch, pair))
			pair.row = fg_map_add(&batch->rows, key->data, key->length);
		if (!batch->offered++)
			start_file(batch);
		if (!fg_pairs_add(&batch->fresh, pair))
			continue;
		batch->facts.items[pair.job].rows++;
		fg_rows_write(&batch->file, &batch->speller, &row);
	}
	fg_table_close(&row);
}

void fg_batch_note_ages(const struct fg_batch *batch, struct fg_run_ages *ages)
{
	for (uint32_t job = 0; job < batch->facts.count; job++)
		fg_run_ages_note(ages, fg_map_key(&batch->jobs, job),
				 batch->facts.items[job].latest);
}

void fg_batch_prune(struct fg_batch *batch, struct fg_run_ages *ages, fg_time horizon)
{
	for (uint32_t job = 0; job < batch->facts.count; job++) {
		struct fg_batch_job *facts = &batch->facts.items[job];
		uint32_t run = fg_run_ages_note(ages, fg_map_key(&batch->jobs, job), facts->latest);

		facts->pruned = fg_run_is_older(ages, run, horizon);
		batch->pruned += facts->pruned ? facts->rows : 0;
	}
}

static long count_wanted(const struct fg_batch *batch)
{
	return batch->fresh.count - batch->pruned;
}

/* Takes the row out of the fresh ones, and returns its job; FG_NONE if it is not among them. */
static uint32_t take(struct fg_batch *batch, const struct fg_table *row)
{
	struct fg_buf *key = &batch->key;
	struct fg_spelt_job *job = fg_row_spell_job(&batch->speller, row);

	if (job->number == FG_NONE)
		job->number = fg_map_finds(&batch->jobs, job->key);
	struct fg_pair pair = { .job = job->number };

	if (pair.job == FG_NONE || batch->facts.items[pair.job].pruned)
		return FG_NONE;
	fg_row_key(key, batch->segments.table, row);
	pair.row = fg_map_find(&batch->rows, key->data, key->length);
	if (pair.row != FG_NONE && mark_repeat(batch, pair))
		pair.row = fg_map_find(&batch->rows, key->data, key->length);
	return pair.row != FG_NONE && fg_pairs_remove(&batch->fresh, pair) ? pair.job : FG_NONE;
}

/* A new run under an old id would otherwise be dropped as a repeat, with nobody the wiser. */
static void check_same_job(struct fg_batch *batch, uint32_t job, const struct fg_table *stored)
{
	struct fg_batch_job *facts = &batch->facts.items[job];
	const char *commit = fg_map_key(&batch->commits, facts->commit);
	const char *stored_commit = stored->values[FG_COL_COMMIT].text;
	fg_time time = fg_row_time(stored);
	bool other_commit =
		!fg_starts_with(commit, stored_commit) && !fg_starts_with(stored_commit, commit);
	bool other_time = time != FG_NO_TIME && facts->latest != FG_NO_TIME &&
			  (time < facts->earliest || time > facts->latest);

	facts->compared = true;
	if (!other_commit && !other_time)
		return;
	fg_warn("run '%s' is already stored with another %s, and counts once; if this is a new "
		"run, give it an id of its own",
		stored->values[FG_COL_RUN].text, other_commit ? "commit" : "time");
	batch->warned = true;
}

static void drop_stored(struct fg_batch *batch, const struct fg_segment *segment)
{
	struct fg_table row;

	fg_table_open(&row, segment->path, batch->segments.table->columns);
	while (count_wanted(batch) && fg_table_next(&row)) {
		uint32_t job = take(batch, &row);

		if (job != FG_NONE && !batch->facts.items[job].compared && !batch->warned)
			check_same_job(batch, job, &row);
	}
	fg_table_close(&row);
}

/* Writes the file again with only the fresh rows, and leaves only their jobs in `jobs`. */
static void keep_fresh(struct fg_batch *batch)
{
	struct fg_aside all = batch->file.aside;
	struct fg_map jobs = { 0 };
	struct fg_table row;

	start_file(batch);
	fg_repeats_clear(&batch->repeats);
	fg_table_open(&row, all.path, batch->segments.table->columns);
	while (count_wanted(batch) && fg_table_next(&row)) {
		uint32_t job = take(batch, &row);

		if (job == FG_NONE)
			continue;
		fg_map_adds(&jobs, fg_map_key(&batch->jobs, job));
		fg_row_spell(&batch->speller, &row);
		fg_rows_write(&batch->file, &batch->speller, &row);
	}
	fg_table_close(&row);
	fg_packer_close(&batch->file);
	fg_aside_discard(&all);
	fg_map_release(&batch->jobs);
	batch->jobs = jobs;
}

static void store_fresh(struct fg_batch *batch)
{
	struct fg_segments *segments = &batch->segments;
	long written = batch->fresh.count;

	fg_packer_close(&batch->file);
	fg_repeats_clear(&batch->repeats);
	for (size_t i = segments->live.count; count_wanted(batch) && i--;)
		if (fg_segment_has_any(segments, &segments->live.items[i], &batch->jobs))
			drop_stored(batch, &segments->live.items[i]);
	batch->added = count_wanted(batch);
	if (!batch->added) {
		fg_aside_discard(&batch->file.aside);
		return;
	}
	if (batch->added < written)
		keep_fresh(batch);
	fg_segments_append(segments, &batch->file.aside, &batch->jobs);
}

void fg_batch_commit(struct fg_batch *batch)
{
	size_t earlier = batch->segments.live.count;

	if (batch->offered)
		store_fresh(batch);
	/* Last, so that a kill can only leave too much, which adding the input again removes. */
	fg_renames_apply(&batch->renames, &batch->segments, earlier);
	fg_segments_close(&batch->segments);
	fg_map_release(&batch->jobs);
	fg_map_release(&batch->rows);
	fg_map_release(&batch->commits);
	free(batch->facts.items);
	fg_repeats_clear(&batch->repeats);
	fg_pairs_release(&batch->fresh);
	fg_row_speller_release(&batch->speller);
	fg_buf_release(&batch->key);
}
