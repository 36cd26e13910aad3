#include "remote/ci_run.h"

#include <stdio.h>
#include <stdlib.h>

struct fg_ci_id fg_ci_id_read(const cJSON *object, const char *path)
{
	struct fg_ci_id id = { "" };

	if (cJSON_IsNumber(fg_json_get(object, path)))
		snprintf(id.text, sizeof(id.text), "%.0f", fg_json_real(object, path));
	return id;
}

void fg_ci_job_conclude(struct fg_ci_job *job, const char *conclusion)
{
	job->conclusion = fg_strdup(conclusion);
	job->green = fg_equal(conclusion, "success");
	job->red = fg_equal(conclusion, "failure") || fg_equal(conclusion, "timed_out");
}

static void release_job(struct fg_ci_job *job)
{
	free(job->name);
	free(job->url);
	free(job->conclusion);
	free(job->cell);
}

static void release_artifact(struct fg_ci_artifact *artifact)
{
	free(artifact->name);
	free(artifact->digest);
	free(artifact->kind);
	fg_strings_release(&artifact->failed_tests);
}

void fg_ci_run_merge_jobs(struct fg_ci_run *run, fg_ci_jobs *listed)
{
	for (size_t i = 0; i < listed->count; i++) {
		bool known = false;

		for (size_t j = 0; j < run->jobs.count; j++)
			known |= fg_equal(run->jobs.items[j].id.text, listed->items[i].id.text);
		if (known)
			release_job(&listed->items[i]);
		else
			FG_PUSH(run->jobs, listed->items[i]);
	}
	free(listed->items);
	*listed = (fg_ci_jobs){ 0 };
}

void fg_ci_run_merge_artifacts(struct fg_ci_run *run, fg_ci_artifacts *listed)
{
	for (size_t i = 0; i < listed->count; i++) {
		bool known = false;

		for (size_t j = 0; j < run->artifacts.count; j++)
			known |=
				fg_equal(run->artifacts.items[j].id.text, listed->items[i].id.text);
		if (known)
			release_artifact(&listed->items[i]);
		else
			FG_PUSH(run->artifacts, listed->items[i]);
	}
	free(listed->items);
	*listed = (fg_ci_artifacts){ 0 };
}

bool fg_ci_job_has(const struct fg_ci_run *run, const struct fg_ci_job *job,
		   enum fg_ci_download_state state)
{
	for (size_t i = 0; i < run->artifacts.count; i++)
		if (run->artifacts.items[i].job == job &&
		    run->artifacts.items[i].download.state == state)
			return true;
	return false;
}

void fg_ci_artifacts_release(fg_ci_artifacts *artifacts)
{
	for (size_t i = 0; i < artifacts->count; i++)
		release_artifact(&artifacts->items[i]);
	free(artifacts->items);
	*artifacts = (fg_ci_artifacts){ 0 };
}

void fg_ci_run_release(struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->jobs.count; i++)
		release_job(&run->jobs.items[i]);
	free(run->jobs.items);
	fg_ci_artifacts_release(&run->artifacts);
	fg_strings_release(&run->workflow_aliases);
	free(run->workflow);
	free(run->event);
	free(run->branch);
	free(run->url);
	free(run->commit);
}
