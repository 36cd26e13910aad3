#include "triage/summary.h"

#include "base/map.h"
#include "base/text.h"
#include "io/jsonl.h"
#include "records/mainline.h"
#include "records/observation.h"

#include <stdlib.h>
#include <string.h>

/* The strings of both structs are held by manifest.strings. */
struct run {
	const char *id, *branch;
	fg_time began;
	bool was_rerun;
};

struct job {
	const char *workflow, *cell, *branch;
	uint32_t run;
	fg_time time, run_began;
	bool passed, has_log, in_pull_request;
};

struct manifest {
	struct fg_map strings, run_ids;
	FG_ARRAY(struct run) runs;
	FG_ARRAY(struct job) jobs;
	fg_time newest;
	long failed_jobs, logs;
};

static const char *intern(struct manifest *manifest, const struct fg_table *row, size_t column)
{
	struct fg_map *strings = &manifest->strings;

	return fg_map_key(strings, fg_map_adds(strings, row->values[column].text));
}

static void add_row(struct manifest *manifest, const struct fg_table *row)
{
	const struct job job = {
		.workflow = intern(manifest, row, FG_COL_WORKFLOW),
		.cell = intern(manifest, row, FG_COL_CELL),
		.branch = intern(manifest, row, FG_COL_BRANCH),
		.run = fg_map_adds(&manifest->run_ids, row->values[FG_COL_RUN].text),
		.time = fg_row_time(row),
		.passed = fg_equal(row->values[FG_COL_CONCLUSION].text, "success"),
		.has_log = row->values[FG_COL_LOG].length > 0,
		.in_pull_request = fg_starts_with(row->values[FG_COL_EVENT].text, "pull_request"),
	};

	if (job.run == manifest->runs.count)
		FG_PUSH(manifest->runs, (struct run){ .id = intern(manifest, row, FG_COL_RUN),
						      .branch = job.branch,
						      .began = job.time });
	struct run *run = &manifest->runs.items[job.run];

	run->began = FG_MIN(run->began, job.time);
	run->was_rerun |= fg_row_ordinal(row, FG_COL_ATTEMPT) > 1;
	manifest->newest = FG_MAX(manifest->newest, job.time);
	manifest->failed_jobs += !job.passed;
	manifest->logs += !job.passed && job.has_log;
	FG_PUSH(manifest->jobs, job);
}

/* Off the mainline, fg-fetch lists only runs that were re-run. So any other run shows its name. */
static const char *find_mainline(const struct manifest *manifest)
{
	const struct run *first = NULL;

	for (size_t i = 0; i < manifest->runs.count; i++) {
		const struct run *run = &manifest->runs.items[i];

		if (!run->was_rerun && *run->branch && (!first || strcmp(run->id, first->id) < 0))
			first = run;
	}
	return first ? first->branch : "";
}

static int compare_cells(const struct job *a, const struct job *b)
{
	int order = strcmp(a->workflow, b->workflow);

	return order ? order : strcmp(a->cell, b->cell);
}

static int by_cell_and_time(const void *a, const void *b)
{
	const struct job *left = a, *right = b;
	int order = compare_cells(left, right);

	return order ? order : FG_COMPARE(left->run_began, right->run_began);
}

/* Adds the entry for the cell whose sorted jobs start at `job`, and returns the next cell's. */
static const struct job *add_cell(cJSON *cells, const struct job *job, const struct job *end)
{
	const struct job *first = job;
	cJSON *cell = fg_json_set_object(cells, NULL);
	fg_time unread = FG_NO_TIME;

	fg_json_set_text(cell, "workflow", job->workflow);
	fg_json_set_text(cell, "cell", job->cell);
	cJSON *passes = fg_json_set_array(cell, "passes");

	for (; job < end && !compare_cells(first, job); job++)
		if (job->passed)
			fg_json_set_time(passes, NULL, job->run_began);
		else if (!job->has_log)
			unread = FG_MAX(unread, job->time);
	fg_json_set_time(cell, "unread", unread);
	return job;
}

/* It leaves only the mainline's jobs in the manifest. */
static void add_mainline_cells(cJSON *cells, struct manifest *manifest, const char *mainline)
{
	struct job *jobs = manifest->jobs.items;
	size_t kept = 0;

	for (size_t i = 0; i < manifest->jobs.count; i++) {
		jobs[i].run_began = manifest->runs.items[jobs[i].run].began;
		if (!jobs[i].in_pull_request && fg_mainline_matches(mainline, jobs[i].branch))
			jobs[kept++] = jobs[i];
	}
	manifest->jobs.count = kept;
	FG_SORT(manifest->jobs, by_cell_and_time);
	for (const struct job *job = jobs; kept && job < jobs + kept;)
		job = add_cell(cells, job, jobs + kept);
}

long fg_triage_print_summary(const char *path, const char *mainline)
{
	struct manifest manifest = { .newest = FG_NO_TIME };
	cJSON *record = fg_record_new("summary");
	struct fg_table row;

	fg_table_open(&row, path, fg_manifest_columns);
	while (fg_table_next(&row))
		add_row(&manifest, &row);
	fg_table_close(&row);
	if (!mainline || !*mainline)
		mainline = find_mainline(&manifest);
	fg_json_set_time(record, "as_of", manifest.newest);
	cJSON *triage = fg_json_set_object(record, "triage");

	fg_json_set_nonempty(triage, "branch", mainline);
	fg_json_set_count(triage, "runs", (long)manifest.runs.count);
	fg_json_set_count(triage, "failed_jobs", manifest.failed_jobs);
	fg_json_set_count(triage, "logs", manifest.logs);
	add_mainline_cells(fg_json_set_array(triage, "jobs"), &manifest, mainline);
	fg_jsonl_print(record);
	cJSON_Delete(record);
	fg_map_release(&manifest.strings);
	fg_map_release(&manifest.run_ids);
	free(manifest.runs.items);
	free(manifest.jobs.items);
	return manifest.logs;
}
