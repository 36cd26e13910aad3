#include "services/github/client.h"

#include "base/map.h"
#include "base/sha256.h"
#include "http/url.h"
#include "io/files.h"
#include "services/github/exchange.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRIES 4
#define PAGE_SIZE 100
#define SMALL_PAGE_SIZE 25
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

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
static char *repository_name(const char *given)
{
	const char *host = strstr(given, "://"), *start = given;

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
		fg_usage_error("bad value '%s' for --repo: expected OWNER/NAME", start);
	return name;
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

void fg_github_open(struct fg_github *github)
{
	const char *api = github->api;

	if (!github->repo)
		fg_usage_error("name the repository with --repo OWNER/NAME");
	github->repo = github->repo_name = repository_name(github->repo);
	if (!api || !*api)
		api = environment("GITHUB_API_URL", "https://api.github.com");
	if (!fg_url_is_secure(api))
		fg_usage_error(
			"bad value '%s' for --api: expected https://HOST/api/v3 or the like; "
			"plain http is for this machine only",
			api);
	github->root = fg_strdup(api);
	cut_suffix(github->root, "/");
	github->repo_url = fg_format("%s/repos/%s", github->root, github->repo);
	github->authorization = authorization();
	github->has_token = github->authorization != NULL;
	github->remaining = -1;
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

static bool read_with_retries(struct fg_github *github, const struct fg_github_request *exchange,
			      struct fg_github_reply *reply)
{
	for (int tries = 1;; tries++) {
		if (fg_github_exchange(github, exchange, reply)) {
			if (exchange->download || reply->json)
				return true;
			fg_github_set_problem(reply,
					      fg_strdup("the reply is not JSON; check --api"));
		} else if (reply->unsent || !fg_github_is_transient(reply)) {
			return false;
		}
		if (tries == TRIES)
			return false;
		fg_http_sleep(1 << (tries - 1));
	}
}

/* A cached page is {etag, next, body}. One that cannot be read is simply asked for again. */
static cJSON *recall(const char *file)
{
	struct fg_buf text = { 0 };

	if (file && fg_exists(file))
		fg_read_file(file, &text);
	cJSON *page = cJSON_Parse(fg_buf_text(&text));

	fg_buf_release(&text);
	return page;
}

static void remember(const char *file, const struct fg_github_reply *reply)
{
	cJSON *page = fg_json_object();
	struct fg_buf text = { 0 };

	fg_json_set_text(page, "etag", fg_http_header(&reply->http, "etag"));
	fg_json_set_nonempty(page, "next", reply->next ? reply->next : "");
	cJSON_AddItemReferenceToObject(page, "body", reply->json);
	fg_buf_add_json(&text, page);
	fg_replace_file(file, text.data, text.length);
	fg_buf_release(&text);
	cJSON_Delete(page);
}

/* An ETag is of the body alone, so a full last page keeps it when another comes to follow. */
static bool may_gain_a_next(const cJSON *page)
{
	const cJSON *body = fg_json_get(page, "body");
	int count = cJSON_IsArray(body) ? cJSON_GetArraySize(body) : 0;

	return !fg_json_get(page, "next") && (count == PAGE_SIZE || count == SMALL_PAGE_SIZE);
}

static bool read_page(struct fg_github *github, const char *url, struct fg_github_reply *reply)
{
	char *file = github->cache ? fg_format("%s/%s.json", github->cache,
					       fg_sha256(url, strlen(url), 32).hex)
				   : NULL;
	cJSON *page = recall(file);
	const char *etag = fg_json_text(page, "etag"), *next = fg_json_text(page, "next");
	bool usable = *etag && fg_json_get(page, "body") && !may_gain_a_next(page);
	struct fg_github_request exchange = { .url = url, .etag = usable ? etag : NULL };
	bool ok = read_with_retries(github, &exchange, reply);

	if (ok && file && *fg_http_header(&reply->http, "etag")) {
		remember(file, reply);
	} else if (reply->http.status == 304 && exchange.etag) {
		fg_github_reply_release(reply);
		reply->http.status = 200;
		reply->json = cJSON_DetachItemFromObjectCaseSensitive(page, "body");
		reply->next = *next ? fg_strdup(next) : NULL;
		ok = true;
	}
	cJSON_Delete(page);
	free(file);
	return ok;
}

bool fg_github_get(struct fg_github *github, const char *path, struct fg_github_reply *reply)
{
	char *url = fg_github_url(github, path);
	bool ok = read_page(github, url, reply);

	free(url);
	return ok;
}

static bool take_items(struct fg_github_reply *reply, const char *key, cJSON *items)
{
	cJSON *page = key ? fg_json_get(reply->json, key) : reply->json;

	if (!cJSON_IsArray(page))
		return fg_github_set_problem(reply,
					     fg_strdup("the reply is not a list; check --api"));
	while (page->child)
		cJSON_AddItemToArray(items, cJSON_DetachItemViaPointer(page, page->child));
	return true;
}

static bool list_pages(struct fg_github *github, const char *path, const char *key, int size,
		       long cap, struct fg_github_reply *reply)
{
	char *base = fg_github_url(github, path);
	char *first = fg_format("%s%cper_page=%d", base, strchr(base, '?') ? '&' : '?', size);
	cJSON *items = fg_allocated(cJSON_CreateArray());
	struct fg_map urls = { 0 };
	bool ok = true;

	fg_map_adds(&urls, first);
	for (uint32_t page = 0; ok && page < fg_map_count(&urls); page++) {
		ok = read_page(github, fg_map_key(&urls, page), reply) &&
		     take_items(reply, key, items);
		reply->total = fg_json_count(reply->json, "total_count");
		if (!ok || !reply->next || (!page && reply->total >= cap))
			break;
		if (!fg_url_same_origin(reply->next, github->root))
			ok = fg_github_set_problem(
				reply,
				fg_strdup("the next page is not on the API's host; check --api"));
		else if (fg_map_adds(&urls, reply->next) <= page)
			ok = fg_github_set_problem(reply,
						   fg_strdup("the pages go round in a circle"));
	}
	cJSON_Delete(ok ? reply->json : items);
	if (ok)
		reply->json = items;
	fg_map_release(&urls);
	free(first);
	free(base);
	return ok;
}

bool fg_github_list(struct fg_github *github, const char *path, const char *key,
		    struct fg_github_reply *reply)
{
	return fg_github_list_under(github, path, key, LONG_MAX, reply);
}

bool fg_github_list_under(struct fg_github *github, const char *path, const char *key, long cap,
			  struct fg_github_reply *reply)
{
	if (list_pages(github, path, key, PAGE_SIZE, cap, reply))
		return true;
	/* GitHub gives up on a page that takes it ten seconds; a smaller one may not. */
	return (reply->http.status == 502 || reply->http.status == 504) &&
	       list_pages(github, path, key, SMALL_PAGE_SIZE, cap, reply);
}

bool fg_github_download(struct fg_github *github, const char *path, size_t limit,
			struct fg_github_reply *reply)
{
	char *url = fg_github_url(github, path);
	struct fg_github_request exchange = { .url = url, .limit = limit, .download = true };
	bool ok = read_with_retries(github, &exchange, reply);

	free(url);
	return ok;
}

bool fg_github_is_transient(const struct fg_github_reply *reply)
{
	return (!reply->http.status && !reply->http.too_large) || reply->http.status >= 500;
}

bool fg_github_is_gone(const struct fg_github_reply *reply)
{
	return reply->http.status == 404 || reply->http.status == 410;
}

void fg_github_die(const struct fg_github_reply *reply, const char *doing)
{
	if (!fg_github_is_transient(reply))
		fg_die("cannot %s: %s", doing, reply->problem);
	fg_warn("cannot %s: %s; run it again later", doing, reply->problem);
	exit(fg_finish(FG_EXIT_AGAIN));
}

void fg_github_reply_release(struct fg_github_reply *reply)
{
	fg_http_reply_release(&reply->http);
	cJSON_Delete(reply->json);
	free(reply->next);
	free(reply->problem);
	*reply = (struct fg_github_reply){ 0 };
}

struct fg_github_id fg_github_id(const cJSON *object, const char *path)
{
	struct fg_github_id id = { "" };

	if (cJSON_IsNumber(fg_json_get(object, path)))
		snprintf(id.text, sizeof(id.text), "%.0f", fg_json_real(object, path));
	return id;
}
