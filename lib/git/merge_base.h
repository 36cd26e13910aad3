/*
 * Finds the base: the commit that the work under test started from. The pytest hook has the same
 * rules in pipelines/hooks/pytest_base.py, and tests/cli/base.bats holds both to one answer.
 */
#ifndef FG_GIT_MERGE_BASE_H
#define FG_GIT_MERGE_BASE_H

#include <stdbool.h>

/* Both strings are NULL where there is no base to find, as outside a checkout. */
struct fg_merge_base {
	char *commit;
	char *problem;	   /* why the base is unknown, with the remedy */
	bool pull_request; /* the CI system says that it is testing one */
};

/*
 * Of the checkout around the current folder. `named` is a branch or commit from the user, or
 * "none", and `mainline` is the default branch; either may be NULL. With `may_fetch`, a CI job
 * fetches the history that its checkout lacks.
 */
struct fg_merge_base fg_merge_base_find(const char *named, const char *mainline, bool may_fetch);
void fg_merge_base_release(struct fg_merge_base *base);

#endif
