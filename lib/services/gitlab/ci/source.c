/* GitLab CI as a source, and the opening of GitLab's three tables. */
#include "services/gitlab/api.h"
#include "services/gitlab/ci/pipelines.h"
#include "services/gitlab/gitlab.h"

#include <stdlib.h>

#define HOW_TO_UPLOAD "artifacts:paths and 'when: always'"

static bool describe(void *self, struct fg_ci_project *described, struct fg_remote_error *error)
{
	struct fg_gitlab_ci *ci = self;

	if (!fg_gitlab_describe(ci->project, error))
		return false;
	*described = (struct fg_ci_project){ ci->project->id, ci->project->default_branch };
	/* Rows name the project as its own jobs do, even if --repo gave its number. */
	if (*ci->project->path)
		ci->table->project = ci->project->path;
	return true;
}

static bool list_jobs(void *self, const struct fg_ci_run *run, fg_ci_jobs *jobs,
		      struct fg_remote_error *error)
{
	struct fg_gitlab_ci *ci = self;
	struct fg_gitlab_jobs read;

	if (!fg_gitlab_read_jobs(ci, run->id.text, false, &read, error))
		return false;
	for (size_t i = 0; i < read.jobs.count; i++)
		FG_LIST_ADD(&ci->project->arena, *jobs, read.jobs.items[i]);
	return true;
}

/*
 * The pipeline's parsed test_report is no stand-in for a missing file. It has only the latest try
 * of each job, so a flake that a retry hid would be read as a pass.
 */
static bool list_artifacts(void *self, const struct fg_ci_run *run, fg_ci_artifacts *artifacts,
			   struct fg_remote_error *error)
{
	struct fg_gitlab_ci *ci = self;
	struct fg_gitlab_jobs read;

	if (!fg_gitlab_read_jobs(ci, run->id.text, false, &read, error))
		return false;
	for (size_t i = 0; i < read.artifacts.count; i++)
		FG_LIST_ADD(&ci->project->arena, *artifacts, read.artifacts.items[i]);
	if (read.report_only && !ci->warned_of_report && !run->untrusted) {
		fg_warn("warning: job '%s' names its report only under artifacts:reports:junit, "
			"where it cannot be downloaded; keep it with " HOW_TO_UPLOAD " too",
			read.report_only);
		ci->warned_of_report = true;
	}
	return true;
}

/* A shard keeps its " 2/8", from which the history joins the shards and knows their total. */
static void link_run(void *self, struct fg_ci_run *run)
{
	struct fg_gitlab_ci *ci = self;
	struct fg_map ids = { 0 };

	for (size_t i = 0; i < run->jobs.count; i++) {
		run->jobs.items[i].cell = run->jobs.items[i].name;
		fg_map_adds(&ids, run->jobs.items[i].id.text);
	}
	for (size_t i = 0; i < run->artifacts.count; i++) {
		struct fg_ci_artifact *artifact = &run->artifacts.items[i];
		uint32_t job = fg_map_finds(&ids, artifact->id.text);

		artifact->job = job == FG_NONE ? NULL : &run->jobs.items[job];
		artifact->kind = job == FG_NONE
					 ? NULL
					 : fg_gitlab_job_group(artifact->name, &ci->project->arena);
		artifact->match = FG_CI_MATCH_CERTAIN;
		artifact->whole_job = true;
	}
	fg_map_release(&ids);
}

static enum fg_ci_file_status download_artifact(void *self, const struct fg_ci_artifact *artifact,
						size_t limit, struct fg_buf *bytes,
						struct fg_remote_error *error)
{
	return fg_rest_download_file(&((struct fg_gitlab_ci *)self)->project->client,
				     fg_format("jobs/%s/artifacts", artifact->id.text), limit,
				     bytes, error);
}

/* For a job with no log, GitLab answers 200 with nothing. */
static enum fg_ci_file_status download_log(void *self, const struct fg_ci_job *job, size_t limit,
					   struct fg_buf *bytes, struct fg_remote_error *error)
{
	enum fg_ci_file_status status = fg_rest_download_file(
		&((struct fg_gitlab_ci *)self)->project->client,
		fg_format("jobs/%s/trace", job->id.text), limit, bytes, error);

	fg_gitlab_join_log(bytes);
	return status == FG_CI_FILE_READ && !bytes->length ? FG_CI_FILE_GONE : status;
}

static long requests(void *self)
{
	return ((struct fg_gitlab_ci *)self)->project->client.requests;
}

struct gitlab {
	struct fg_gitlab_project project;
	struct fg_gitlab_ci ci;
};

static void close_gitlab(void *self)
{
	struct gitlab *gitlab = self;

	fg_gitlab_ci_release(&gitlab->ci);
	fg_gitlab_project_release(&gitlab->project);
	free(gitlab);
}

char *fg_gitlab_open(struct fg_service *service, const struct fg_service_settings *settings)
{
	struct gitlab *gitlab = fg_allocated(calloc(1, sizeof(*gitlab)));
	struct fg_gitlab_project *project = &gitlab->project;
	char *problem = fg_gitlab_connect(&project->client, settings);

	*service = (struct fg_service){ .self = gitlab, .close = close_gitlab };
	if (problem)
		return problem;
	for (size_t i = 0; i < settings->authors.count; i++)
		if (!fg_strings_have_any_case(&project->authors, settings->authors.items[i]))
			fg_strings_add(&project->authors, settings->authors.items[i]);
	gitlab->ci = (struct fg_gitlab_ci){ .project = project, .table = &service->source };
	service->no_token = project->client.has_token ? NULL : project->client.api->token_variables;
	service->tracker = fg_gitlab_tracker(project);
	service->host = fg_gitlab_code_host(project);
	service->source = (struct fg_ci_source){
		.self = &gitlab->ci,
		.project = project->client.project,
		.how_to_upload = HOW_TO_UPLOAD,
		.has_whole_job_artifacts = true,
		.describe = describe,
		.list_runs = fg_gitlab_list_runs,
		.list_jobs = list_jobs,
		.list_artifacts = list_artifacts,
		.link = link_run,
		.download_artifact = download_artifact,
		.download_log = download_log,
		.requests = requests,
		.get_run = fg_gitlab_get_run,
		.list_runs_of_commit = fg_gitlab_list_runs_of_commit,
		.list_runs_before = fg_gitlab_list_runs_before,
	};
	return NULL;
}
