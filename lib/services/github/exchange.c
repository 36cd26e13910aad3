#include "services/github/exchange.h"

#include "base/number.h"
#include "http/url.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PATIENCE 30 /* seconds; GitHub gives up on a request after 10 */
#define MAX_REDIRECTS 5
#define MAX_LIMITED 4
#define SECONDARY_WAIT 60L

bool fg_github_set_problem(struct fg_github_reply *reply, char *problem)
{
	free(reply->problem);
	reply->problem = problem;
	return false;
}

/* -1 if the header is absent, as all of them may be on Enterprise Server. */
static long header_count(const struct fg_github_reply *reply, const char *name)
{
	long count;

	return fg_parse_count(fg_http_header(&reply->http, name), &count) ? count : -1;
}

static char *next_page(const char *link)
{
	for (const char *open = link; (open = strchr(open, '<'));) {
		const char *close = strchr(open, '>');

		if (!close)
			break;
		const char *relation = strstr(close, "rel=\"next\""),
			   *following = strchr(close, '<');

		if (relation && (!following || relation < following))
			return fg_strndup(open + 1, (size_t)(close - open - 1));
		open = close;
	}
	return NULL;
}

static void send_to(struct fg_github *github, const struct fg_github_request *exchange,
		    const char *url, bool to_api, struct fg_github_reply *reply)
{
	struct fg_http_request request = { .method = exchange->method,
					   .url = url,
					   .body = exchange->body,
					   .limit = exchange->limit,
					   .patience = PATIENCE };

	if (to_api) {
		fg_strings_add(&request.headers, "Accept: application/vnd.github+json");
		fg_strings_add(&request.headers, "X-GitHub-Api-Version: 2022-11-28");
		if (github->authorization)
			fg_strings_add(&request.headers, github->authorization);
		if (exchange->body)
			fg_strings_add(&request.headers, "Content-Type: application/json");
		if (exchange->etag)
			FG_PUSH(request.headers, fg_format("If-None-Match: %s", exchange->etag));
		request.limit = FG_MAX(request.limit, FG_GITHUB_JSON_LIMIT);
		github->requests++;
	}
	fg_github_reply_release(reply);
	fg_http_send(&github->http, &request, &reply->http);
	fg_strings_release(&request.headers);
	if (!to_api || !reply->http.status)
		return;
	github->requests -= reply->http.status == 304;
	github->quota = header_count(reply, "x-ratelimit-limit");
	github->remaining = header_count(reply, "x-ratelimit-remaining");
	reply->next = next_page(fg_http_header(&reply->http, "link"));
	if (!exchange->download || reply->http.status >= 400)
		reply->json =
			fg_json_parse(fg_buf_text(&reply->http.body), reply->http.body.length);
}

/* Seconds to wait after the limit's refusal number `refusals`, or -1 if this is no limit. */
static long limit_wait(const struct fg_github_reply *reply, int refusals)
{
	long status = reply->http.status, after = header_count(reply, "retry-after");
	long reset = header_count(reply, "x-ratelimit-reset");

	if (status != 403 && status != 429)
		return -1;
	if (after >= 0)
		return after;
	if (header_count(reply, "x-ratelimit-remaining") == 0 && reset >= 0 &&
	    !strstr(fg_json_text(reply->json, "message"), "not accessible"))
		return FG_MAX(reset - (long)time(NULL), 0) + 1;
	if (status == 429 || strstr(fg_json_text(reply->json, "message"), "rate limit"))
		return SECONDARY_WAIT << refusals;
	return -1;
}

static void wait_or_stop(struct fg_github *github, long seconds, int refusals)
{
	if (seconds > github->max_wait || refusals >= MAX_LIMITED) {
		github->stopped = fg_format(
			"GitHub's rate limit is reached; it lifts in %ld s%s", seconds,
			github->has_token ? "" : ", and is far higher with GITHUB_TOKEN set");
		return;
	}
	fg_warn("GitHub's rate limit is reached; waiting %ld s", seconds);
	fg_http_sleep((double)seconds);
	github->remaining = -1;
}

