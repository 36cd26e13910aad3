/*
 * Reads a GitLab project's pipelines, for source.c. The API lists a pipeline without saying whether
 * a job was retried or whose code it ran, so each is completed from its jobs and its merge request.
 */
#ifndef FG_SERVICES_GITLAB_CI_PIPELINES_H
#define FG_SERVICES_GITLAB_CI_PIPELINES_H

#include "base/map.h"
#include "services/gitlab/ci/parse.h"
#include "services/gitlab/project.h"

/* Set `project`, and zero the rest. */
struct fg_gitlab_ci {
	struct fg_gitlab_project *project;
	struct fg_ci_source *table; /* the one that is in use */

	/* What this process has read, so that nothing is asked for twice. */
	struct fg_map pipeline_ids, merge_request_ids;
	FG_LIST(struct fg_gitlab_jobs) jobs; /* by the numbers of the first map */
	FG_LIST(struct fg_gitlab_merge_request) merge_requests; /* by those of the second */

	const char *named_commit; /* the one that the pipeline of the latest `get_run` tested */
	bool warned_of_report;
};

void fg_gitlab_ci_release(struct fg_gitlab_ci *ci);

/* A pipeline's jobs, with none if it has been deleted. `afresh` asks even if they were read before.
 */
bool fg_gitlab_read_jobs(struct fg_gitlab_ci *ci, const char *pipeline, bool afresh,
			 struct fg_gitlab_jobs *jobs, struct fg_remote_error *error);

/* These two set the members of `pipeline` that its listing lacks. */
void fg_gitlab_note_jobs(struct fg_gitlab_pipeline *pipeline, const struct fg_gitlab_jobs *jobs);
bool fg_gitlab_read_merge_request(struct fg_gitlab_ci *ci, struct fg_gitlab_pipeline *pipeline,
				  struct fg_remote_error *error);

/* Reads those that were updated since then, 100 to a request. If that fails, each is asked for. */
void fg_gitlab_preload_merge_requests(struct fg_gitlab_ci *ci, fg_time since);

struct fg_ci_run fg_gitlab_ci_run(const struct fg_gitlab_ci *ci,
				  const struct fg_gitlab_pipeline *pipeline);

/* Functions of the source's table: the first is from history.c, and the others from change.c. */
bool fg_gitlab_list_runs(void *self, fg_time from, fg_time to, fg_ci_runs *runs,
			 struct fg_remote_error *error);
bool fg_gitlab_get_run(void *self, const char *id, struct fg_ci_run *run,
		       struct fg_remote_error *error);
bool fg_gitlab_list_runs_of_commit(void *self, const char *commit, fg_ci_runs *runs,
				   struct fg_remote_error *error);
bool fg_gitlab_list_runs_before(void *self, const struct fg_ci_run *run, const char *branch,
				fg_ci_runs *runs, struct fg_remote_error *error);

#endif
