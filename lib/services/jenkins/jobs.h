/*
 * Divides a build into the jobs and artifacts of remote/ci_run.h, and downloads them, for source.c.
 *
 * A matrix project has a job for each configuration, and a pipeline one for each stage that
 * published test results. Whatever those do not explain belongs to a job that stands for the whole
 * build. A job's artifacts are either its part of the test report or its archived files.
 */
#ifndef FG_SERVICES_JENKINS_JOBS_H
#define FG_SERVICES_JENKINS_JOBS_H

#include "services/jenkins/project.h"

struct fg_jenkins_jobs {
	struct fg_ci_id run;
	fg_ci_jobs jobs;
	fg_ci_artifacts artifacts;
};

/* Sets `found`, unless it holds that run's already. A build that has been discarded has none. */
bool fg_jenkins_read_jobs(struct fg_jenkins_project *project, const struct fg_ci_run *run,
			  struct fg_jenkins_jobs *found, struct fg_remote_error *error);

/* These three are as in remote/ci_source.h. */
void fg_jenkins_link(struct fg_jenkins_project *project, struct fg_ci_run *run);
enum fg_ci_file_status fg_jenkins_download_artifact(struct fg_jenkins_project *project,
						    const struct fg_ci_artifact *artifact,
						    size_t limit, struct fg_buf *bytes,
						    struct fg_remote_error *error);
enum fg_ci_file_status fg_jenkins_download_log(struct fg_jenkins_project *project,
					       const struct fg_ci_job *job, size_t limit,
					       struct fg_buf *bytes, struct fg_remote_error *error);

#endif
