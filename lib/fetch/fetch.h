/* The whole of fg-fetch(1) but its options. */
#ifndef FG_FETCH_FETCH_H
#define FG_FETCH_FETCH_H

#include "services/github/repo.h"

struct fg_fetch_settings {
	const char *store, *base;
	const char *branch; /* the mainline, or NULL */
	long lock_wait, days, samples, target_requests, max_megabytes;
	double reserve;
	fg_time since, until;
	bool all, forks, reprint, logs;
	fg_strings workflows, branches, events, jobs, artifacts; /* globs; none means all */
	fg_strings cell_rules, artifact_rules;
};

/* Copies what is new, prints the manifest and returns the exit status. The client is open. */
int fg_fetch(const struct fg_fetch_settings *settings, struct fg_github *github,
	     struct fg_github_repo *repo);

#endif
