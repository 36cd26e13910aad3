#include "services/github/connection.h"

#include "base/number.h"
#include "http/retry.h"
#include "http/url.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define JSON_LIMIT ((size_t)64 << 20)

enum {
	IDLE_TIMEOUT = 30, /* seconds; GitHub itself gives up on a request after 10 */
	MAX_REDIRECTS = 5,
	RATE_LIMIT_RETRIES = 4,
	RATE_LIMIT_WAIT = 60, /* seconds, for a secondary rate limit that names no time */
};

static const char *environment(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

static bool is_name(const char *text, size_t length)
{
	return length && strspn(text, NAME_LETTERS) == length && strspn(text, ".") < length;
}

static void cut_suffix(char *text, const char *suffix)
{
	if (fg_ends_with(text, suffix))
		text[strlen(text) - strlen(suffix)] = '\0';
}

/* People paste the repository's address as often as they type its name. */
static bool parse_repository(struct fg_github *github)
{
	const char *given = github->repo, *host = strstr(given, "://"), *start = given;

	if (host && strchr(host + 3, '/'))
		start = strchr(host + 3, '/') + 1;
	else if (fg_starts_with(given, "git@") && strchr(given, ':'))
		start = strchr(given, ':') + 1;
	char *name = fg_strdup(start);

	cut_suffix(name, "/");
	cut_suffix(name, ".git");
	const char *slash = strchr(name, '/');

	if (!slash || !is_name(name, (size_t)(slash - name)) ||
	    !is_name(slash + 1, strlen(slash + 1)))
		github->stopped =
			fg_format("bad value '%s' for --repo: expected OWNER/NAME", start);
	github->repo = github->repo_name = name;
	return !github->stopped;
}

static char *authorization(void)
{
	char *copy = fg_strdup(environment("GITHUB_TOKEN", environment("GH_TOKEN", "")));
	const char *token = fg_trim(copy);

	for (const char *at = token; *at; at++)
		if (*at <= ' ' || *at > '~')
			fg_die("the token in GITHUB_TOKEN or GH_TOKEN holds a space, a line break or "
			       "another character that no token has");
	char *header = *token ? fg_format("Authorization: Bearer %s", token) : NULL;

	free(copy);
	return header;
}

bool fg_github_open(struct fg_github *github)
{
	const char *api = github->api;

	if (!github->repo)
		github->stopped = fg_strdup("name the repository with --repo OWNER/NAME");
	if (!github->repo || !parse_repository(github))
		return false;
	if (!api || !*api)
		api = environment("GITHUB_API_URL", "https://api.github.com");
	if (!fg_url_is_secure(api)) {
		github->stopped = fg_format(
			"bad value '%s' for --api: expected https://HOST/api/v3 or the like; "
			"plain http is for this machine only",
			api);
		return false;
	}
	github->root = fg_strdup(api);
	cut_suffix(github->root, "/");
	github->repo_url = fg_format("%s/repos/%s", github->root, github->repo);
	github->authorization = authorization();
	github->has_token = github->authorization != NULL;
	github->remaining = -1;
	return true;
}

void fg_github_close(struct fg_github *github)
{
	fg_http_close(&github->http);
	free(github->root);
	free(github->repo_url);
	free(github->repo_name);
	free(github->authorization);
	free(github->stopped);
}

char *fg_github_url(const struct fg_github *github, const char *path)
{
	if (*path == '/')
		return fg_format("%s%s", github->root, path);
	return fg_format("%s%s%s", github->repo_url, *path ? "/" : "", path);
}

bool fg_github_is_gone(const struct fg_github_reply *reply)
{
	return reply->http.status == 404 || reply->http.status == 410;
}

void fg_github_reply_release(struct fg_github_reply *reply)
{
	fg_http_reply_release(&reply->http);
	cJSON_Delete(reply->json);
	free(reply->next);
	free(reply->problem);
	memset(reply, 0, sizeof(*reply));
}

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

static void send_to(struct fg_github *github, const struct fg_github_request *request,
		    const char *url, bool to_api, struct fg_github_reply *reply)
{
	struct fg_http_request http = { .method = request->method,
					.url = url,
					.body = request->body,
					.limit = request->limit,
					.idle_timeout = IDLE_TIMEOUT };

	if (to_api) {
		fg_strings_add(&http.headers, "Accept: application/vnd.github+json");
		fg_strings_add(&http.headers, "X-GitHub-Api-Version: 2022-11-28");
		if (github->authorization)
			fg_strings_add(&http.headers, github->authorization);
		if (request->body)
			fg_strings_add(&http.headers, "Content-Type: application/json");
		if (request->etag)
			FG_PUSH(http.headers, fg_format("If-None-Match: %s", request->etag));
		http.limit = FG_MAX(http.limit, JSON_LIMIT);
		github->requests++;
	}
	fg_github_reply_release(reply);
	fg_http_send(&github->http, &http, &reply->http);
	fg_strings_release(&http.headers);
	if (!to_api || !reply->http.status)
		return;
	github->requests -= reply->http.status == 304;
	github->quota = header_count(reply, "x-ratelimit-limit");
	github->remaining = header_count(reply, "x-ratelimit-remaining");
	reply->next = fg_http_next_page(&reply->http);
	if (!request->download || reply->http.status >= 400)
		reply->json =
			fg_json_parse(fg_buf_text(&reply->http.body), reply->http.body.length);
}

/* Whether a rate limit refused the request. If so, `wait` is how long GitHub asks us to wait. */
static bool is_rate_limited(const struct fg_github_reply *reply, double *wait)
{
	const char *message = fg_json_text(reply->json, "message");
	long status = reply->http.status, reset = header_count(reply, "x-ratelimit-reset");

	if (status != 403 && status != 429)
		return false;
	*wait = fg_http_retry_after(&reply->http);
	if (*wait < 0 && header_count(reply, "x-ratelimit-remaining") == 0 && reset >= 0 &&
	    !strstr(message, "not accessible"))
		*wait = (double)(FG_MAX(reset - (long)time(NULL), 0) + 1);
	return *wait >= 0 || status == 429 || strstr(message, "rate limit");
}

static void wait_or_stop(struct fg_github *github, struct fg_http_backoff *backoff, double wait)
{
	if (fg_http_backoff(backoff, wait))
		github->remaining = -1;
	else
		github->stopped = fg_format(
			"%s; it lifts in %.0f s%s", backoff->notice, backoff->wait,
			github->has_token ? "" : ", and is far higher with GITHUB_TOKEN set");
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
static void follow_rename(struct fg_github *github, const char *from, const char *to)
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

static char *describe_failure(const struct fg_github *github, const struct fg_github_reply *reply)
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

static bool may_follow(const struct fg_github *github, const struct fg_github_request *request,
		       const char *url)
{
	return fg_url_same_origin(url, github->root) ||
	       (request->download && fg_url_is_secure(url));
}

bool fg_github_perform(struct fg_github *github, const struct fg_github_request *request,
		       struct fg_github_reply *reply)
{
	struct fg_http_backoff backoff = { .max_retries = RATE_LIMIT_RETRIES,
					   .first_wait = RATE_LIMIT_WAIT,
					   .max_wait = (double)github->max_wait,
					   .notice = "GitHub's rate limit is reached" };
	char *url = fg_strdup(request->url), *problem = NULL;
	bool to_api = true;

	for (int redirects = 0; !problem;) {
		if (to_api && !may_send(github)) {
			fg_github_reply_release(reply);
			reply->unsent = true;
			problem = fg_strdup(github->stopped);
			break;
		}
		send_to(github, request, url, to_api, reply);

		long status = reply->http.status;
		const char *location = reply->http.location;
		double wait;

		if (to_api && is_rate_limited(reply, &wait)) {
			wait_or_stop(github, &backoff, wait);
		} else if (!location || status < 301 || status > 308) {
			break;
		} else if (++redirects > MAX_REDIRECTS) {
			problem = fg_strdup("too many redirects");
		} else if (!may_follow(github, request, location)) {
			problem = fg_strdup("redirected away from the API; check --api");
		} else {
			/* Enterprise Server may sign a URL on its own host: that needs no token. */
			bool signed_url = request->download && status == 302;

			to_api =
				to_api && !signed_url && fg_url_same_origin(location, github->root);
			if (to_api)
				follow_rename(github, url, location);
			free(url);
			url = fg_strdup(location);
		}
	}
	free(url);
	if (!problem && reply->http.status / 100 == 2)
		return true;
	/* A signed URL lasts a minute. If it is refused, report no reply, so that we retry. */
	if (!problem && !to_api && reply->http.status / 100 == 4 && !fg_github_is_gone(reply)) {
		problem = fg_format("HTTP %ld from the file's storage", reply->http.status);
		reply->http.status = 0;
	}
	return fg_github_set_problem(reply, problem ? problem : describe_failure(github, reply));
}
