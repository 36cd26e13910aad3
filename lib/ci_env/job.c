#include "ci_env/job.h"

#include "base/number.h"
#include "io/jsonl.h"
#include "records/mainline.h"
#include "records/shard.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *env(const char *name)
{
	const char *value = getenv(name);

	return value ? value : "";
}

static void offer(struct fg_ci_env_job *job, enum fg_job_column column, const char *value)
{
	fg_strings_add(&job->candidates[column], value);
}

static void offer_variable(struct fg_ci_env_job *job, enum fg_job_column column,
			   const char *variable)
{
	offer(job, column, env(variable));
}

/* The variable counts retries, from 0. */
static void offer_attempt(struct fg_ci_env_job *job, const char *variable)
{
	long retries;

	if (!fg_parse_count(env(variable), &retries))
		return;
	char *attempt = fg_format("%lu", (unsigned long)retries + 1);

	offer(job, FG_COL_ATTEMPT, attempt);
	free(attempt);
}

/* Offers nothing unless both parts are known. */
static void offer_joined(struct fg_ci_env_job *job, enum fg_job_column column, const char *first,
			 const char *between, const char *second)
{
	char *value = fg_format("%s%s%s", first, between, second);

	if (*first && *second)
		offer(job, column, value);
	free(value);
}

/* CI systems set the first few. People set the others, or a tool that splits their suite does. */
static const struct shard_variables {
	const char *index, *total;
} shard_variables[] = {
	{ "CIRCLE_NODE_INDEX", "CIRCLE_NODE_TOTAL" },
	{ "BUILDKITE_PARALLEL_JOB", "BUILDKITE_PARALLEL_JOB_COUNT" },
	{ "CI_NODE_INDEX", "CI_NODE_TOTAL" },
	{ "KNAPSACK_PRO_CI_NODE_INDEX", "KNAPSACK_PRO_CI_NODE_TOTAL" },
	{ "TEST_SHARD_INDEX", "TEST_TOTAL_SHARDS" },
	{ "GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS" },
	{ "SHARD_INDEX", "SHARD_TOTAL" },
	{ "SHARD_INDEX", "SHARD_COUNT" },
	{ "SHARD_INDEX", "TOTAL_SHARDS" },
	{ "SPLIT_INDEX", "SPLIT" },
};

static bool read_shard(struct fg_shard *shard)
{
	for (size_t i = 0; i < FG_LENGTH(shard_variables); i++) {
		const struct shard_variables *names = &shard_variables[i];

		/* GitLab numbers a matrix of platforms in the same way. Only a shard's name has it.
		 */
		if (*env("GITLAB_CI") && fg_equal(names->index, "CI_NODE_INDEX"))
			continue;
		if (fg_parse_count(env(names->index), &shard->index) &&
		    fg_parse_count(env(names->total), &shard->total) && shard->total > 1 &&
		    shard->index <= shard->total)
			return true;
	}
	return false;
}

long fg_ci_env_shards(void)
{
	struct fg_shard shard;

	return read_shard(&shard) ? shard.total : 0;
}

/* Where all shards of a job have the same name, they would be taken for one job. */
static void offer_with_shard(struct fg_ci_env_job *job, const char *name)
{
	struct fg_shard shard;
	char *cell = !fg_shard_in_name(name, &shard) && read_shard(&shard)
			     ? fg_format("%s %ld/%ld", name, shard.index, shard.total)
			     : fg_strdup(name);

	offer(job, FG_COL_CELL, fg_trim(cell));
	free(cell);
}

/* Code whose origin cannot be learnt is not trusted. A comment's event does not name it. */
static bool github_fork(const char *name, const cJSON *event)
{
	const char *ours = env("GITHUB_REPOSITORY");

	if (fg_starts_with(name, "pull_request"))
		return !fg_json_is(event, "pull_request.head.repo.full_name", ours);
	if (fg_equal(name, "workflow_run"))
		return !fg_json_is(event, "workflow_run.head_repository.full_name", ours) ||
		       fg_event_hides_head(fg_json_text(event, "workflow_run.event"));
	return fg_equal(name, "issue_comment");
}