static bool may_send(struct fg_github *github)
{
	if (github->stopped)
		return false;
	if (github->max_requests && github->requests >= github->max_requests)
		github->stopped = fg_format("the budget of %ld request%s is spent",
					    github->max_requests, fg_plural(github->max_requests));
	else if (github->reserve > 0 && github->remaining >= 0 &&
		 (double)github->remaining <= github->reserve * (double)github->quota)
		github->stopped = fg_format(
			"GitHub's rate limit has %ld requests left this hour, kept for other work",
			github->remaining);
	return !github->stopped;
}

/* A renamed repository redirects every request, which would double their cost. */
static void learn_move(struct fg_github *github, const char *from, const char *to)
{
	if (!fg_starts_with(from, github->repo_url))
		return;
	const char *rest = from + strlen(github->repo_url);

	if (strstr(to, "/repositories/") && fg_ends_with(to, rest)) {
		char *moved = fg_strndup(to, strlen(to) - strlen(rest));
		const char *id = strrchr(moved, '/');

		/* A transferred issue redirects too, but says nothing of the repository. */
		if (id && strspn(id + 1, "0123456789") == strlen(id + 1) &&
		    !fg_starts_with(rest, "/issues/")) {
			free(github->repo_url);
			github->repo_url = moved;
		} else {
			free(moved);
		}
	}
}

static char *explain(const struct fg_github *github, const struct fg_github_reply *reply)
{
	const char *needed = fg_http_header(&reply->http, "x-accepted-github-permissions");
	const char *message = fg_json_text(reply->json, "message");
	long status = reply->http.status;
	struct fg_buf out = { 0 };
	const cJSON *error;

	if (!status)
		return fg_strdup(reply->http.error);
	fg_buf_addf(&out, "HTTP %ld%s%.300s", status, *message ? " " : "", message);
	cJSON_ArrayForEach (error, fg_json_get(reply->json, "errors")) {
		if (*fg_json_text(error, "message"))
			fg_buf_addf(&out, " (%.300s)", fg_json_text(error, "message"));
	}
	if (status == 403 && *needed)
		fg_buf_addf(&out, "; give the token the permission %s", needed);
	else if ((status == 401 || status == 403 || status == 404) && !github->has_token)
		fg_buf_adds(&out, "; set GITHUB_TOKEN or GH_TOKEN");
	else if (status == 401)
		fg_buf_adds(&out,
			    "; the token in GITHUB_TOKEN or GH_TOKEN is wrong or has expired");
	return fg_buf_take(&out);
}

static bool may_follow(const struct fg_github *github, const struct fg_github_request *exchange,
		       const char *url)
{
	return fg_url_same_origin(url, github->root) ||
	       (exchange->download && fg_url_is_secure(url));
}

bool fg_github_exchange(struct fg_github *github, const struct fg_github_request *exchange,
			struct fg_github_reply *reply)
{
	char *url = fg_strdup(exchange->url), *problem = NULL;
	bool to_api = true;

	for (int redirects = 0, refusals = 0; !problem;) {
		if (to_api && !may_send(github)) {
			fg_github_reply_release(reply);
			reply->unsent = true;
			problem = fg_strdup(github->stopped);
			break;
		}
		send_to(github, exchange, url, to_api, reply);

		long wait = to_api ? limit_wait(reply, refusals) : -1, status = reply->http.status;
		const char *location = reply->http.location;

		if (wait >= 0) {
			wait_or_stop(github, wait, refusals++);
		} else if (!location || status < 301 || status > 308) {
			break;
		} else if (++redirects > MAX_REDIRECTS) {
			problem = fg_strdup("too many redirects");
		} else if (!may_follow(github, exchange, location)) {
			problem = fg_strdup("redirected away from the API; check --api");
		} else {
			/* Enterprise Server may sign a URL on its own host: that needs no token. */
			bool signed_url = exchange->download && status == 302;

			to_api =
				to_api && !signed_url && fg_url_same_origin(location, github->root);
			if (to_api)
				learn_move(github, url, location);
			free(url);
			url = fg_strdup(location);
		}
	}
	free(url);
	if (!problem && reply->http.status / 100 == 2)
		return true;
	/* A signed URL lasts a minute, so its refusal is as good as no reply: ask for another. */
	if (!problem && !to_api && reply->http.status / 100 == 4 && !fg_github_is_gone(reply)) {
		problem = fg_format("HTTP %ld from the file's storage", reply->http.status);
		reply->http.status = 0;
	}
	return fg_github_set_problem(reply, problem ? problem : explain(github, reply));
}
