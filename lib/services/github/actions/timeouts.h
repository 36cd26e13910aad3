/*
 * GitHub calls a job that ran out of time "cancelled", as it does one that fail-fast, a newer push
 * or a person stopped. Only the first is a failure, and only an annotation on the job tells them
 * apart. source.c is the user.
 */
#ifndef FG_SERVICES_GITHUB_ACTIONS_TIMEOUTS_H
#define FG_SERVICES_GITHUB_ACTIONS_TIMEOUTS_H

#include "services/github/actions/source.h"

/*
 * Concludes those of one run's jobs that hung as "timed_out". It returns false, with the reason in
 * the repository's reply, if a request failed that may succeed later.
 */
bool fg_github_find_timeouts(struct fg_github_actions *actions, fg_ci_jobs *jobs);

#endif
