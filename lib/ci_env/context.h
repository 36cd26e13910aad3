/*
 * Reads the environment variables by which a CI system says which branch or pull request a job is
 * testing. git/merge_base.c works out the base of the change from them.
 *
 * A variable that is added here must also be added to pipelines/hooks/pytest_base.py;
 * tests/cli/base.bats fails until it is.
 */
#ifndef FG_CI_ENV_CONTEXT_H
#define FG_CI_ENV_CONTEXT_H

#include <stdbool.h>

/* Each string is "" if the system does not say. Branch names are without "refs/heads/". */
struct fg_ci_env_context {
	bool present;	   /* this is a CI job, of any system */
	bool pull_request; /* it tests a pull request, or an entry of a merge queue */
	char *target_commit, *target_branch; /* what the pull request will be merged into */
	char *merge_commit; /* the system's own merge of the pull request into its target */
	char *branch, *default_branch; /* the one being built, and the repository's main one */
};

struct fg_ci_env_context fg_ci_env_context_read(void);
void fg_ci_env_context_release(struct fg_ci_env_context *ci);

/* Whether the job's log obeys the workflow commands of GitHub Actions, such as "::error". */
bool fg_ci_env_is_github_actions(void);
bool fg_ci_env_is_gitlab(void);

/* Whether a plugin builds a change in an ordinary Jenkins job, which has no CHANGE_ID. */
bool fg_ci_env_is_jenkins_plugin_change(void);

#endif
