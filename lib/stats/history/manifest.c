/* Adds a manifest to a history: how each job ended, and the jobs that left no report. */
#include "stats/history/history.h"

#include <stdlib.h>
#include <strings.h>

static bool is_one_of(const char *text, const char *const *words)
{
	while (*words && strcasecmp(text, *words) != 0)
		words++;
	return *words;
}

enum fg_job_conclusion fg_job_conclusion_parse(const char *text)
{
	static const char *const green[] = { "success", "succeeded", "successful", "ok",
					     "pass",	"passed",    NULL };
	static const char *const red[] = {
		"failure", "failed", "fail", "error", "timed_out", NULL
	};

	if (is_one_of(text, green))
		return FG_JOB_GREEN;
	if (is_one_of(text, red))
		return FG_JOB_RED;
	return *text ? FG_JOB_UNFINISHED : FG_JOB_UNKNOWN;
}

/* A misspelt "success" would quietly lose the job's passes, and so raise every rate. */
static void warn_if_unknown(struct fg_history *history, const struct fg_table *row)
{
	static const char *const usual[] = {
		"cancelled", "canceled",  "aborted",	     "skipped",
		"neutral",   "stale",	  "action_required", "startup_failure",
		"unstable",  "not_built", "manual",	     "queued",
		"pending",   "running",	  "in_progress",     NULL
	};
	const char *text = row->values[FG_COL_CONCLUSION].text;

	if (history->warned_of_conclusion || is_one_of(text, usual))
		return;
	fg_warn("warning: %s:%ld: the conclusion '%.80s' counts as neither green nor red; write success or failure if one is meant",
		row->lines.name, row->lines.number, text);
	history->warned_of_conclusion = true;
}

/* The branch that the observations give for each run id; NULL where several branches use the id. */
struct run_branches {
	struct fg_map ids;
	FG_ARRAY(const char *) names;
};

static void add_branch(struct run_branches *branches, const struct fg_job *job)
{
	const char *const key[] = { job->text[FG_COL_WORKFLOW], job->text[FG_COL_RUN] };
	uint32_t number = fg_map_add(&branches->ids, (const void *)key, sizeof(key));

	if (number >= branches->names.count)
		FG_PUSH(branches->names, job->text[FG_COL_BRANCH]);
	else if (branches->names.items[number] != job->text[FG_COL_BRANCH])
		branches->names.items[number] = NULL;
}

/*
 * A job's branch is part of its identity. If only one of the manifest and the observations names
 * it, the manifest's job takes the observed branch, or else it would count as a second job.
 */
static void match_branch(const struct run_branches *branches, struct fg_job *job)
{
	const char *const key[] = { job->text[FG_COL_WORKFLOW], job->text[FG_COL_RUN] };
	uint32_t number = fg_map_find(&branches->ids, (const void *)key, sizeof(key));
	const char *observed =
		number < branches->names.count ? branches->names.items[number] : NULL;

	if (observed && (!*observed || !*job->text[FG_COL_BRANCH]))
		job->text[FG_COL_BRANCH] = observed;
}

void fg_history_read_manifest(struct fg_history *history, const char *path)
{
	struct run_branches branches = { 0 };
	struct fg_table table;

	for (size_t i = 0; i < history->jobs.count; i++)
		if (history->jobs.items[i].rows || history->jobs.items[i].has_cached)
			add_branch(&branches, &history->jobs.items[i]);
	fg_table_open(&table, path, fg_manifest_columns);
	while (fg_table_next(&table)) {
		struct fg_job job = fg_history_parse_job(history, &table);

		job.listed = true;
		job.conclusion = fg_job_conclusion_parse(table.values[FG_COL_CONCLUSION].text);
		if (job.conclusion == FG_JOB_UNFINISHED)
			warn_if_unknown(history, &table);
		match_branch(&branches, &job);
		if (fg_history_is_wrong_clock(history, job.time))
			fg_wrong_times_add(&history->wrong_jobs, 1, job.time, job.text[FG_COL_RUN]);
		else if (!fg_history_is_after_as_of(history, job.time) &&
			 (!fg_row_fork(&table) || fg_history_keeps_fork(history, &job)))
			fg_history_add_job(history, job);
	}
	fg_map_release(&branches.ids);
	free((void *)branches.names.items);
	fg_table_close(&table);
}
