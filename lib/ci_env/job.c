/* The job that a CI system says we are in. */
#include "reports/convert/job.h"
#include "base/number.h"
#include "io/files.h"
#include "io/json.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *env(const char *name)
{
	const char *value = getenv(name);

	return value ? value : "";
}

/* A value that cannot be read is left unknown: it is not the user's to mend. */
static void take(struct fg_job_values *job, enum fg_job_column column, const char *variable)
{
	fg_job_offer(job, column, env(variable));
}

static void take_joined(struct fg_job_values *job, enum fg_job_column column, const char *first,
			const char *between, const char *second)
{
	char *value = fg_format("%s%s%s", first, between, second);

	if (*first && *second)
		fg_job_offer(job, column, value);
	free(value);
}

/* A pull request whose origin cannot be learnt is not trusted. */
static bool github_fork(void)
{
	bool pull_request = fg_starts_with(env("GITHUB_EVENT_NAME"), "pull_request");
	struct fg_buf text = { 0 };

	if (!pull_request && !fg_equal(env("GITHUB_EVENT_NAME"), "workflow_run"))
		return false;
	if (!access(env("GITHUB_EVENT_PATH"), R_OK))
		fg_read_file(env("GITHUB_EVENT_PATH"), &text);
	cJSON *event = fg_json_parse(fg_buf_text(&text), text.length);
	bool ours = fg_json_is(event,
			       pull_request ? "pull_request.head.repo.full_name"
					    : "workflow_run.head_repository.full_name",
			       env("GITHUB_REPOSITORY"));

	cJSON_Delete(event);
	fg_buf_release(&text);
	return !ours;
}

static void github(struct fg_job_values *job)
{
	char *repository = fg_format("%s/%s", env("GITHUB_SERVER_URL"), env("GITHUB_REPOSITORY"));

	take(job, FG_COL_REPO, "GITHUB_REPOSITORY");
	take(job, FG_COL_WORKFLOW, "GITHUB_WORKFLOW");
	take(job, FG_COL_RUN, "GITHUB_RUN_ID");
	take(job, FG_COL_ATTEMPT, "GITHUB_RUN_ATTEMPT");
	take(job, FG_COL_EVENT, "GITHUB_EVENT_NAME");
	take(job, FG_COL_BRANCH, "GITHUB_HEAD_REF");
	take(job, FG_COL_BRANCH, "GITHUB_REF_NAME");
	take(job, FG_COL_COMMIT, "GITHUB_SHA");
	take(job, FG_COL_CELL, "GITHUB_JOB");
	if (*env("GITHUB_SERVER_URL"))
		take_joined(job, FG_COL_URL, repository, "/actions/runs/", env("GITHUB_RUN_ID"));
	if (github_fork())
		fg_job_offer(job, FG_COL_FORK, "1");
	free(repository);
}

static void gitlab(struct fg_job_values *job)
{
	take(job, FG_COL_REPO, "CI_PROJECT_PATH");
	take(job, FG_COL_RUN, "CI_PIPELINE_ID");
	take(job, FG_COL_TIME, "CI_JOB_STARTED_AT");
	if (fg_equal(env("CI_PIPELINE_SOURCE"), "merge_request_event"))
		fg_job_offer(job, FG_COL_EVENT, "pull_request");
	take(job, FG_COL_EVENT, "CI_PIPELINE_SOURCE");
	take(job, FG_COL_BRANCH, "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME");
	take(job, FG_COL_BRANCH, "CI_COMMIT_REF_NAME");
	take(job, FG_COL_COMMIT, "CI_COMMIT_SHA");
	take(job, FG_COL_CELL, "CI_JOB_NAME");
	take(job, FG_COL_URL, "CI_JOB_URL");
	if (!fg_equal(env("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"),
		      env("CI_MERGE_REQUEST_PROJECT_ID")))
		fg_job_offer(job, FG_COL_FORK, "1");
}

static void jenkins(struct fg_job_values *job)
{
	const char *remote_branch = env("GIT_BRANCH");

	take(job, FG_COL_WORKFLOW, "JOB_NAME");
	take(job, FG_COL_RUN, "BUILD_NUMBER");
	if (*env("CHANGE_ID"))
		fg_job_offer(job, FG_COL_EVENT, "pull_request");
	take(job, FG_COL_BRANCH, "CHANGE_BRANCH");
	take(job, FG_COL_BRANCH, "BRANCH_NAME");
	fg_job_offer(job, FG_COL_BRANCH,
		     remote_branch +
			     (fg_starts_with(remote_branch, "origin/") ? strlen("origin/") : 0));
	take(job, FG_COL_COMMIT, "GIT_COMMIT");
	take(job, FG_COL_URL, "BUILD_URL");
	if (*env("CHANGE_FORK"))
		fg_job_offer(job, FG_COL_FORK, "1");
}

