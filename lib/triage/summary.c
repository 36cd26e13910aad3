#include "triage/summary.h"

#include "base/map.h"
#include "base/text.h"
#include "io/jsonl.h"
#include "records/log_record.h"
#include "records/mainline.h"
#include "records/observation.h"

#include <stdlib.h>
#include <string.h>

/* The strings of both structs are in the manifest's arena. */
struct run {
	const char *id, *branch;
	fg_time began;
	bool was_rerun;
};

struct job {
	const char *workflow, *cell, *branch, *event;
	uint32_t run;
	fg_time time, run_began;
	bool passed, has_log;
};

struct manifest {
	struct fg_arena arena;
	struct fg_map run_ids;
	FG_ARRAY(struct run) runs;
	FG_ARRAY(struct job) jobs;
	fg_time newest;
	struct fg_triage triage;
};

static const char *copy_value(struct manifest *manifest, const struct fg_table *row, size_t column)
{
	return fg_arena_strdup(&manifest->arena, row->values[column].text);
}

static void add_row(struct manifest *manifest, const struct fg_table *row)
{
	const struct job job = {
		.workflow = copy_value(manifest, row, FG_COL_WORKFLOW),
		.cell = copy_value(manifest, row, FG_COL_CELL),
		.branch = copy_value(manifest, row, FG_COL_BRANCH),
		.run = fg_map_adds(&manifest->run_ids, row->values[FG_COL_RUN].text),
		.time = fg_row_time(row),
		.passed = fg_equal(row->values[FG_COL_CONCLUSION].text, "success"),
		.has_log = row->values[FG_COL_LOG].length > 0,
		.event = copy_value(manifest, row, FG_COL_EVENT),
	};

	if (job.run == manifest->runs.count)
		FG_PUSH(manifest->runs, (struct run){ .id = copy_value(manifest, row, FG_COL_RUN),
						      .branch = job.branch,
						      .began = job.time });
	struct run *run = &manifest->runs.items[job.run];

	run->began = FG_MIN(run->began, job.time);
	run->was_rerun |= fg_row_ordinal(row, FG_COL_ATTEMPT) > 1;
	manifest->newest = FG_MAX(manifest->newest, job.time);
	manifest->triage.failed_jobs += !job.passed;
	manifest->triage.logs += !job.passed && job.has_log;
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

/* Gives the triage an entry for each workflow and cell that ran on the mainline. */
static void add_mainline_jobs(struct manifest *manifest)
{
	struct fg_triage *triage = &manifest->triage;
	struct job *jobs = manifest->jobs.items;
	size_t kept = 0;

	for (size_t i = 0; i < manifest->jobs.count; i++) {
		jobs[i].run_began = manifest->runs.items[jobs[i].run].began;
		if (*jobs[i].branch && fg_run_kind_of(triage->branch, jobs[i].event,
						      jobs[i].branch) == FG_RUN_MAINLINE)
			jobs[kept++] = jobs[i];
	}
	fg_sort(jobs, kept, sizeof(*jobs), by_cell_and_time);
	for (size_t i = 0; i < kept; i++) {
		if (!i || compare_cells(&jobs[i - 1], &jobs[i]))
			FG_LIST_ADD(&manifest->arena, triage->jobs,
				    (struct fg_triage_job){ .workflow = jobs[i].workflow,
							    .cell = jobs[i].cell,
							    .unread = FG_NO_TIME });
		struct fg_triage_job *entry = &triage->jobs.items[triage->jobs.count - 1];

		if (!jobs[i].passed && !jobs[i].has_log)
			entry->unread = FG_MAX(entry->unread, jobs[i].time);
		if (jobs[i].passed && jobs[i].run_began != FG_NO_TIME)
			FG_LIST_ADD(&manifest->arena, entry->passes, jobs[i].run_began);
	}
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
	manifest.triage.branch = mainline && *mainline ? mainline : find_mainline(&manifest);
	manifest.triage.runs = (long)manifest.runs.count;
	add_mainline_jobs(&manifest);
	fg_json_set_time(record, "as_of", manifest.newest);
	fg_schema_write(&fg_triage_schema, &manifest.triage, fg_json_set_object(record, "triage"));
	fg_jsonl_print(record);
	cJSON_Delete(record);
	fg_arena_release(&manifest.arena);
	fg_map_release(&manifest.run_ids);
	free(manifest.runs.items);
	free(manifest.jobs.items);
	return manifest.triage.logs;
}
