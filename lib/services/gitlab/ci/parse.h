/*
 * Turns GitLab's JSON for pipelines and jobs into the structs of remote/ci_run.h, for the other
 * files of this folder. It sends nothing. A job gets the run, attempt, branch and cell that
 * lib/ci_env gives the rows which it pushes itself, so that the history counts it once.
 */
#ifndef FG_SERVICES_GITLAB_CI_PARSE_H
#define FG_SERVICES_GITLAB_CI_PARSE_H

#include "remote/ci_run.h"

/* All are "" if a pipeline has none, or it has not been read. */
struct fg_gitlab_merge_request {
	const char *source_project, *source_branch, *target_branch;
};

struct fg_gitlab_pipeline {
	const char *id, *ref, *sha, *source, *status, *name;
	fg_time created, updated;

	/* These come from its jobs. `attempt` is 0 until those have been looked at. */
	long attempt;
	bool has_red_job, has_blocking_job; /* the second had to pass, and did not */

	struct fg_gitlab_merge_request merge_request;
};

struct fg_gitlab_pipeline fg_gitlab_parse_pipeline(const cJSON *item, struct fg_arena *arena);

/* One that waits for a manual or delayed job has finished too, since that may never run. */
bool fg_gitlab_is_finished(const struct fg_gitlab_pipeline *pipeline);

/* The number of its merge request, or 0. */
long fg_gitlab_merge_request_of(const struct fg_gitlab_pipeline *pipeline);

/* `project` is the id of the project that has it. */
struct fg_ci_run fg_gitlab_run_of(const struct fg_gitlab_pipeline *pipeline, const char *project,
				  const char *web_url, struct fg_arena *arena);

struct fg_gitlab_jobs {
	fg_ci_jobs jobs;		    /* every try that has ended, oldest first */
	fg_ci_artifacts artifacts;	    /* each has the id and the name of its job */
	fg_text_list unfinished;	    /* the ids of the jobs that are waiting or running */
	long attempt;			    /* the most tries of any job, and at least 1 */
	bool has_red_job, has_blocking_job; /* among the latest tries */
	const char *report_only; /* a job whose JUnit report cannot be downloaded, or NULL */
};

/* `items` must include the jobs that were retried. */
struct fg_gitlab_jobs fg_gitlab_parse_jobs(const cJSON *items, struct fg_arena *arena);

/* A job's name without the " 2/8" of a shard or the ": [linux, 3.12]" of a matrix. */
const char *fg_gitlab_job_group(const char *name, struct fg_arena *arena);

/* A runner may send a line in pieces, each with a time of its own. This joins them, in place. */
void fg_gitlab_join_log(struct fg_buf *log);

#endif