/* Under workflow_run the variables describe the default branch, and the event the real head. */
static void github_head(struct fg_ci_env_job *job, const char *name, const cJSON *event)
{
	if (fg_equal(name, "workflow_run") && *fg_json_text(event, "workflow_run.head_branch")) {
		offer(job, FG_COL_EVENT, fg_json_text(event, "workflow_run.event"));
		offer(job, FG_COL_BRANCH, fg_json_text(event, "workflow_run.head_branch"));
		offer(job, FG_COL_COMMIT, fg_json_text(event, "workflow_run.head_sha"));
	}
	offer(job, FG_COL_EVENT, name);
	if (fg_event_hides_head(name))
		return;
	offer_variable(job, FG_COL_BRANCH, "GITHUB_HEAD_REF");
	offer_variable(job, FG_COL_BRANCH, "GITHUB_REF_NAME");
	offer_variable(job, FG_COL_COMMIT, "GITHUB_SHA");
}

static void github(struct fg_ci_env_job *job)
{
	char *repository = fg_format("%s/%s", env("GITHUB_SERVER_URL"), env("GITHUB_REPOSITORY"));
	const char *name = env("GITHUB_EVENT_NAME"), *path = env("GITHUB_EVENT_PATH");
	cJSON *event = access(path, R_OK) ? NULL : fg_json_load(path);

	offer_variable(job, FG_COL_REPO, "GITHUB_REPOSITORY");
	offer_variable(job, FG_COL_WORKFLOW, "GITHUB_WORKFLOW");
	offer_variable(job, FG_COL_RUN, "GITHUB_RUN_ID");
	offer_variable(job, FG_COL_ATTEMPT, "GITHUB_RUN_ATTEMPT");
	offer_with_shard(job, env("GITHUB_JOB"));
	github_head(job, name, event);
	if (*env("GITHUB_SERVER_URL"))
		offer_joined(job, FG_COL_URL, repository, "/actions/runs/", env("GITHUB_RUN_ID"));
	if (github_fork(name, event))
		offer(job, FG_COL_FORK, "1");
	cJSON_Delete(event);
	free(repository);
}

