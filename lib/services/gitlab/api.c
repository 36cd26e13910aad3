#include "services/gitlab/api.h"

#include "http/url.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define PATH_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"
#define API_PATH "/api/v4"
#define PUBLIC_HOST "gitlab.com"
#define ACCESS_TOKEN "a project or personal access token with the scope api (read_api only reads)"

/* The parts of "https://user@HOST:PORT/PATH" or "git@HOST:PATH". A bare path has no host. */
struct address {
	char *host, *path;
};

static struct address split_address(const char *text)
{
	const char *scheme = strstr(text, "://"), *host = scheme ? scheme + 3 : text;
	const char *end = host + strcspn(host, "/");

	if (!scheme && !memchr(host, ':', (size_t)(end - host)))
		return (struct address){ fg_strdup(""), fg_strdup(text) };
	for (const char *at = host; at < end; at++)
		if (*at == '@')
			host = at + 1;
	size_t length = strcspn(host, ":/");
	const char *path = scheme ? end : host + length;

	return (struct address){ fg_strndup(host, length), fg_strdup(path + (*path != '\0')) };
}

/* People paste the address of any of the project's pages, or the one that they clone from. */
static char *project_path(char *path, char *api_path)
{
	char *page = strstr(path, "/-/");

	if (page)
		*page = '\0';
	path[strcspn(path, "?#")] = '\0';
	fg_cut_suffix(path, "/");
	fg_cut_suffix(path, ".git");
	/* A server may live in a folder of its host. */
	fg_cut_suffix(api_path, &API_PATH[1]);
	return fg_strdup(fg_starts_with(path, api_path) ? path + strlen(api_path) : path);
}

static bool is_project(const char *name)
{
	if (*name && !name[strspn(name, "0123456789")])
		return true;
	return strchr(name, '/') && !name[strspn(name, PATH_LETTERS)] && *name != '/' &&
	       !fg_ends_with(name, "/") && !strstr(name, "//");
}

/*
 * A token is for one server. If the address names another than the one that we would ask, we cannot
 * tell which, and so send it to neither. A private API that the user named may be a proxy.
 */
static char *parse_project(struct fg_rest *rest)
{
	const struct fg_service_settings *settings = rest->settings;
	struct address given = split_address(settings->repo), api = split_address(rest->root);
	bool named = settings->api && *settings->api && strcasecmp(api.host, PUBLIC_HOST) != 0;
	char *problem = NULL;

	if (!strstr(settings->repo, "://"))
		*api.path = '\0';
	rest->project = project_path(given.path, api.path);
	if (*given.host && strcasecmp(given.host, api.host) != 0 && !named)
		problem = fg_format("%s names a project on %s, but the API is on %s; give %s "
				    "https://%s" API_PATH " if the token is for that server",
				    settings->repo_flag, given.host, api.host, settings->api_flag,
				    given.host);
	else if (!is_project(rest->project))
		problem = fg_format("bad value '%s' for %s: expected GROUP/NAME, "
				    "GROUP/SUBGROUP/NAME or the project's number",
				    rest->project, settings->repo_flag);
	char *id = fg_url_escape(rest->project);

	rest->project_url = fg_format("%s/projects/%s", rest->root, id);
	free(id);
	free(given.host);
	free(given.path);
	free(api.host);
	free(api.path);
	return problem;
}

static bool is_rate_limited(const struct fg_rest_reply *reply, double *wait)
{
	long reset = fg_rest_header_count(reply, "ratelimit-reset");

	if (reply->http.status == 429 && *wait < 0 && reset >= 0)
		*wait = (double)(FG_MAX(reset - (long)time(NULL), 0) + 1);
	return reply->http.status == 429;
}

/* A message is a string, an array of them, or an object with an array for each field. */
static void add_message(struct fg_buf *out, const cJSON *message, bool outermost)
{
	enum { LONGEST = 600 };
	const cJSON *part;

	if (!message || out->length > LONGEST)
		return;
	if (!outermost && message->string)
		fg_buf_addf(out, " %.50s", message->string);
	if (cJSON_IsString(message)) {
		const char *text = fg_json_string(message);
		size_t digits = strspn(text, "0123456789");

		/* Most start by repeating the status. */
		fg_buf_addf(out, " %.300s", digits == 3 && text[3] == ' ' ? text + 4 : text);
	}
	cJSON_ArrayForEach (part, message)
		add_message(out, part, false);
}

static void add_reason(const struct fg_rest *rest, const struct fg_rest_reply *reply,
		       struct fg_buf *out)
{
	long status = reply->http.status;

	add_message(out, fg_json_get(reply->json, "message"), true);
	add_message(out, fg_json_get(reply->json, "error"), true);
	if (fg_json_is(reply->json, "error", "insufficient_scope"))
		fg_buf_adds(out, "; give the token the scope api (read_api only reads)");
	else if (status == 403 && rest->has_token)
		fg_buf_adds(out,
			    "; the token's role must be Reporter to read, and Developer to write");
	else if ((status == 401 || status == 403 || status == 404) && !rest->has_token &&
		 *fg_rest_variable("CI_JOB_TOKEN", ""))
		fg_buf_adds(out,
			    "; a job's own token cannot do this, and a protected variable does "
			    "not reach other branches");
}

static const struct fg_rest_api api = {
	.name = "GitLab",
	.token_variables = "GITLAB_TOKEN",
	.example = "https://HOST" API_PATH,
	.is_rate_limited = is_rate_limited,
	.add_reason = add_reason,
};

/* Whoever has set glab's variable has a token for that server, and not for the public one. */
static char *usual_address(void)
{
	const char *given = fg_rest_variable("CI_API_V4_URL", NULL);
	const char *host = fg_rest_variable("GITLAB_HOST", PUBLIC_HOST);

	if (given)
		return fg_strdup(given);
	return fg_format("%s%.*s" API_PATH, strstr(host, "://") ? "" : "https://",
			 (int)(strlen(host) - fg_ends_with(host, "/")), host);
}

char *fg_gitlab_connect(struct fg_rest *rest, const struct fg_service_settings *settings)
{
	const char *token = fg_rest_variable("GITLAB_TOKEN", "");
	char *usual = usual_address();
	char *problem = fg_rest_open(rest, &api, settings, usual,
				     fg_rest_token_header(&api, "PRIVATE-TOKEN:", token));

	free(usual);
	/* A reply of 304 costs as much of GitLab's quota as any other. */
	rest->cache = NULL;
	if (problem)
		return problem;
	if (*token && (fg_starts_with(token, "glcbt-") ||
		       fg_equal(token, fg_rest_variable("CI_JOB_TOKEN", ""))))
		return fg_strdup(
			"GITLAB_TOKEN holds a job's token (CI_JOB_TOKEN), which can neither "
			"list pipelines nor write; set it to " ACCESS_TOKEN);
	return parse_project(rest);
}
