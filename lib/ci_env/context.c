#include "ci_env/context.h"

#include "base/text.h"
#include "io/jsonl.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SET(...) first_set((const char *const[]){ __VA_ARGS__, NULL })

static const char *first_set(const char *const *names)
{
	for (; *names; names++) {
		const char *value = getenv(*names);

		/* Buildkite and Travis write "false" where there is no pull request. */
		if (value && *value && !fg_equal(value, "false"))
			return value;
	}
	return "";
}

static char *branch_name(const char *ref)
{
	static const char prefix[] = "refs/heads/";

	return fg_strdup(fg_starts_with(ref, prefix) ? ref + strlen(prefix) : ref);
}

bool fg_ci_env_is_jenkins_plugin_change(void)
{
	return *FIRST_SET("JENKINS_URL", "JENKINS_HOME") &&
	       *FIRST_SET("ghprbPullId", "GITHUB_PR_NUMBER", "gitlabMergeRequestIid",
			  "GERRIT_CHANGE_NUMBER", "pullRequestId");
}

static const char *target_branch(void)
{
	if (*FIRST_SET("CHANGE_ID"))
		return FIRST_SET("CHANGE_TARGET");
	if (*FIRST_SET("TRAVIS_PULL_REQUEST"))
		return FIRST_SET("TRAVIS_BRANCH");
	if (*FIRST_SET("BUILDKITE_PULL_REQUEST"))
		return FIRST_SET("BUILDKITE_PULL_REQUEST_BASE_BRANCH");
	return FIRST_SET("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
			 "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
			 "BUILDKITE_MERGE_QUEUE_BASE_BRANCH", "SYSTEM_PULLREQUEST_TARGETBRANCH",
			 "BITBUCKET_PR_DESTINATION_BRANCH");
}

struct fg_ci_env_context fg_ci_env_context_read(void)
{
	cJSON *event = fg_json_load(FIRST_SET("GITHUB_EVENT_PATH"));
	const char *ref = FIRST_SET("GITHUB_REF", "BUILD_SOURCEBRANCH");
	bool merged = fg_starts_with(ref, "refs/pull/") && fg_ends_with(ref, "/merge");
	const char *commit =
		FIRST_SET("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA",
			  "BUILDKITE_MERGE_QUEUE_BASE_COMMIT");
	const char *default_branch =
		*FIRST_SET("BRANCH_IS_PRIMARY")
			? FIRST_SET("BRANCH_NAME")
			: FIRST_SET("CI_DEFAULT_BRANCH", "BUILDKITE_PIPELINE_DEFAULT_BRANCH");
	struct fg_ci_env_context ci = {
		.target_commit =
			fg_strdup(*commit ? commit : fg_json_text(event, "merge_group.base_sha")),
		.target_branch = branch_name(target_branch()),
		.merge_commit =
			fg_strdup(merged ? FIRST_SET("GITHUB_SHA", "BUILD_SOURCEVERSION") : ""),
		.branch = branch_name(FIRST_SET("GITHUB_REF", "GITHUB_REF_NAME", "CI_COMMIT_BRANCH",
						"BUILD_SOURCEBRANCH", "BITBUCKET_BRANCH",
						"BUILDKITE_BRANCH", "CIRCLE_BRANCH",
						"TRAVIS_BRANCH", "BRANCH_NAME")),
		.default_branch = branch_name(
			*default_branch ? default_branch
					: fg_json_text(event, "repository.default_branch")),
	};

	ci.pull_request =
		*ci.target_commit || *ci.target_branch || merged ||
		fg_ci_env_is_jenkins_plugin_change() ||
		*FIRST_SET("CIRCLE_PULL_REQUEST", "CIRCLE_PR_NUMBER", "BUILDKITE_PULL_REQUEST");
	ci.present = ci.pull_request || *FIRST_SET("CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD",
						   "JENKINS_URL", "JENKINS_HOME");
	cJSON_Delete(event);
	return ci;
}

void fg_ci_env_context_release(struct fg_ci_env_context *ci)
{
	free(ci->target_commit);
	free(ci->target_branch);
	free(ci->merge_commit);
	free(ci->branch);
	free(ci->default_branch);
}

bool fg_ci_env_is_gitlab(void)
{
	return *FIRST_SET("GITLAB_CI");
}

bool fg_ci_env_is_github_actions(void)
{
	return fg_equal(FIRST_SET("GITHUB_ACTIONS"), "true");
}
