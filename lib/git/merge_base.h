/*
 * Finds the base of the change under test: the merge base of HEAD with the pull request's target,
 * or else with the default branch. "The base" in fg-screen(1) lists the rules. Scripts get the same
 * answer from `fg-screen --print-base`.
 *
 * The pytest hook must work without our programs, so pipelines/hooks/pytest_base.py repeats the
 * rules. tests/cli/base.bats checks that the two agree.
 */
#ifndef FG_GIT_MERGE_BASE_H
#define FG_GIT_MERGE_BASE_H

#include <stdbool.h>

/* At most one of the strings is set. Neither is if there is no base to find, as outside git. */
struct fg_merge_base {
	char *commit;
	char *problem;	   /* why the base is unknown, and what the user can do about it */
	bool pull_request; /* the CI system says that it is testing one */
};

/*
 * Looks in the checkout around the current folder. `given_ref` is the value of --base, a branch or
 * commit that replaces the target; if it is NULL, $FLAKEGUARD_BASE stands in. The value "none"
 * turns the search off, and gives neither a commit nor a problem.
 *
 * `default_branch`, unless it is NULL or "", overrides what the CI system and the remote say. With
 * `may_fetch`, a CI job fetches the history that its shallow checkout lacks.
 */
struct fg_merge_base fg_merge_base_find(const char *given_ref, const char *default_branch,
					bool may_fetch);
void fg_merge_base_release(struct fg_merge_base *base);

#endif
