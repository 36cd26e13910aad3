/* What the CI system says about the work under test. */
#ifndef FG_CI_ENV_CONTEXT_H
#define FG_CI_ENV_CONTEXT_H

#include <stdbool.h>

/* Each string is "" if the system does not say. Branches are without refs/heads/. */
struct fg_ci_context {
	bool present;
	bool pull_request;
	char *target_commit, *target_branch; /* what the pull request is to be merged into */
	char *merge_commit;		     /* the system's own merge of the two */
	char *branch, *default_branch;
};

struct fg_ci_context fg_ci_context_read(void);
void fg_ci_context_release(struct fg_ci_context *ci);

#endif
