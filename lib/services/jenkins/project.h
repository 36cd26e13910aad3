/* The project that --repo names, and its branches. The other files of this folder work on it. */
#ifndef FG_SERVICES_JENKINS_PROJECT_H
#define FG_SERVICES_JENKINS_PROJECT_H

#include "services/jenkins/api.h"

/* What numbers its own builds: a branch of a multibranch project, or else the project itself. */
struct fg_jenkins_branch {
	const char *name; /* as Jenkins spells it, "fix%2Fa"; "" for the project itself */
	const char *url;  /* it ends in a slash */
	bool pull_request;
	long last_number; /* of its newest build, or 0 */
	fg_time last_created;
};

struct fg_jenkins_project {
	struct fg_rest client;
	struct fg_rest_reply reply; /* to the latest request */
	struct fg_arena arena;

	bool judges_one_run; /* for fg-comment, which must know of every reason for a red build */

	/* Set by fg_jenkins_project_read(). */
	FG_LIST(struct fg_jenkins_branch) branches;
	const char *primary_branch; /* decoded, or NULL if Jenkins marks none */
	bool multibranch, matrix;
};

bool fg_jenkins_project_read(struct fg_jenkins_project *project, struct fg_remote_error *error);

/* The branch's name as git has it, in the arena. */
const char *fg_jenkins_branch_name(struct fg_jenkins_project *project,
				   const struct fg_jenkins_branch *branch);

/* The length of the number in a name such as PR-12 or MR-12-merge, after its dash; or else 0. */
size_t fg_jenkins_change_digits(const char *name);

#endif
