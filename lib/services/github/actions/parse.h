/*
 * Turns the JSON arrays in which GitHub Actions lists runs, jobs and artifacts into the types of
 * remote/ci_run.h, for source.c. Each function adds to its list in `arena`, and skips an item
 * without an id.
 */
#ifndef FG_SERVICES_GITHUB_ACTIONS_PARSE_H
#define FG_SERVICES_GITHUB_ACTIONS_PARSE_H

#include "remote/ci_run.h"

/* One run, finished or not. */
struct fg_ci_run fg_github_parse_run(const cJSON *item, const char *web_url,
				     struct fg_arena *arena);

/* It leaves out skipped runs and GitHub's own. `web_url` is the repository's page, or "". */
void fg_github_parse_runs(const cJSON *items, const char *web_url, bool unfinished_too,
			  fg_ci_runs *runs, struct fg_arena *arena);

/* `items` are all the jobs of one run. Those that lack `run_attempt` are given that key. */
void fg_github_parse_jobs(cJSON *items, fg_ci_jobs *jobs, struct fg_arena *arena);

void fg_github_parse_artifacts(const cJSON *items, fg_ci_artifacts *artifacts,
			       struct fg_arena *arena);

#endif
