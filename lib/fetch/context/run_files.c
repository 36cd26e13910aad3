/* The keys and words below are a stored format, whichever service the run came from. */
#include "fetch/context/run_files.h"

#include "io/files.h"
#include "store/layout.h"

#include <stdlib.h>

static const char *const state_names[] = {
	[FG_CI_NOT_TRIED] = "untried",	 [FG_CI_DOWNLOADED] = "taken",
	[FG_CI_NO_REPORT] = "no_report", [FG_CI_UNAVAILABLE] = "gone",
	[FG_CI_DAMAGED] = "spoilt",
};

char *fg_fetch_artifact_path(const char *store, const struct fg_ci_run *run,
			     const struct fg_ci_artifact *artifact)
{
	return fg_format("%s/" FG_STORE_RAW "/%s/artifact-%s", store, run->id.text,
			 artifact->id.text);
}

char *fg_fetch_log_path(const char *store, const struct fg_ci_run *run, const struct fg_ci_job *job)
{
	return fg_format("%s/" FG_STORE_RAW "/%s/job-%s.log", store, run->id.text, job->id.text);
}

static char *run_path(const char *store, const struct fg_ci_run *run)
{
	return fg_format("%s/" FG_STORE_FETCHED_RUNS "/%s.json", store, run->id.text);
}

static struct fg_ci_download read_download(const cJSON *item)
{
	struct fg_ci_download download = { .failures = fg_json_count(item, "failed_downloads") };

	for (size_t state = 0; state < FG_LENGTH(state_names); state++)
		if (fg_json_is(item, "copy", state_names[state]))
			download.state = (enum fg_ci_download_state)state;
	return download;
}

static struct fg_ci_job read_job(const cJSON *item)
{
	struct fg_ci_job job = {
		.id = fg_ci_id_read(item, "id"),
		.name = fg_strdup(fg_json_text(item, "name")),
		.url = fg_strdup(fg_json_text(item, "html_url")),
		.attempt = FG_MAX(fg_json_count(item, "run_attempt"), 1),
		.duplicate = fg_json_count(item, "twin"),
		.started = fg_json_time(item, "started_at"),
		.completed = fg_json_time(item, "completed_at"),
		.log = read_download(item),
	};

	fg_ci_job_conclude(&job, fg_json_text(item, "conclusion"));
	return job;
}

static struct fg_ci_artifact read_artifact(const cJSON *item)
{
	const cJSON *test;
	struct fg_ci_artifact artifact = {
		.id = fg_ci_id_read(item, "id"),
		.name = fg_strdup(fg_json_text(item, "name")),
		.digest = fg_strdup(fg_json_text(item, "digest")),
		.size = fg_json_count(item, "size_in_bytes"),
		.created = fg_json_time(item, "created_at"),
		.download = read_download(item),
	};

	cJSON_ArrayForEach (test, fg_json_get(item, "failed_tests"))
		fg_strings_add(&artifact.failed_tests, fg_json_string(test));
	return artifact;
}

void fg_fetch_load_run(const char *store, struct fg_ci_run *run)
{
	char *path = run_path(store, run);
	struct fg_buf text = { 0 };

	if (fg_exists(path))
		fg_read_file(path, &text);
	cJSON *saved = cJSON_Parse(fg_buf_text(&text)), *item;

	cJSON_ArrayForEach (item, fg_json_get(saved, "jobs"))
		FG_PUSH(run->jobs, read_job(item));
	cJSON_ArrayForEach (item, fg_json_get(saved, "artifacts"))
		if (*fg_ci_id_read(item, "id").text)
			FG_PUSH(run->artifacts, read_artifact(item));
	run->jobs_attempt = fg_json_count(saved, "jobs_attempt");
	run->artifacts_attempt = fg_json_count(saved, "artifacts_attempt");
	cJSON_Delete(saved);
	fg_buf_release(&text);
	free(path);
}

/* Appends an object with the keys that jobs and artifacts share. */
static cJSON *write_item(cJSON *list, struct fg_ci_id id, const char *name,
			 struct fg_ci_download download)
{
	cJSON *item = fg_json_set_object(list, NULL);

	fg_json_set(item, "id", fg_allocated(cJSON_CreateRaw(id.text)));
	fg_json_set_text(item, "name", name);
	if (download.state != FG_CI_NOT_TRIED)
		fg_json_set_text(item, "copy", state_names[download.state]);
	if (download.failures)
		fg_json_set_count(item, "failed_downloads", download.failures);
	return item;
}

static void write_job(cJSON *list, const struct fg_ci_job *job)
{
	cJSON *item = write_item(list, job->id, job->name, job->log);

	fg_json_set_text(item, "conclusion", job->conclusion);
	fg_json_set_text(item, "html_url", job->url);
	fg_json_set_count(item, "run_attempt", job->attempt);
	fg_json_set_time(item, "started_at", job->started);
	fg_json_set_time(item, "completed_at", job->completed);
	if (job->duplicate)
		fg_json_set_count(item, "twin", job->duplicate);
}

static void write_artifact(cJSON *list, const struct fg_ci_artifact *artifact)
{
	const fg_strings *tests = &artifact->failed_tests;
	cJSON *item = write_item(list, artifact->id, artifact->name, artifact->download);
	cJSON *failed = tests->count ? fg_json_set_array(item, "failed_tests") : NULL;

	fg_json_set_nonempty(item, "digest", artifact->digest);
	fg_json_set_count(item, "size_in_bytes", artifact->size);
	fg_json_set_time(item, "created_at", artifact->created);
	for (size_t i = 0; i < tests->count; i++)
		fg_json_set_text(failed, NULL, tests->items[i]);
}

void fg_fetch_save_run(const char *store, const struct fg_ci_run *run)
{
	char *path = run_path(store, run);
	cJSON *saved = fg_json_object();
	cJSON *jobs = fg_json_set_array(saved, "jobs");
	cJSON *artifacts = fg_json_set_array(saved, "artifacts");
	struct fg_buf text = { 0 };

	fg_json_set_count(saved, "jobs_attempt", run->jobs_attempt);
	fg_json_set_count(saved, "artifacts_attempt", run->artifacts_attempt);
	for (size_t i = 0; i < run->jobs.count; i++)
		write_job(jobs, &run->jobs.items[i]);
	for (size_t i = 0; i < run->artifacts.count; i++)
		write_artifact(artifacts, &run->artifacts.items[i]);
	fg_buf_add_json(&text, saved);
	fg_replace_file(path, text.data, text.length);
	fg_buf_release(&text);
	cJSON_Delete(saved);
	free(path);
}
