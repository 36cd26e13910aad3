#include "services/github/api.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

static bool is_name(const char *text, size_t length)
{
	return length && strspn(text, NAME_LETTERS) == length && strspn(text, ".") < length;
}

/* People paste the repository's address as often as they type its name. */
static char *parse_repository(struct fg_rest *rest)
{
	const char *given = rest->settings->repo, *host = strstr(given, "://"), *start = given;

	if (host && strchr(host + 3, '/'))
		start = strchr(host + 3, '/') + 1;
	else if (fg_starts_with(given, "git@") && strchr(given, ':'))
		start = strchr(given, ':') + 1;
	char *name = rest->project = fg_strdup(start);

	fg_cut_suffix(name, "/");
	fg_cut_suffix(name, ".git");
	const char *slash = strchr(name, '/');

	if (!slash || !is_name(name, (size_t)(slash - name)) ||
	    !is_name(slash + 1, strlen(slash + 1)))
		return fg_format("bad value '%s' for %s: expected OWNER/NAME", start,
				 rest->settings->repo_flag);
	rest->project_url = fg_format("%s/repos/%s", rest->root, name);
	return NULL;
}

static bool is_rate_limited(const struct fg_rest_reply *reply, double *wait)
{
	const char *message = fg_json_text(reply->json, "message");
	long reset = fg_rest_header_count(reply, "x-ratelimit-reset");

	if (reply->http.status != 403 && reply->http.status != 429)
		return false;
	if (*wait < 0 && fg_rest_header_count(reply, "x-ratelimit-remaining") == 0 && reset >= 0 &&
	    !strstr(message, "not accessible"))
		*wait = (double)(FG_MAX(reset - (long)time(NULL), 0) + 1);
	return *wait >= 0 || strstr(message, "rate limit");
}

static void add_reason(const struct fg_rest *rest, const struct fg_rest_reply *reply,
		       struct fg_buf *out)
{
	const char *needed = fg_http_header(&reply->http, "x-accepted-github-permissions");
	const char *message = fg_json_text(reply->json, "message");
	const cJSON *error;

	if (*message)
		fg_buf_addf(out, " %.300s", message);
	cJSON_ArrayForEach (error, fg_json_get(reply->json, "errors")) {
		if (*fg_json_text(error, "message"))
			fg_buf_addf(out, " (%.300s)", fg_json_text(error, "message"));
	}
	if (reply->http.status == 403 && *needed && rest->has_token)
		fg_buf_addf(out, "; give the token the permission %s", needed);
}

/* A renamed repository redirects every request, which would double their cost. */
static void follow_rename(struct fg_rest *client, const char *from, const char *to)
{
	if (!fg_starts_with(from, client->project_url))
		return;
	const char *rest = from + strlen(client->project_url);

	if (strstr(to, "/repositories/") && fg_ends_with(to, rest)) {
		char *moved = fg_strndup(to, strlen(to) - strlen(rest));
		const char *id = strrchr(moved, '/');

		/* A transferred issue redirects too, but says nothing of the repository. */
		if (id && strspn(id + 1, "0123456789") == strlen(id + 1) &&
		    !fg_starts_with(rest, "/issues/")) {
			free(client->project_url);
			client->project_url = moved;
		} else {
			free(moved);
		}
	}
}

static const struct fg_rest_api api = {
	.name = "GitHub",
	.token_variables = "GITHUB_TOKEN or GH_TOKEN",
	.example = "https://HOST/api/v3",
	.headers = (const char *const[]){ "Accept: application/vnd.github+json",
					  "X-GitHub-Api-Version: 2022-11-28", NULL },
	.quota_header = "x-ratelimit-limit",
	.remaining_header = "x-ratelimit-remaining",
	.is_rate_limited = is_rate_limited,
	.add_reason = add_reason,
	.redirected = follow_rename,
};

char *fg_github_connect(struct fg_rest *rest, const struct fg_service_settings *settings)
{
	const char *token = fg_rest_variable("GITHUB_TOKEN", fg_rest_variable("GH_TOKEN", ""));
	char *problem = fg_rest_open(rest, &api, settings,
				     fg_rest_variable("GITHUB_API_URL", "https://api.github.com"),
				     fg_rest_token_header(&api, "Authorization: Bearer", token));

	return problem ? problem : parse_repository(rest);
}
