/* The settings of fg-fetch(1) that do not depend on the service. Each is named after its flag. */
#ifndef FG_FETCH_CONTEXT_SETTINGS_H
#define FG_FETCH_CONTEXT_SETTINGS_H

#include "base/text.h"
#include "base/timestamp.h"

enum {
	FG_FETCH_RECENT_DAYS = 14, /* a run is recent within so many days of the newest run */
	FG_FETCH_ALL_DAYS = 400, /* what --days 0 stands for: the longest that GitHub keeps runs */
};

struct fg_fetch_settings {
	const char *store;
	const char *base;	/* the branch that holds the quarantine list */
	const char *branch;	/* the mainline, or NULL to choose one */
	const char *run, *into; /* NULL unless one run is to be copied, into that folder */
	long lock_wait, days, samples, target_requests, max_megabytes;
	fg_time since, until; /* FG_NO_TIME if not given */
	bool all, forks, reprint, logs;

	/* The globs of --only-workflow and the like. An empty list admits everything. */
	fg_strings workflows, branches, events, jobs, artifacts;

	/* --job-cell and --job-artifact, which the source applies. */
	fg_strings cell_rules, artifact_rules;
};

#endif
