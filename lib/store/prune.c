#include "store/prune.h"

#include "base/files.h"
#include "store/horizon.h"
#include "store/segments.h"
#include "store/store.h"
#include "store/sweeps.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Exists while the horizon may be ahead of what has been removed. */
#define UNFINISHED "%s/index/pruning"

enum { SLACK_SHARE = 8 };

/* Manifests go first: a green job left without its results would have its passes inferred. */
enum { MANIFESTS, OBSERVATIONS, TABLES };

struct run_rows {
	long in[TABLES];
};

struct survey {
	struct fg_segments tables[TABLES];
	struct fg_run_ages ages;
	FG_ARRAY(struct run_rows) rows; /* by run */
	fg_time newest, before;
	long runs_going;
	struct run_rows going;
};

static void survey_segment(struct survey *survey, int table, const char *path)
{
	struct fg_row_speller speller = { 0 };
	struct fg_table row;

	fg_table_open(&row, path, survey->tables[table].table->columns);
	while (fg_table_next(&row)) {
		const struct fg_spelt_job *job = fg_row_spell_job(&speller, &row);
		uint32_t run = fg_run_ages_note(&survey->ages, job->key, job->time);

		if (run == survey->rows.count)
			FG_PUSH(survey->rows, (struct run_rows){ { 0 } });
		survey->rows.items[run].in[table]++;
		if (table == OBSERVATIONS && !fg_row_fork(&row))
			survey->newest = FG_MAX(survey->newest, job->time);
	}
	fg_table_close(&row);
	fg_row_speller_release(&speller);
}

/* One report from a machine with a wrong clock must not age all the others. */
static fg_time days_before(fg_time newest, long days)
{
	fg_time end = FG_MIN(newest, (fg_time)time(NULL));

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
		survey->going.in[OBSERVATIONS] += rows[OBSERVATIONS];
		survey->going.in[MANIFESTS] += rows[MANIFESTS];
		if (list)
			printf("%s\t%s\t%ld\t%ld\n", fg_map_key(&survey->ages.runs, run),
			       fg_time_text(survey->ages.latest.items[run]).text,
			       rows[OBSERVATIONS], rows[MANIFESTS]);
	}
}

static bool stays(void *context, const char *job, const struct fg_table *row)
{
	struct survey *survey = context;

	(void)row;
	return !fg_run_is_older(&survey->ages, fg_run_ages_note(&survey->ages, job, FG_NO_TIME),
				survey->before);
}

static void remove_old_runs(struct survey *survey, const char *store)
{
	char *mark = fg_format(UNFINISHED, store);

	if (survey->runs_going)
		fg_replace_file(mark, "", 0);
	if (survey->before > fg_store_horizon(store))
		fg_store_set_horizon(store, survey->before);
	for (int table = 0; table < TABLES; table++) {
		if (!survey->going.in[table])
			continue;
		fg_segments_filter(&survey->tables[table], stays, survey);
		fg_segments_tidy(&survey->tables[table]);
	}
	if (survey->runs_going)
		fg_store_remove_joined(store);
	fg_store_remove(mark);
	free(mark);
}

static void say_what_goes(const struct survey *survey, bool dry_run)
{
	long results = survey->going.in[OBSERVATIONS];

	if (survey->before == FG_NO_TIME)
		fg_warn("no run is known to be that old");
	else
		fg_warn("%s %ld of %zu run%s, with %ld result%s, from before %s",
			dry_run ? "would remove" : "removed", survey->runs_going,
			survey->rows.count, fg_plural((long)survey->rows.count), results,
			fg_plural(results), fg_time_text(survey->before).text);
}

void fg_store_prune(const char *store, const struct fg_pruning *pruning)
{
	struct survey survey = { .newest = FG_NO_TIME, .before = pruning->before };

	if (pruning->before > time(NULL))
		fg_die("--before %s is in the future, and would keep new results out of the store",
		       fg_time_text(pruning->before).text);
	fg_segments_open(&survey.tables[MANIFESTS], store, &fg_stored_manifests);
	fg_segments_open(&survey.tables[OBSERVATIONS], store, &fg_stored_observations);
	for (int table = TABLES; table--;)
		for (size_t i = 0; i < survey.tables[table].live.count; i++)
			survey_segment(&survey, table, survey.tables[table].live.items[i].path);
	if (survey.before == FG_NO_TIME)
		survey.before = days_before(survey.newest, pruning->keep_days);
	count_old_runs(&survey, pruning->list);
	if (!pruning->dry_run)
		remove_old_runs(&survey, store);
	if (pruning->list)
		say_what_goes(&survey, pruning->dry_run);
	for (int table = 0; table < TABLES; table++)
		fg_segments_close(&survey.tables[table]);
	fg_run_ages_release(&survey.ages);
	free(survey.rows.items);
}

bool fg_pruning_is_due(const char *store, long keep_days, fg_time newest)
{
	fg_time before = keep_days ? days_before(newest, keep_days) : FG_NO_TIME;
	char *mark = fg_format(UNFINISHED, store);
	bool stopped = fg_exists(mark);

	free(mark);
	return before != FG_NO_TIME &&
	       (stopped || before - keep_days * FG_DAY / SLACK_SHARE >= fg_store_horizon(store));
}
