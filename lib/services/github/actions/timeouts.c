#include "services/github/actions/timeouts.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* In seconds. The second is the limit of a job that sets no `timeout-minutes`. */
enum { SHORTEST_TIMEOUT = 60, DEFAULT_TIMEOUT = 6 * 60 * 60 };

static bool any_says(const cJSON *annotations, const char *words)
{
	const cJSON *annotation;

	cJSON_ArrayForEach (annotation, annotations)
		if (strstr(fg_json_text(annotation, "message"), words))
			return true;
	return false;
}

/* A job's id is also that of its check run. A refusal counts as a reply with no annotations. */
static bool read_annotations(struct fg_github_actions *actions, const struct fg_ci_job *job)
{
	struct fg_rest_reply *reply = &actions->repo->reply;

	if (fg_github_list_uncached(actions->repo,
				    fg_format("check-runs/%s/annotations", job->id.text), NULL,
				    LONG_MAX))
		return true;
	/* A rate limit is a 403 too, but it stops the client. */
	if (reply->http.status == 403 && !actions->repo->client->stopped) {
		fg_warn("warning: a job that hung will not count as red, since GitHub calls it "
			"cancelled and the token may not read why; give it 'checks: read'");
		actions->annotations_refused = true;
	} else if (!fg_rest_is_gone(reply)) {
		return false;
	}
	cJSON_Delete(reply->json);
	reply->json = NULL;
	return true;
}

bool fg_github_find_timeouts(struct fg_github_actions *actions, fg_ci_jobs *jobs)
{
	const struct fg_rest_reply *reply = &actions->repo->reply;
	const struct fg_ci_job *stopped = NULL; /* one that was stopped with its whole run */

	for (size_t i = 0; i < jobs->count; i++) {
		struct fg_ci_job *job = &jobs->items[i];
		fg_time ran = job->completed - job->started;

		if (!fg_equal(job->conclusion, "cancelled") || ran < SHORTEST_TIMEOUT)
			continue;
		if (ran >= DEFAULT_TIMEOUT && actions->annotations_refused)
			fg_ci_job_conclude(job, "timed_out");
		/* A newer push stops a whole matrix, which is not worth a request for each job. */
		if (actions->annotations_refused ||
		    (stopped && llabs(job->completed - stopped->completed) < SHORTEST_TIMEOUT))
			continue;
		if (!read_annotations(actions, job))
			return false;
		if (reply->json ? any_says(reply->json, "has exceeded the maximum execution time")
				: ran >= DEFAULT_TIMEOUT)
			fg_ci_job_conclude(job, "timed_out");
		else if (any_says(reply->json, "higher priority waiting request") ||
			 any_says(reply->json, "The run was canceled by"))
			stopped = job;
	}
	return true;
}