/* A train's own ref does not name its target, so the branch is spelt as GitHub spells a queue's. */
static void gitlab_train(struct fg_ci_env_job *job)
{
	if (!fg_equal(env("CI_MERGE_REQUEST_EVENT_TYPE"), "merge_train"))
		return;
	char *base = fg_format("merge-train/%s", env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"));

	offer(job, FG_COL_EVENT, "merge_train");
	offer_joined(job, FG_COL_BRANCH, base, "/pr-", env("CI_MERGE_REQUEST_IID"));
	offer_variable(job, FG_COL_BRANCH, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
	free(base);
}

static void gitlab(struct fg_ci_env_job *job)
{
	offer_variable(job, FG_COL_REPO, "CI_PROJECT_PATH");
	offer_variable(job, FG_COL_RUN, "CI_PIPELINE_ID");
	offer_attempt(job, "CI_JOB_RETRY_COUNT");
	offer_variable(job, FG_COL_TIME, "CI_JOB_STARTED_AT");
	gitlab_train(job);
	if (fg_equal(env("CI_PIPELINE_SOURCE"), "merge_request_event") ||
	    *env("CI_MERGE_REQUEST_IID"))
		offer(job, FG_COL_EVENT, "pull_request");
	offer_variable(job, FG_COL_EVENT, "CI_PIPELINE_SOURCE");
	offer_variable(job, FG_COL_BRANCH, "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME");
	offer_variable(job, FG_COL_BRANCH, "CI_COMMIT_REF_NAME");
	offer_variable(job, FG_COL_COMMIT, "CI_COMMIT_SHA");
	offer_variable(job, FG_COL_CELL, "CI_JOB_NAME");
	offer_variable(job, FG_COL_URL, "CI_JOB_URL");
	if (!fg_equal(env("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"),
		      env("CI_MERGE_REQUEST_PROJECT_ID")))
		offer(job, FG_COL_FORK, "1");
}

static void jenkins(struct fg_ci_env_job *job)
{
	const char *remote_branch = env("GIT_BRANCH");

	offer_variable(job, FG_COL_WORKFLOW, "JOB_NAME");
	offer_variable(job, FG_COL_RUN, "BUILD_NUMBER");
	if (*env("CHANGE_ID"))
		offer(job, FG_COL_EVENT, "pull_request");
	offer_variable(job, FG_COL_BRANCH, "CHANGE_BRANCH");
	offer_variable(job, FG_COL_BRANCH, "BRANCH_NAME");
	offer(job, FG_COL_BRANCH,
	      remote_branch + (fg_starts_with(remote_branch, "origin/") ? strlen("origin/") : 0));
	offer_variable(job, FG_COL_COMMIT, "GIT_COMMIT");
	offer_with_shard(job, "");
	offer_variable(job, FG_COL_URL, "BUILD_URL");
	if (*env("CHANGE_FORK"))
		offer(job, FG_COL_FORK, "1");
}

static void circleci(struct fg_ci_env_job *job)
{
	offer_joined(job, FG_COL_REPO, env("CIRCLE_PROJECT_USERNAME"), "/",
		     env("CIRCLE_PROJECT_REPONAME"));
	offer_variable(job, FG_COL_RUN, "CIRCLE_WORKFLOW_ID");
	offer_variable(job, FG_COL_RUN, "CIRCLE_BUILD_NUM");
	if (*env("CIRCLE_PULL_REQUEST"))
		offer(job, FG_COL_EVENT, "pull_request");
	offer_variable(job, FG_COL_BRANCH, "CIRCLE_BRANCH");
	offer_variable(job, FG_COL_BRANCH, "CIRCLE_TAG");
	offer_variable(job, FG_COL_COMMIT, "CIRCLE_SHA1");
	if (!fg_equal(env("CIRCLE_NODE_TOTAL"), "1"))
		offer_joined(job, FG_COL_CELL, env("CIRCLE_JOB"), "-", env("CIRCLE_NODE_INDEX"));
	offer_variable(job, FG_COL_CELL, "CIRCLE_JOB");
	offer_variable(job, FG_COL_URL, "CIRCLE_BUILD_URL");
	if (*env("CIRCLE_PR_NUMBER")) /* set for forks only */
		offer(job, FG_COL_FORK, "1");
}

/* "owner/name" from any spelling of a clone URL. The caller frees it. */
static char *repository_in(const char *url)
{
	const char *owner = url, *name = url;

	for (const char *mark; (mark = strpbrk(name, "/:")); name = mark + 1)
		owner = name;
	return fg_strndup(owner, strlen(owner) - (fg_ends_with(name, ".git") ? strlen(".git") : 0));
}

static void buildkite(struct fg_ci_env_job *job)
{
	char *ours = repository_in(env("BUILDKITE_REPO"));
	char *theirs = repository_in(env("BUILDKITE_PULL_REQUEST_REPO"));
	long count;

	offer(job, FG_COL_REPO, ours);
	offer_variable(job, FG_COL_WORKFLOW, "BUILDKITE_PIPELINE_SLUG");
	offer_variable(job, FG_COL_RUN, "BUILDKITE_BUILD_NUMBER");
	offer_attempt(job, "BUILDKITE_RETRY_COUNT");
	if (fg_parse_count(env("BUILDKITE_PULL_REQUEST"), &count))
		offer(job, FG_COL_EVENT, "pull_request");
	if (fg_equal(env("BUILDKITE_SOURCE"), "webhook"))
		offer(job, FG_COL_EVENT, "push");
	offer_variable(job, FG_COL_EVENT, "BUILDKITE_SOURCE");
	offer_variable(job, FG_COL_BRANCH, "BUILDKITE_BRANCH");
	if (!fg_equal(env("BUILDKITE_COMMIT"), "HEAD"))
		offer_variable(job, FG_COL_COMMIT, "BUILDKITE_COMMIT");
	offer_joined(job, FG_COL_CELL, env("BUILDKITE_LABEL"), "-", env("BUILDKITE_PARALLEL_JOB"));
	offer_variable(job, FG_COL_CELL, "BUILDKITE_LABEL");
	offer_variable(job, FG_COL_URL, "BUILDKITE_BUILD_URL");
	if (*theirs && !fg_equal(ours, theirs))
		offer(job, FG_COL_FORK, "1");
	free(ours);
	free(theirs);
}

/* The first system whose variable is set describes the job. */
static const struct system {
	const char *variable;
	void (*describe)(struct fg_ci_env_job *job);
} systems[] = {
	{ "GITHUB_ACTIONS", github }, { "GITLAB_CI", gitlab },	  { "CIRCLECI", circleci },
	{ "BUILDKITE", buildkite },   { "JENKINS_URL", jenkins },
};

static const struct system *current_system(void)
{
	for (size_t i = 0; i < FG_LENGTH(systems); i++)
		if (*env(systems[i].variable))
			return &systems[i];
	return NULL;
}

bool fg_ci_env_has_job(void)
{
	return current_system() != NULL;
}

struct fg_ci_env_job fg_ci_env_job_read(void)
{
	const struct system *system = current_system();
	struct fg_ci_env_job job = { 0 };

	if (system)
		system->describe(&job);
	return job;
}

void fg_ci_env_job_release(struct fg_ci_env_job *job)
{
	for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
		fg_strings_release(&job->candidates[column]);
}