static void circleci(struct fg_job_values *job)
{
	take_joined(job, FG_COL_REPO, env("CIRCLE_PROJECT_USERNAME"), "/",
		    env("CIRCLE_PROJECT_REPONAME"));
	take(job, FG_COL_RUN, "CIRCLE_WORKFLOW_ID");
	take(job, FG_COL_RUN, "CIRCLE_BUILD_NUM");
	if (*env("CIRCLE_PULL_REQUEST"))
		fg_job_offer(job, FG_COL_EVENT, "pull_request");
	take(job, FG_COL_BRANCH, "CIRCLE_BRANCH");
	take(job, FG_COL_BRANCH, "CIRCLE_TAG");
	take(job, FG_COL_COMMIT, "CIRCLE_SHA1");
	if (!fg_equal(env("CIRCLE_NODE_TOTAL"), "1"))
		take_joined(job, FG_COL_CELL, env("CIRCLE_JOB"), "-", env("CIRCLE_NODE_INDEX"));
	take(job, FG_COL_CELL, "CIRCLE_JOB");
	take(job, FG_COL_URL, "CIRCLE_BUILD_URL");
	if (*env("CIRCLE_PR_NUMBER")) /* set for forks only */
		fg_job_offer(job, FG_COL_FORK, "1");
}

/* "owner/name" from any spelling of a clone URL. The caller frees it. */
static char *repository_in(const char *url)
{
	const char *owner = url, *name = url;

	for (const char *mark; (mark = strpbrk(name, "/:")); name = mark + 1)
		owner = name;
	return fg_strndup(owner, strlen(owner) - (fg_ends_with(name, ".git") ? strlen(".git") : 0));
}

static void buildkite(struct fg_job_values *job)
{
	char *ours = repository_in(env("BUILDKITE_REPO"));
	char *theirs = repository_in(env("BUILDKITE_PULL_REQUEST_REPO"));
	long count;

	fg_job_offer(job, FG_COL_REPO, ours);
	take(job, FG_COL_WORKFLOW, "BUILDKITE_PIPELINE_SLUG");
	take(job, FG_COL_RUN, "BUILDKITE_BUILD_NUMBER");
	if (fg_parse_count(env("BUILDKITE_RETRY_COUNT"), &count)) {
		char *attempt = fg_format("%lu", (unsigned long)count + 1);

		fg_job_offer(job, FG_COL_ATTEMPT, attempt);
		free(attempt);
	}
	if (fg_parse_count(env("BUILDKITE_PULL_REQUEST"), &count))
		fg_job_offer(job, FG_COL_EVENT, "pull_request");
	if (fg_equal(env("BUILDKITE_SOURCE"), "webhook"))
		fg_job_offer(job, FG_COL_EVENT, "push");
	take(job, FG_COL_EVENT, "BUILDKITE_SOURCE");
	take(job, FG_COL_BRANCH, "BUILDKITE_BRANCH");
	if (!fg_equal(env("BUILDKITE_COMMIT"), "HEAD"))
		take(job, FG_COL_COMMIT, "BUILDKITE_COMMIT");
	take_joined(job, FG_COL_CELL, env("BUILDKITE_LABEL"), "-", env("BUILDKITE_PARALLEL_JOB"));
	take(job, FG_COL_CELL, "BUILDKITE_LABEL");
	take(job, FG_COL_URL, "BUILDKITE_BUILD_URL");
	if (*theirs && !fg_equal(ours, theirs))
		fg_job_offer(job, FG_COL_FORK, "1");
	free(ours);
	free(theirs);
}

void fg_job_from_environment(struct fg_job_values *job)
{
	if (*env("GITHUB_ACTIONS"))
		github(job);
	else if (*env("GITLAB_CI"))
		gitlab(job);
	else if (*env("CIRCLECI"))
		circleci(job);
	else if (*env("BUILDKITE"))
		buildkite(job);
	else if (*env("JENKINS_URL"))
		jenkins(job);
}
