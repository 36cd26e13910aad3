#include "judge/logs.h"

#include "io/jsonl.h"
#include "secrets/redact.h"

#include <stdlib.h>

struct reader {
	struct fg_judge_logs *logs;
	struct fg_history *history;
	struct fg_map keys;	 /* of the jobs that the history had */
	FG_ARRAY(uint32_t) jobs; /* by number in `keys` */
};

/* A manifest's job may have taken its branch from the observations, so the key leaves that out. */
struct job_key {
	const char *workflow, *run, *cell;
	intptr_t attempt;
};

static struct job_key key_of(const struct fg_job *job)
{
	return (struct job_key){ job->text[FG_COL_WORKFLOW], job->text[FG_COL_RUN],
				 job->text[FG_COL_CELL], job->attempt };
}

static void index_jobs(struct reader *reader)
{
	for (uint32_t i = 0; i < reader->history->jobs.count; i++) {
		struct job_key key = key_of(&reader->history->jobs.items[i]);

		if (fg_map_add_new(&reader->keys, &key, sizeof(key)))
			FG_PUSH(reader->jobs, i);
	}
}

static void match_branch(const struct reader *reader, struct fg_job *job)
{
	struct job_key key = key_of(job);
	uint32_t number = fg_map_find(&reader->keys, &key, sizeof(key));

	if (number >= reader->jobs.count)
		return;
	const char *known =
		reader->history->jobs.items[reader->jobs.items[number]].text[FG_COL_BRANCH];

	if (!*known || !*job->text[FG_COL_BRANCH])
		job->text[FG_COL_BRANCH] = known;
}

static struct fg_job job_of(struct fg_history *history, const cJSON *json, fg_time time)
{
	struct fg_job job = { .time = time, .attempt = FG_MAX(fg_json_count(json, "attempt"), 1) };

	for (size_t column = 0; column < FG_JOB_COLUMNS; column++) {
		const char *text = fg_json_text(json, fg_manifest_columns[column].name);

		if (column == FG_COL_TIME || column == FG_COL_ATTEMPT || column == FG_COL_FORK)
			text = "";
		job.text[column] = fg_history_intern(
			history, column == FG_COL_BRANCH ? fg_branch_short_name(text) : text);
	}
	return job;
}

static const char *redacted(const char *text, struct fg_arena *arena)
{
	char *clean = fg_redacted(text);

	text = fg_arena_strdup(arena, clean);
	free(clean);
	return text;
}

/* Where no manifest tells how the job ended, the record does, and whether a re-run passed. */
static void add_unlisted(struct fg_history *history, struct fg_job job, const cJSON *json,
			 bool passed_on_rerun)
{
	const char *conclusion = fg_json_text(json, "conclusion");

	job.conclusion = *conclusion ? fg_job_conclusion_parse(conclusion) : FG_JOB_RED;
	fg_history_add_job(history, job);
	job.attempt++;
	job.conclusion = FG_JOB_GREEN;
	if (passed_on_rerun)
		fg_history_add_job(history, job);
}

static void add_log(struct reader *reader, const cJSON *json, const struct fg_log_record *record)
{
	struct fg_history *history = reader->history;
	struct fg_job job = job_of(history, json, record->job.time);
	struct fg_judge_log log = {
		.signature = record->signature,
		.message = redacted(fg_json_text(json, "message"), &reader->logs->arena),
		.cause = record->cause,
	};

	if ((record->fork && !fg_history_keeps_fork(history, &job)) ||
	    fg_history_is_wrong_clock(history, job.time))
		return;
	match_branch(reader, &job);
	log.job = fg_history_add_job(history, job);
	log.listed = history->jobs.items[log.job].listed;
	if (!log.listed)
		add_unlisted(history, job, json, record->job.passed_on_rerun);
	FG_PUSH(reader->logs->list, log);
}

void fg_judge_logs_read(struct fg_judge_logs *logs, struct fg_history *history, const char *path,
			bool needs_run)
{
	struct reader reader = { .logs = logs, .history = history };
	const char *paths[] = { path, NULL };
	struct fg_jsonl in;

	index_jobs(&reader);
	fg_jsonl_open(&in, paths);
	for (cJSON *json; (json = fg_jsonl_next(&in)); cJSON_Delete(json)) {
		struct fg_log_record record;

		if (!fg_json_is(json, "kind", "log") || !fg_json_get(json, "cause"))
			continue;
		const char *error =
			fg_schema_read(&fg_log_record_schema, json, &record, &logs->arena);

		if (error)
			fg_lines_die(&in.lines, "%s; it should come from fg-cause", error);
		if (*record.job.run)
			add_log(&reader, json, &record);
		else if (needs_run)
			fg_lines_die(
				&in.lines,
				"this log names no run; give fg-cause a --manifest that lists its job");
	}
	fg_map_release(&reader.keys);
	free(reader.jobs.items);
}

void fg_judge_logs_link(struct fg_judge_logs *logs, const struct fg_history *history)
{
	size_t jobs = history->jobs.count;
	uint32_t *latest = fg_alloc(logs->list.count, sizeof(*latest)); /* by signature */
	struct fg_map signatures = { 0 };

	logs->of_job = fg_alloc(jobs, sizeof(uint32_t));
	logs->previous_in_cell = fg_alloc(jobs, sizeof(uint32_t));
	for (size_t i = 0; i < jobs; i++)
		logs->of_job[i] = logs->previous_in_cell[i] = FG_NONE;
	for (uint32_t i = 0; i < logs->list.count; i++) {
		logs->of_job[logs->list.items[i].job] = i;
		latest[i] = FG_NONE;
	}
	for (size_t rank = 0; rank < jobs; rank++) {
		uint32_t number = history->ranked_jobs.items[rank], own = logs->of_job[number];
		const struct fg_job *job = &history->jobs.items[number];

		if (job->next_in_cell != FG_NONE)
			logs->previous_in_cell[job->next_in_cell] = number;
		if (own >= logs->list.count)
			continue;
		uint32_t *like = &latest[fg_map_adds(&signatures, logs->list.items[own].signature)];

		logs->list.items[own].earlier_like = *like;
		if (history->runs.items[job->run].kind == FG_RUN_MAINLINE &&
		    job->conclusion == FG_JOB_RED)
			*like = own;
	}
	fg_map_release(&signatures);
	free(latest);
}

void fg_judge_logs_release(struct fg_judge_logs *logs)
{
	free(logs->list.items);
	free(logs->of_job);
	free(logs->previous_in_cell);
	fg_arena_release(&logs->arena);
	*logs = (struct fg_judge_logs){ 0 };
}
