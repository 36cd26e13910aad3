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

struct survey {
	struct fg_run_ages ages;
	FG_ARRAY(struct run_rows) rows; /* by run */
	fg_time newest, before;
	long runs_going;
	struct run_rows going;
};

static void survey_segment(struct survey *survey, int table, const struct fg_job_index *index)
{
	for (size_t i = 0; i < index->jobs.count; i++) {
		const struct fg_stored_job *job = &index->jobs.items[i];
		uint32_t run = fg_run_ages_note(&survey->ages, job->key, job->latest);

		if (run == survey->rows.count)
			FG_PUSH(survey->rows, (struct run_rows){ { 0 } });
		survey->rows.items[run].in[table] += job->rows;
		if (table == FG_OBSERVATIONS && !job->fork)
			survey->newest = FG_MAX(survey->newest, job->latest);
	}
}

/* A clock that is a few hours ahead must not age the other runs. */
static fg_time days_before(fg_time newest, long days)
{
	fg_time end = FG_MIN(newest, fg_time_now());

	return newest == FG_NO_TIME || end < days * FG_DAY ? FG_NO_TIME : end - days * FG_DAY;
}

static void count_old_runs(struct survey *survey, bool list)
{
	if (list)
		puts("workflow\trun\ttime\tobservations\tmanifests");
	for (uint32_t run = 0; run < survey->rows.count; run++) {
		const long *rows = survey->rows.items[run].in;

		if (!fg_run_is_older(&survey->ages, run, survey->before))
			continue;
		survey->runs_going++;
		survey->going.in[FG_OBSERVATIONS] += rows[FG_OBSERVATIONS];
		survey->going.in[FG_MANIFESTS] += rows[FG_MANIFESTS];
		if (list)
			printf("%s\t%s\t%ld\t%ld\n", fg_map_key(&survey->ages.runs, run),
			       fg_time_text(survey->ages.latest.items[run]).text,
			       rows[FG_OBSERVATIONS], rows[FG_MANIFESTS]);
	}
}

static bool is_old(struct survey *survey, const char *job)
{
	return fg_run_is_older(&survey->ages, fg_run_ages_note(&survey->ages, job, FG_NO_TIME),
			       survey->before);
}

static bool is_old_job(void *survey, const struct fg_stored_job *job)
{
	return is_old(survey, job->key);
}

static bool is_old_row(void *survey, const struct fg_encoded_job *job, const struct fg_table *row)
{
	(void)row;
	return is_old(survey, job->key);
}

static void remove_old_runs(struct survey *survey, struct fg_update *update)
{
	const struct fg_row_filter filter = { is_old_job, is_old_row, survey };
	const char *store = update->store;

	/* The cutoff moves before the rows go. If we are killed between, the mark has it retried.
	 */
	if (survey->runs_going)
		fg_store_write(store, FG_STORE_PRUNING, "", 0);
	if (survey->before > fg_cutoff_read(store))
		fg_cutoff_write(store, survey->before);
	for (int table = 0; table < FG_TABLES; table++)
		update->destroys |= fg_update_filter(update, fg_stored_tables[table], &filter) > 0;
	fg_update_commit(update);
	fg_store_remove_in(store, FG_STORE_PRUNING);
}

static void say_what_goes(const struct survey *survey, bool dry_run)
{
	long results = survey->going.in[FG_OBSERVATIONS];

	if (survey->before == FG_NO_TIME)
		fg_warn("no run is known to be that old");
	else
		fg_warn("%s %ld of %zu run%s, with %ld result%s, from before %s",
			dry_run ? "would remove" : "removed", survey->runs_going,
			survey->rows.count, fg_plural((long)survey->rows.count), results,
			fg_plural(results), fg_time_text(survey->before).text);
}

void fg_prune(struct fg_update *update, const struct fg_prune_options *pruning)
{
	struct survey survey = { .newest = FG_NO_TIME, .before = pruning->before };

	if (pruning->before > fg_time_now())
		fg_die("--before %s is in the future, and would keep new results out of the store",
		       fg_time_text(pruning->before).text);
	for (int table = 0; table < FG_TABLES; table++) {
		const fg_segment_list *live = fg_update_indexed(update, fg_stored_tables[table]);

		for (size_t i = 0; i < live->count; i++)
			survey_segment(&survey, table, live->items[i].index);
	}
	if (survey.before == FG_NO_TIME)
		survey.before = days_before(survey.newest, pruning->keep_days);
	count_old_runs(&survey, pruning->list);
	if (pruning->dry_run)
		fg_update_commit(update);
	else
		remove_old_runs(&survey, update);
	if (pruning->list)
		say_what_goes(&survey, pruning->dry_run);
	fg_run_ages_release(&survey.ages);
	free(survey.rows.items);
}

bool fg_prune_is_due(const char *store, long keep_days, fg_time newest)
{
	fg_time before = keep_days ? days_before(newest, keep_days) : FG_NO_TIME;
	bool stopped = fg_store_has(store, FG_STORE_PRUNING);

	return before != FG_NO_TIME &&
	       (stopped || before - keep_days * FG_DAY / SLACK_SHARE >= fg_cutoff_read(store));
}
