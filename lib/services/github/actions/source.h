/* GitHub Actions as a CI source (remote/ci_source.h). */
#ifndef FG_SERVICES_GITHUB_ACTIONS_SOURCE_H
#define FG_SERVICES_GITHUB_ACTIONS_SOURCE_H

#include "remote/ci_source.h"
#include "services/github/repo.h"

/* Set the first four members, and zero the rest. It must outlive the table that is made from it. */
struct fg_github_actions {
	struct fg_github_repo *repo; /* its client must be open */
	double reserve;		     /* the share of the hour's quota to leave for other work */

	/* The settings job-cell and job-artifact; see fg_github_job_rule_is_valid(). */
	const fg_strings *cell_rules, *artifact_rules;

	bool warned_of_cap, annotations_refused;
	bool lacks_workflow; /* GitHub does not know a file that --only-workflow names */
};

struct fg_ci_source fg_github_ci_source(struct fg_github_actions *actions);

#endif
