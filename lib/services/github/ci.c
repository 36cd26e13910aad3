/* A saved run keeps GitHub's own field names, so one reader serves for both. */
#include "services/github/ci.h"

#include "io/files.h"

#include <stdlib.h>

static const char *const copy_names[] = { "untried", "taken", "no_report", "gone", "spoilt" };

static struct fg_download read_download(const cJSON *item)
{
	struct fg_download download = { .failures = fg_json_count(item, "failed_downloads") };

	for (enum fg_copy state = FG_COPY_UNTRIED; state <= FG_COPY_SPOILT; state++)
		if (fg_json_is(item, "copy", copy_names[state]))
			download.state = state;
	return download;
}

static cJSON *write_item(cJSON *list, struct fg_github_id id, const char *name,
			 struct fg_download download)
{
	cJSON *item = fg_json_set_object(list, NULL);

	fg_json_set(item, "id", fg_allocated(cJSON_CreateRaw(id.text)));
	fg_json_set_text(item, "name", name);
	if (download.state != FG_COPY_UNTRIED)
		fg_json_set_text(item, "copy", copy_names[download.state]);
	if (download.failures)
		fg_json_set_count(item, "failed_downloads", download.failures);
	return item;
}

static long attempt_of(const cJSON *job)
{
	return FG_MAX(fg_json_count(job, "run_attempt"), 1);
}

/* "Re-run failed jobs" lists the jobs that it left alone again, with their old times. */
static bool is_execution(const cJSON *job, const cJSON *jobs)
{
	fg_time started = fg_json_time(job, "started_at");
	fg_time completed = fg_json_time(job, "completed_at");

	if (!*fg_github_id(job, "id").text || !*fg_json_text(job, "conclusion") ||
	    fg_json_is(job, "conclusion", "skipped") || started == FG_NO_TIME ||
	    completed == FG_NO_TIME)
		return false;
	if (attempt_of(job) == 1)
		return true;
	for (const cJSON *other = jobs->child; other; other = other->next)
		if (fg_json_is(other, "name", fg_json_text(job, "name")) &&
		    attempt_of(other) < attempt_of(job) &&
		    fg_json_time(other, "started_at") == started &&
		    fg_json_time(other, "completed_at") == completed)
			return false;
	return completed >= fg_json_time(job, "created_at");
}

static long twin_number(const cJSON *job, const cJSON *jobs)
{
	const char *name = fg_json_text(job, "name");
	long twin = 0;

	for (const cJSON *other = jobs->child; other; other = other->next)
		twin += fg_json_is(other, "name", name) && attempt_of(other) == attempt_of(job) &&
			fg_json_real(other, "id") < fg_json_real(job, "id");
	return twin;
}

static void add_job(struct fg_ci_run *run, const cJSON *item, long twin)
{
	struct fg_ci_job job = {
		.id = fg_github_id(item, "id"),
		.title = fg_strdup(fg_json_text(item, "name")),
		.conclusion = fg_strdup(fg_json_text(item, "conclusion")),
		.url = fg_strdup(fg_json_text(item, "html_url")),
		.attempt = attempt_of(item),
		.twin = twin,
		.started = fg_json_time(item, "started_at"),
		.completed = fg_json_time(item, "completed_at"),
		.log = read_download(item),
	};

	job.green = fg_equal(job.conclusion, "success");
	job.red = fg_equal(job.conclusion, "failure") || fg_equal(job.conclusion, "timed_out");
	FG_PUSH(run->jobs, job);
}

/* run_attempt is optional. Without it, count the jobs of that name that had already ended. */
static void supply_attempts(cJSON *jobs)
{
	for (cJSON *job = jobs->child; job; job = job->next) {
		long attempt = 1;

		if (!cJSON_IsObject(job) || fg_json_get(job, "run_attempt"))
			continue;
		for (const cJSON *other = jobs->child; other; other = other->next)
			attempt +=
				other != job &&
				fg_json_is(other, "name", fg_json_text(job, "name")) &&
				fg_json_time(other, "completed_at") <=
					fg_json_time(job, "created_at") &&
				fg_json_time(other, "created_at") < fg_json_time(job, "created_at");
		fg_json_set_count(job, "run_attempt", attempt);
	}
}

void fg_ci_take_jobs(struct fg_ci_run *run, cJSON *jobs)
{
	supply_attempts(jobs);
	for (const cJSON *item = jobs->child; item; item = item->next) {
		struct fg_github_id id = fg_github_id(item, "id");
		bool known = false;

		for (size_t i = 0; i < run->jobs.count; i++)
			known |= fg_equal(run->jobs.items[i].id.text, id.text);
		if (!known && is_execution(item, jobs))
			add_job(run, item, twin_number(item, jobs));
	}
	run->jobs_attempt = run->attempt;
}

