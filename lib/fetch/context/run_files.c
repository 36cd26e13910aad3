/* The keys and words below are a stored format, so they differ from the names in the code. */
#include "fetch/context/run_files.h"

#include "io/jsonl.h"
#include "store/layout.h"

#include <stdlib.h>

enum { NO_ATTEMPT = 1 << 30 };

static const char *const state_names[] = {
	[FG_CI_NOT_TRIED] = "untried",	 [FG_CI_DOWNLOADED] = "taken",
	[FG_CI_NO_REPORT] = "no_report", [FG_CI_UNAVAILABLE] = "gone",
	[FG_CI_DAMAGED] = "spoilt",	 NULL
};

/* clang-format off */
static const struct fg_schema download_schema = FG_SCHEMA(
	struct fg_ci_download,
	{ FG_KEY_AS("copy", struct fg_ci_download, state, ENUM, OPTIONAL), .names = state_names },
	{ FG_KEY_AS("failed_downloads", struct fg_ci_download, failures, COUNT, OPTIONAL) });

static const struct fg_schema job_schema = FG_SCHEMA(
	struct fg_ci_job,
	{ FG_KEY(struct fg_ci_job, name, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_ci_job, log, INLINE, ALWAYS), .schema = &download_schema },
	{ FG_KEY(struct fg_ci_job, conclusion, TEXT, ALWAYS) },
	{ FG_KEY_AS("html_url", struct fg_ci_job, url, TEXT, ALWAYS) },
	{ FG_KEY_AS("run_attempt", struct fg_ci_job, attempt, COUNT, ALWAYS) },
	{ FG_KEY_AS("started_at", struct fg_ci_job, started, TIME, OPTIONAL) },
	{ FG_KEY_AS("completed_at", struct fg_ci_job, completed, TIME, OPTIONAL) },
	{ FG_KEY_AS("twin", struct fg_ci_job, duplicate, COUNT, OPTIONAL) });

static const struct fg_schema artifact_schema = FG_SCHEMA(
	struct fg_ci_artifact,
	{ FG_KEY(struct fg_ci_artifact, name, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_ci_artifact, download, INLINE, ALWAYS), .schema = &download_schema },
	{ FG_KEY(struct fg_ci_artifact, failed_tests, TEXTS, OPTIONAL) },
	{ FG_KEY(struct fg_ci_artifact, has_screened, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_ci_artifact, digest, TEXT, OPTIONAL) },
	{ FG_KEY_AS("size_in_bytes", struct fg_ci_artifact, size, COUNT, ALWAYS) },
	{ FG_KEY_AS("created_at", struct fg_ci_artifact, created, TIME, OPTIONAL) });
/* clang-format on */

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

/* Earlier releases saved ids as numbers. */
static struct fg_ci_id saved_id(const cJSON *item)
{
	const char *text = fg_json_text(item, "id");

	return *text ? fg_ci_id_format("%s", text) : fg_ci_id_read(item, "id");
}

void fg_fetch_load_run(const char *store, struct fg_ci_run *run, struct fg_arena *arena)
{
	char *path = run_path(store, run);
	cJSON *saved = fg_json_load(path), *item;

	/* The file is of an earlier build that had the same number. */
	if (fg_json_get(saved, "created") && fg_json_time(saved, "created") != run->created) {
		cJSON_Delete(saved);
		saved = NULL;
	}
	cJSON_ArrayForEach (item, fg_json_get(saved, "jobs")) {
		struct fg_ci_job job = { .id = saved_id(item) };

		fg_schema_read(&job_schema, item, &job, arena);
		job.attempt = FG_MAX(job.attempt, 1);
		fg_ci_job_conclude(&job, job.conclusion);
		FG_LIST_ADD(arena, run->jobs, job);
	}
	cJSON_ArrayForEach (item, fg_json_get(saved, "artifacts")) {
		struct fg_ci_artifact artifact = { .id = saved_id(item) };

		fg_schema_read(&artifact_schema, item, &artifact, arena);
		if (*artifact.id.text)
			FG_LIST_ADD(arena, run->artifacts, artifact);
	}
	run->jobs_attempt = fg_json_count(saved, "jobs_attempt");
	run->artifacts_attempt = fg_json_count(saved, "artifacts_attempt");
	/* Lists from before an update are of no attempt, so they will be read again. */
	if (run->updated && run->updated != fg_json_time(saved, "updated")) {
		run->jobs_attempt = run->jobs_attempt ? NO_ATTEMPT : 0;
		run->artifacts_attempt = run->artifacts_attempt ? NO_ATTEMPT : 0;
	}
	cJSON_Delete(saved);
	free(path);
}

static cJSON *add_item(cJSON *list, struct fg_ci_id id)
{
	cJSON *item = fg_json_set_object(list, NULL);

	fg_json_set_text(item, "id", id.text);
	return item;
}

void fg_fetch_save_run(const char *store, const struct fg_ci_run *run)
{
	char *path = run_path(store, run);
	cJSON *saved = fg_json_object();
	cJSON *jobs = fg_json_set_array(saved, "jobs");
	cJSON *artifacts = fg_json_set_array(saved, "artifacts");

	if (run->updated)
		fg_json_set_time(saved, "updated", run->updated);
	fg_json_set_time(saved, "created", run->created);
	fg_json_set_count(saved, "jobs_attempt", run->jobs_attempt);
	fg_json_set_count(saved, "artifacts_attempt", run->artifacts_attempt);
	for (size_t i = 0; i < run->jobs.count; i++)
		fg_schema_write(&job_schema, &run->jobs.items[i],
				add_item(jobs, run->jobs.items[i].id));
	for (size_t i = 0; i < run->artifacts.count; i++)
		fg_schema_write(&artifact_schema, &run->artifacts.items[i],
				add_item(artifacts, run->artifacts.items[i].id));
	fg_json_save(path, saved);
	free(path);
}
