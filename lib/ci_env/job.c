#include "ci_env/job.h"

#include "base/number.h"
#include "ci_env/context.h"
#include "ci_env/shard.h"
#include "io/jsonl.h"
#include "records/mainline.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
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

/* As in "Test 3", which Buildkite makes of the label "Test %n". It may count from 0 or from 1. */
static bool ends_with_index(const char *name, long index)
{
	const char *space = strrchr(name, ' ');
	long number;

	return space && fg_parse_count(space + 1, &number) &&
	       (number == index || number - 1 == index);
}

/* Where all shards of a job have the same name, they would be taken for one job. */
static void offer_with_shard(struct fg_ci_env_job *job, const char *name)
{
	struct fg_shard shard;
	char *cell = !fg_shard_in_name(name, &shard) && fg_ci_env_shard(&shard) &&
				     !ends_with_index(name, shard.index)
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

static bool agree(const char *one, const char *other)
{
	return fg_equal(env(one), env(other));
}

/* A child pipeline has its parent's merge request, but another source. */
static void gitlab(struct fg_ci_env_job *job)
{
	const char *source = env("CI_PIPELINE_SOURCE");
	bool merge_request =
		fg_equal(source, "merge_request_event") || *env("CI_MERGE_REQUEST_IID");
	bool external = fg_equal(source, "external_pull_request_event") ||
			*env("CI_EXTERNAL_PULL_REQUEST_IID");

	offer_variable(job, FG_COL_REPO, "CI_PROJECT_PATH");
	offer_variable(job, FG_COL_RUN, "CI_PIPELINE_ID");
	offer_attempt(job, "CI_JOB_RETRY_COUNT");
	offer_variable(job, FG_COL_TIME, "CI_JOB_STARTED_AT");
	gitlab_train(job);
	offer(job, FG_COL_EVENT, merge_request || external ? "pull_request" : source);
	offer_variable(job, FG_COL_BRANCH, "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME");
	offer_variable(job, FG_COL_BRANCH, "CI_COMMIT_REF_NAME");
	offer_variable(job, FG_COL_COMMIT, "CI_COMMIT_SHA");
	offer_variable(job, FG_COL_CELL, "CI_JOB_NAME");
	offer_variable(job, FG_COL_URL, "CI_JOB_URL");
	if (!agree("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", "CI_MERGE_REQUEST_PROJECT_ID") ||
	    !agree("CI_EXTERNAL_PULL_REQUEST_SOURCE_REPOSITORY",
		   "CI_EXTERNAL_PULL_REQUEST_TARGET_REPOSITORY"))
		offer(job, FG_COL_FORK, "1");
}

/*
 * Each branch of a multibranch project, and each cell of a matrix project, is a job below that
 * project. A branch numbers its builds by itself.
 */
static void jenkins_job(struct fg_ci_env_job *job)
{
	const char *name = env("JOB_NAME"), *slash = strrchr(name, '/');
	bool is_branch = slash && *env("BRANCH_NAME");
	bool is_cell = slash && !is_branch && strchr(slash, '=');
	char *workflow =
		is_branch || is_cell ? fg_strndup(name, (size_t)(slash - name)) : fg_strdup(name);

	offer(job, FG_COL_WORKFLOW, workflow);
	if (is_branch)
		offer_joined(job, FG_COL_RUN, slash + 1, "-", env("BUILD_NUMBER"));
	offer_variable(job, FG_COL_RUN, "BUILD_NUMBER");
	offer_with_shard(job, is_cell ? slash + 1 : env("STAGE_NAME"));
	free(workflow);
}

static const char *without_prefix(const char *text, const char *prefix)
{
	return fg_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

static void jenkins(struct fg_ci_env_job *job)
{
	const char *remote_branch = without_prefix(env("GIT_BRANCH"), "refs/remotes/");
	/* These plugins build a change in an ordinary job, and do not mark a stranger's. */
	bool unmarked = fg_ci_env_is_jenkins_plugin_change();

	jenkins_job(job);
	if (*env("CHANGE_ID") || unmarked)
		offer(job, FG_COL_EVENT, "pull_request");
	offer_variable(job, FG_COL_BRANCH, "CHANGE_BRANCH");
	offer_variable(job, FG_COL_BRANCH, "BRANCH_NAME");
	offer(job, FG_COL_BRANCH, without_prefix(remote_branch, "origin/"));
	offer_variable(job, FG_COL_COMMIT, "GIT_COMMIT");
	offer_variable(job, FG_COL_URL, "BUILD_URL");
	if (*env("CHANGE_FORK") || unmarked)
		offer(job, FG_COL_FORK, "1");
}

/* A rerun is a new workflow, so there are no attempts. A fork's branch is called "pull/7". */
static void circleci(struct fg_ci_env_job *job)
{
	const char *branch = env("CIRCLE_BRANCH");
	bool fork = *env("CIRCLE_PR_NUMBER") || fg_starts_with(branch, "pull/");

	offer_joined(job, FG_COL_REPO, env("CIRCLE_PROJECT_USERNAME"), "/",
		     env("CIRCLE_PROJECT_REPONAME"));
	offer_variable(job, FG_COL_RUN, "CIRCLE_WORKFLOW_ID");
	offer_variable(job, FG_COL_RUN, "CIRCLE_BUILD_NUM");
	if (*env("CIRCLE_PULL_REQUEST") || fork)
		offer(job, FG_COL_EVENT, "pull_request");
	offer(job, FG_COL_BRANCH, branch);
	offer_variable(job, FG_COL_BRANCH, "CIRCLE_TAG");
	offer_variable(job, FG_COL_COMMIT, "CIRCLE_SHA1");
	offer_with_shard(job, env("CIRCLE_JOB"));
	offer_variable(job, FG_COL_URL, "CIRCLE_BUILD_URL");
	if (fork)
		offer(job, FG_COL_FORK, "1");
}

/* What follows the host in any spelling of a clone URL, less ".git". The caller frees it. */
static char *repository_in(const char *url)
{
	const char *scheme = strstr(url, "://");
	const char *path = scheme ? strchr(scheme + strlen("://"), '/') : strchr(url, ':');

	path = path ? path + 1 : url;
	return fg_strndup(path, strlen(path) - (fg_ends_with(path, ".git") ? strlen(".git") : 0));
}

static void buildkite(struct fg_ci_env_job *job)
{
	char *ours = repository_in(env("BUILDKITE_REPO"));
	char *theirs = repository_in(env("BUILDKITE_PULL_REQUEST_REPO"));
	const char *source = env("BUILDKITE_SOURCE"), *label = env("BUILDKITE_LABEL");
	long number;
	bool pull_request = fg_parse_count(env("BUILDKITE_PULL_REQUEST"), &number);

	offer(job, FG_COL_REPO, ours);
	offer_variable(job, FG_COL_WORKFLOW, "BUILDKITE_PIPELINE_SLUG");
	offer_variable(job, FG_COL_RUN, "BUILDKITE_BUILD_NUMBER");
	offer_attempt(job, "BUILDKITE_RETRY_COUNT");
	if (*env("BUILDKITE_MERGE_QUEUE_BASE_BRANCH"))
		offer(job, FG_COL_EVENT, "merge_group");
	if (pull_request)
		offer(job, FG_COL_EVENT, "pull_request");
	offer(job, FG_COL_EVENT, fg_equal(source, "webhook") ? "push" : source);
	offer_variable(job, FG_COL_BRANCH, "BUILDKITE_BRANCH");
	if (!fg_equal(env("BUILDKITE_COMMIT"), "HEAD"))
		offer_variable(job, FG_COL_COMMIT, "BUILDKITE_COMMIT");
	offer_with_shard(job, *label ? label : env("BUILDKITE_STEP_KEY"));
	offer_joined(job, FG_COL_URL, env("BUILDKITE_BUILD_URL"), "#", env("BUILDKITE_JOB_ID"));
	offer_variable(job, FG_COL_URL, "BUILDKITE_BUILD_URL");
	/* A fork's branch may be called "owner:branch", which git allows no other to be. */
	if ((*theirs ? strcasecmp(ours, theirs) != 0 : pull_request) ||
	    strchr(env("BUILDKITE_BRANCH"), ':'))
		offer(job, FG_COL_FORK, "1");
	free(ours);
	free(theirs);
}

/* Azure's "phase" is the job as it is written, and its "job" is one shard or cell of that. */
static void azure_cell(struct fg_ci_env_job *job)
{
	const char *stage = env("SYSTEM_STAGENAME"), *phase = env("SYSTEM_PHASENAME");
	const char *leg = fg_ci_env_azure_matrix_leg();
	char *cell = fg_format("%s %s %s", fg_equal(stage, "__default") ? "" : stage,
			       *phase ? phase : env("SYSTEM_JOBNAME"), leg);

	offer_with_shard(job, fg_trim(cell));
	free(cell);
}

static void azure(struct fg_ci_env_job *job)
{
	const char *reason = env("BUILD_REASON"), *ref = env("BUILD_SOURCEBRANCH");
	const char *is_fork = env("SYSTEM_PULLREQUEST_ISFORK");
	bool pull_request = fg_equal(reason, "PullRequest");
	bool queued_by_hand = !pull_request && fg_branch_pull_request(ref);
	char *page = fg_format(
		"%s%s/_build/results", env("SYSTEM_COLLECTIONURI"),
		env(*env("SYSTEM_TEAMPROJECTID") ? "SYSTEM_TEAMPROJECTID" : "SYSTEM_TEAMPROJECT"));

	offer_variable(job, FG_COL_REPO, "BUILD_REPOSITORY_NAME");
	offer_variable(job, FG_COL_WORKFLOW, "BUILD_DEFINITIONNAME");
	offer_variable(job, FG_COL_RUN, "BUILD_BUILDID");
	offer_variable(job, FG_COL_ATTEMPT, "SYSTEM_JOBATTEMPT");
	if (pull_request || queued_by_hand)
		offer(job, FG_COL_EVENT, "pull_request");
	if (FG_EQUALS_ANY(reason, "IndividualCI", "BatchedCI"))
		offer(job, FG_COL_EVENT, "push");
	offer(job, FG_COL_EVENT, fg_equal(reason, "Schedule") ? "schedule" : reason);
	offer(job, FG_COL_BRANCH, fg_branch_short_name(env("SYSTEM_PULLREQUEST_SOURCEBRANCH")));
	offer(job, FG_COL_BRANCH, fg_branch_short_name(ref));
	offer_variable(job, FG_COL_COMMIT, "BUILD_SOURCEVERSION");
	azure_cell(job);
	if (*env("SYSTEM_COLLECTIONURI"))
		offer_joined(job, FG_COL_URL, page, "?buildId=", env("BUILD_BUILDID"));
	if (queued_by_hand || ((pull_request || *is_fork) && strcasecmp(is_fork, "False") != 0))
		offer(job, FG_COL_FORK, "1");
	free(page);
}

/* A step is not told its name. Bitbucket starts no pipeline for a fork's pull request. */
static void bitbucket(struct fg_ci_env_job *job)
{
	char *repository = fg_format("https://bitbucket.org/%s", env("BITBUCKET_REPO_FULL_NAME"));

	offer_variable(job, FG_COL_REPO, "BITBUCKET_REPO_FULL_NAME");
	offer_variable(job, FG_COL_RUN, "BITBUCKET_BUILD_NUMBER");
	offer_variable(job, FG_COL_ATTEMPT, "BITBUCKET_STEP_RUN_NUMBER");
	if (*env("BITBUCKET_PR_ID"))
		offer(job, FG_COL_EVENT, "pull_request");
	offer_variable(job, FG_COL_BRANCH, "BITBUCKET_BRANCH");
	offer_variable(job, FG_COL_BRANCH, "BITBUCKET_TAG");
	offer_variable(job, FG_COL_COMMIT, "BITBUCKET_COMMIT");
	offer_with_shard(job, "");
	if (*env("BITBUCKET_REPO_FULL_NAME"))
		offer_joined(job, FG_COL_URL, repository, "/pipelines/results/",
			     env("BITBUCKET_BUILD_NUMBER"));
	free(repository);
}

/*
 * The first system whose variables are set describes the job. Jenkins has no URL until one is
 * configured, and people set its variables for its client too.
 */
static const struct system {
	void (*describe)(struct fg_ci_env_job *job);
	const char *variable, *also;
} systems[] = {
	{ github, "GITHUB_ACTIONS", NULL },
	{ gitlab, "GITLAB_CI", NULL },
	{ circleci, "CIRCLECI", NULL },
	{ buildkite, "BUILDKITE", NULL },
	{ azure, "TF_BUILD", NULL },
	{ bitbucket, "BITBUCKET_BUILD_NUMBER", NULL },
	{ jenkins, "JENKINS_URL", "BUILD_NUMBER" },
	{ jenkins, "JENKINS_HOME", "BUILD_NUMBER" },
};

/* gitlab-ci-local, which runs a pipeline on a developer's machine, says "false". */
static bool is_set(const char *variable)
{
	return *env(variable) && !fg_equal(env(variable), "false");
}

static const struct system *current_system(void)
{
	for (size_t i = 0; i < FG_LENGTH(systems); i++)
		if (is_set(systems[i].variable) && (!systems[i].also || is_set(systems[i].also)))
			return &systems[i];
	return NULL;
}

static bool is_offered(const struct fg_ci_env_job *job, enum fg_job_column column)
{
	for (size_t i = 0; i < job->candidates[column].count; i++)
		if (*job->candidates[column].items[i])
			return true;
	return false;
}

bool fg_ci_env_names_run(void)
{
	struct fg_ci_env_job job = fg_ci_env_job_read();
	bool named = is_offered(&job, FG_COL_RUN);

	fg_ci_env_job_release(&job);
	return named;
}

enum fg_ci_env_origin fg_ci_env_origin(void)
{
	struct fg_ci_env_job job = fg_ci_env_job_read();
	struct fg_ci_env_context context = fg_ci_env_context_read();
	bool untrusted = current_system() ? is_offered(&job, FG_COL_FORK) : context.pull_request;
	/* act runs a GitHub workflow on a developer's machine. */
	bool ours = is_offered(&job, FG_COL_RUN) && !is_set("ACT");

	fg_ci_env_context_release(&context);
	fg_ci_env_job_release(&job);
	if (untrusted)
		return FG_CI_ENV_UNTRUSTED;
	return ours ? FG_CI_ENV_TRUSTED : FG_CI_ENV_UNKNOWN;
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