static void add_artifact(struct fg_ci_run *run, const cJSON *item)
{
	const cJSON *failed = fg_json_get(item, "failed_tests");
	struct fg_ci_artifact artifact = {
		.id = fg_github_id(item, "id"),
		.name = fg_strdup(fg_json_text(item, "name")),
		.digest = fg_strdup(fg_json_text(item, "digest")),
		.size = fg_json_count(item, "size_in_bytes"),
		.created = fg_json_time(item, "created_at"),
		.copy = read_download(item),
	};

	if (fg_json_flag(item, "expired"))
		artifact.copy.state = FG_COPY_GONE;
	for (const cJSON *test = failed ? failed->child : NULL; test; test = test->next)
		fg_strings_add(&artifact.failed, fg_json_string(test));
	FG_PUSH(run->artifacts, artifact);
}

void fg_ci_take_artifacts(struct fg_ci_run *run, const cJSON *artifacts)
{
	for (const cJSON *item = artifacts ? artifacts->child : NULL; item; item = item->next) {
		struct fg_github_id id = fg_github_id(item, "id");
		bool known = !*id.text;

		for (size_t i = 0; i < run->artifacts.count; i++)
			known |= fg_equal(run->artifacts.items[i].id.text, id.text);
		if (!known)
			add_artifact(run, item);
	}
	run->artifacts_attempt = run->attempt;
}

void fg_ci_load(struct fg_ci_run *run, const char *path)
{
	struct fg_buf text = { 0 };

	if (fg_exists(path))
		fg_read_file(path, &text);
	cJSON *saved = cJSON_Parse(fg_buf_text(&text));
	const cJSON *jobs = fg_json_get(saved, "jobs");

	for (const cJSON *job = jobs ? jobs->child : NULL; job; job = job->next)
		add_job(run, job, fg_json_count(job, "twin"));
	fg_ci_take_artifacts(run, fg_json_get(saved, "artifacts"));
	run->jobs_attempt = fg_json_count(saved, "jobs_attempt");
	run->artifacts_attempt = fg_json_count(saved, "artifacts_attempt");
	cJSON_Delete(saved);
	fg_buf_release(&text);
}

static void write_job(cJSON *list, const struct fg_ci_job *job)
{
	cJSON *item = write_item(list, job->id, job->title, job->log);

	fg_json_set_text(item, "conclusion", job->conclusion);
	fg_json_set_text(item, "html_url", job->url);
	fg_json_set_count(item, "run_attempt", job->attempt);
	fg_json_set_time(item, "started_at", job->started);
	fg_json_set_time(item, "completed_at", job->completed);
	if (job->twin)
		fg_json_set_count(item, "twin", job->twin);
}

static void write_artifact(cJSON *list, const struct fg_ci_artifact *artifact)
{
	cJSON *item = write_item(list, artifact->id, artifact->name, artifact->copy);
	cJSON *failed = artifact->failed.count ? fg_json_set_array(item, "failed_tests") : NULL;

	fg_json_set_nonempty(item, "digest", artifact->digest);
	fg_json_set_count(item, "size_in_bytes", artifact->size);
	fg_json_set_time(item, "created_at", artifact->created);
	for (size_t i = 0; i < artifact->failed.count; i++)
		fg_json_set_text(failed, NULL, artifact->failed.items[i]);
}

void fg_ci_save(const struct fg_ci_run *run, const char *path)
{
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
}

bool fg_ci_job_has(const struct fg_ci_run *run, const struct fg_ci_job *job, enum fg_copy state)
{
	for (size_t i = 0; i < run->artifacts.count; i++)
		if (run->artifacts.items[i].job == job &&
		    run->artifacts.items[i].copy.state == state)
			return true;
	return false;
}

void fg_ci_release(struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->jobs.count; i++) {
		struct fg_ci_job *job = &run->jobs.items[i];

		free(job->title);
		free(job->conclusion);
		free(job->url);
		fg_job_name_release(&job->name);
	}
	for (size_t i = 0; i < run->artifacts.count; i++) {
		struct fg_ci_artifact *artifact = &run->artifacts.items[i];

		free(artifact->name);
		free(artifact->digest);
		free(artifact->family);
		fg_strings_release(&artifact->failed);
	}
	free(run->jobs.items);
	free(run->artifacts.items);
	free(run->workflow);
	free(run->event);
	free(run->branch);
	free(run->commit);
}
