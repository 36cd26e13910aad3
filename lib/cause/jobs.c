#include "cause/jobs.h"

#include "base/text.h"
#include "stats/history/history.h"

#include <stdlib.h>
#include <string.h>

enum grouping { SAME_CELL, SAME_RUN, SAME_ATTEMPT };

static uint32_t number_in(struct fg_map *map, const struct fg_listed_job *job, enum grouping level)
{
	static const enum fg_job_column columns[] = { FG_COL_REPO, FG_COL_WORKFLOW, FG_COL_CELL,
						      FG_COL_RUN };
	struct fg_buf key = { 0 };

	for (size_t i = 0; i < FG_LENGTH(columns) - (level == SAME_CELL); i++) {
		const char *value = job->job.values[columns[i]];

		fg_buf_addf(&key, "%s\n", value ? value : "");
	}
	fg_buf_addf(&key, "%ld", level == SAME_ATTEMPT ? job->attempt : 0);
	uint32_t number = fg_map_adds(map, key.data);

	fg_buf_release(&key);
	return number;
}

static struct fg_listed_job read_row(const struct fg_table *table, const char *manifest)
{
	const char *log = table->values[FG_COL_LOG].text;
	struct fg_listed_job job = {
		.time = fg_row_time(table),
		.attempt = fg_row_ordinal(table, FG_COL_ATTEMPT),
		.has_report = *table->values[FG_COL_PATH].text,
	};

	for (enum fg_job_column i = FG_COL_REPO; i < FG_JOB_COLUMNS; i++) {
		const char *problem = fg_job_set_default(&job.job, i, table->values[i].text);

		if (problem)
			fg_table_reject(table, i, problem);
	}
	job.fork = job.job.values[FG_COL_FORK] && *job.job.values[FG_COL_FORK];
	job.conclusion = fg_strdup(table->values[FG_COL_CONCLUSION].text);
	job.green = fg_job_conclusion_parse(job.conclusion) == FG_JOB_GREEN;
	job.log = fg_manifest_resolve(manifest, fg_equal(log, "-") ? "./-" : log);
	return job;
}

static void release_job(struct fg_listed_job *job)
{
	fg_job_values_release(&job->job);
	free(job->conclusion);
	free(job->log);
}

/* A job has a row for each of its reports. */
static void merge(struct fg_listed_job *job, struct fg_listed_job *row)
{
	job->has_report |= row->has_report;
	if (!*job->log) {
		free(job->log);
		job->log = fg_strdup(row->log);
	}
	release_job(row);
}

struct greens {
	long last_attempt;
	const struct fg_listed_job *logged; /* the newest with a log */
};

/* The same run's green attempt, where there is one, is the closer match and comes second. */
static void link_greens(struct fg_listed_jobs *jobs, enum grouping level)
{
	struct greens *greens = fg_alloc(jobs->list.count, sizeof(*greens));
	struct fg_map places = { 0 };

	for (size_t i = 0; i < jobs->list.count; i++) {
		const struct fg_listed_job *job = &jobs->list.items[i];
		struct greens *place = &greens[number_in(&places, job, level)];

		if (!job->green || (level == SAME_CELL && job->fork))
			continue;
		place->last_attempt = FG_MAX(place->last_attempt, job->attempt);
		if (*job->log && (!place->logged || job->time >= place->logged->time))
			place->logged = job;
	}
	for (size_t i = 0; i < jobs->list.count; i++) {
		struct fg_listed_job *job = &jobs->list.items[i];
		const struct greens *place = &greens[number_in(&places, job, level)];

		job->passed_on_rerun = level == SAME_RUN && place->last_attempt > job->attempt;
		if (place->logged)
			job->passing_log = place->logged->log;
	}
	fg_map_release(&places);
	free(greens);
}

void fg_listed_jobs_read(struct fg_listed_jobs *jobs, struct fg_table *table, const char *path,
			 fg_time as_of)
{
	struct fg_map seen = { 0 };
	struct fg_wrong_times wrong = { 0 };

	jobs->newest = FG_NO_TIME;
	while (fg_table_next(table)) {
		struct fg_listed_job row = read_row(table, path);
		bool wrong_clock = fg_time_is_wrong_as_of(row.time, as_of);

		if (wrong_clock)
			fg_wrong_times_add(&wrong, 1, row.time, table->values[FG_COL_RUN].text);
		if (wrong_clock || (as_of != FG_NO_TIME && row.time > as_of)) {
			release_job(&row);
			continue;
		}
		uint32_t number = number_in(&seen, &row, SAME_ATTEMPT);

		jobs->newest = FG_MAX(jobs->newest, row.time);
		if (number < jobs->list.count)
			merge(&jobs->list.items[number], &row);
		else
			FG_PUSH(jobs->list, row);
	}
	fg_map_release(&seen);
	fg_wrong_times_warn(&wrong, "job");
	link_greens(jobs, SAME_CELL);
	link_greens(jobs, SAME_RUN);
}

void fg_listed_jobs_release(struct fg_listed_jobs *jobs)
{
	for (size_t i = 0; i < jobs->list.count; i++)
		release_job(&jobs->list.items[i]);
	free(jobs->list.items);
}
