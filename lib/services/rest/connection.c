#include "services/rest/connection.h"

#include "base/number.h"
#include "http/retry.h"
#include "http/url.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

#define JSON_LIMIT ((size_t)64 << 20)

enum {
	IDLE_TIMEOUT = 30, /* seconds */
	MAX_REDIRECTS = 5,
	RATE_LIMIT_RETRIES = 4,
	RATE_LIMIT_WAIT = 60, /* seconds, for a rate limit that names no time */
};

const char *fg_rest_variable(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

char *fg_rest_token_header(const struct fg_rest_api *api, const char *prefix, const char *token)
{
	char *copy = fg_strdup(token);
	const char *trimmed = fg_trim(copy);

	for (const char *at = trimmed; *at; at++)
		if (*at <= ' ' || *at > '~')
			fg_die("the token in %s holds a space, a line break or another character "
			       "that no token has",
			       api->token_variables);
	char *header = *trimmed ? fg_format("%s %s", prefix, trimmed) : NULL;

	free(copy);
	return header;
}

char *fg_rest_open(struct fg_rest *rest, const struct fg_rest_api *api,
		   const struct fg_service_settings *settings, const char *usual_address,
		   char *authorization)
{
	const char *address = settings->api && *settings->api ? settings->api : usual_address;

	*rest = (struct fg_rest){ .api = api,
				  .settings = settings,
				  .cache = settings->cache,
				  .remaining = -1,
				  .has_token = authorization != NULL };
	rest->authorization = authorization;
	if (!fg_url_is_secure(address))
		return fg_format("bad value '%s' for %s: expected %s or the like; "
				 "plain http is for this machine only",
				 address, settings->api_flag, api->example);
	rest->root = fg_strndup(address, strlen(address) - fg_ends_with(address, "/"));
	return NULL;
}

void fg_rest_close(struct fg_rest *rest)
{
	fg_http_close(&rest->http);
	free(rest->root);
	free(rest->project_url);
	free(rest->project);
	free(rest->authorization);
	free(rest->stopped);
}

char *fg_rest_url(const struct fg_rest *rest, const char *path)
{
	if (*path == '/')
		return fg_format("%s%s", rest->root, path);
	return fg_format("%s%s%s", rest->project_url, *path ? "/" : "", path);
}

bool fg_rest_is_gone(const struct fg_rest_reply *reply)
{
	return reply->http.status == 404 || reply->http.status == 410;
}

void fg_rest_reply_release(struct fg_rest_reply *reply)
{
	fg_http_reply_release(&reply->http);
	cJSON_Delete(reply->json);
	free(reply->next);
	free(reply->problem);
	memset(reply, 0, sizeof(*reply));
}

bool fg_rest_set_problem(struct fg_rest_reply *reply, char *problem)
{
	free(reply->problem);
	reply->problem = problem;
	return false;
}

bool fg_rest_fail(const struct fg_rest_reply *reply, struct fg_remote_error *error)
{
	enum fg_remote_failure failure = FG_REMOTE_REFUSED;

	if (reply->unsent)
		failure = FG_REMOTE_UNSENT;
	else if (fg_http_is_transient(&reply->http))
		failure = FG_REMOTE_TRANSIENT;
	else if (reply->http.status == 422)
		failure = FG_REMOTE_INVALID;
	fg_remote_fail(error, failure, "%s", reply->problem);
	error->forbidden = failure == FG_REMOTE_REFUSED && reply->http.status == 403;
	return false;
}

long fg_rest_header_count(const struct fg_rest_reply *reply, const char *name)
{
	long count;

	return name && fg_parse_count(fg_http_header(&reply->http, name), &count) ? count : -1;
}

static void send_to(struct fg_rest *rest, const struct fg_rest_request *request, const char *url,
		    bool to_api, struct fg_rest_reply *reply)
{
	struct fg_http_request http = { .method = request->method,
					.url = url,
					.body = request->body,
					.limit = request->limit,
					.keep_end = request->keep_end,
					.idle_timeout = IDLE_TIMEOUT };

	if (to_api) {
		for (const char *const *header = rest->api->headers; header && *header; header++)
			fg_strings_add(&http.headers, *header);
		if (rest->authorization)
			fg_strings_add(&http.headers, rest->authorization);
		if (request->body)
			fg_strings_add(&http.headers, "Content-Type: application/json");
		if (request->etag)
			FG_PUSH(http.headers, fg_format("If-None-Match: %s", request->etag));
		http.limit = FG_MAX(http.limit, JSON_LIMIT);
		rest->requests++;
	}
	fg_rest_reply_release(reply);
	fg_http_send(&rest->http, &http, &reply->http);
	fg_strings_release(&http.headers);
	if (!to_api || !reply->http.status)
		return;
	rest->requests -= reply->http.status == 304;
	rest->quota = fg_rest_header_count(reply, rest->api->quota_header);
	rest->remaining = fg_rest_header_count(reply, rest->api->remaining_header);
	reply->next = fg_http_next_page(&reply->http);
	if (!request->download || reply->http.status >= 400)
		reply->json =
			fg_json_parse(fg_buf_text(&reply->http.body), reply->http.body.length);
}

/* If a rate limit refused the request, `wait` is how long the service asks us to wait. */
static bool is_rate_limited(const struct fg_rest *rest, const struct fg_rest_reply *reply,
			    double *wait)
{
	*wait = fg_http_retry_after(&reply->http);
	return (rest->api->is_rate_limited && rest->api->is_rate_limited(reply, wait)) ||
	       reply->http.status == 429;
}

static void wait_or_stop(struct fg_rest *rest, struct fg_http_backoff *backoff, double wait)
{
	if (fg_http_backoff(backoff, wait))
		rest->remaining = -1;
	else if (rest->has_token)
		rest->stopped = fg_format("%s; it lifts in %.0f s", backoff->notice, backoff->wait);
	else
		rest->stopped =
			fg_format("%s; it lifts in %.0f s, and is far higher with %s set",
				  backoff->notice, backoff->wait, rest->api->token_variables);
}

static bool may_send(struct fg_rest *rest)
{
	long budget = rest->settings->max_requests;

	if (rest->stopped)
		return false;
	if (budget && rest->requests >= budget)
		rest->stopped = fg_format("the budget of %ld request%s is spent", budget,
					  fg_plural(budget));
	else if (rest->reserve > 0 && rest->remaining >= 0 &&
		 (double)rest->remaining <= rest->reserve * (double)rest->quota)
		rest->stopped = fg_format(
			"%s's rate limit has %ld requests left this hour, kept for other work",
			rest->api->name, rest->remaining);
	return !rest->stopped;
}

static char *describe_failure(const struct fg_rest *rest, const struct fg_rest_reply *reply)
{
	long status = reply->http.status;
	struct fg_buf out = { 0 };

	if (!status)
		return fg_strdup(reply->http.error);
	fg_buf_addf(&out, "HTTP %ld", status);
	if (rest->api->add_reason)
		rest->api->add_reason(rest, reply, &out);
	if ((status == 401 || status == 403 || status == 404) && !rest->has_token)
		fg_buf_addf(&out, "; set %s", rest->api->token_variables);
	else if (status == 401)
		fg_buf_addf(&out, "; the token in %s is wrong or has expired",
			    rest->api->token_variables);

	/* A server or a proxy may quote the request's headers in its reason. */
	char *text = fg_redacted(fg_buf_text(&out));

	fg_buf_release(&out);
	return text;
}

static bool may_follow(const struct fg_rest *rest, const struct fg_rest_request *request,
		       const char *url)
{
	return fg_url_same_origin(url, rest->root) || (request->download && fg_url_is_secure(url));
}

bool fg_rest_perform(struct fg_rest *rest, const struct fg_rest_request *request,
		     struct fg_rest_reply *reply)
{
	char *notice = fg_format("%s's rate limit is reached", rest->api->name);
	struct fg_http_backoff backoff = { .max_retries = RATE_LIMIT_RETRIES,
					   .first_wait = RATE_LIMIT_WAIT,
					   .max_wait = (double)rest->settings->max_wait,
					   .notice = notice };
	char *url = fg_strdup(request->url), *problem = NULL;
	bool to_api = true;

	for (int redirects = 0; !problem;) {
		if (to_api && !may_send(rest)) {
			fg_rest_reply_release(reply);
			reply->unsent = true;
			problem = fg_strdup(rest->stopped);
			break;
		}
		send_to(rest, request, url, to_api, reply);

		long status = reply->http.status;
		const char *location = reply->http.location;
		double wait;

		if (to_api && is_rate_limited(rest, reply, &wait)) {
			wait_or_stop(rest, &backoff, wait);
		} else if (!location || status < 301 || status > 308) {
			break;
		} else if (++redirects > MAX_REDIRECTS) {
			problem = fg_strdup("too many redirects");
		} else if (!may_follow(rest, request, location)) {
			problem = fg_format("redirected away from the API; check %s",
					    rest->settings->api_flag);
		} else {
			/* A service may sign a URL on its own host: that needs no token. */
			bool signed_url = request->download && status == 302;

			to_api = to_api && !signed_url && fg_url_same_origin(location, rest->root);
			if (to_api && rest->api->redirected)
				rest->api->redirected(rest, url, location);
			free(url);
			url = fg_strdup(location);
		}
	}
	free(url);
	free(notice);
	if (!problem && reply->http.status / 100 == 2)
		return true;
	/* A signed URL lasts a minute. If it is refused, report no reply, so that we retry. */
	if (!problem && !to_api && reply->http.status / 100 == 4 && !fg_rest_is_gone(reply)) {
		problem = fg_format("HTTP %ld from the file's storage", reply->http.status);
		reply->http.status = 0;
	}
	return fg_rest_set_problem(reply, problem ? problem : describe_failure(rest, reply));
}
