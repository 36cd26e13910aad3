#include "services/rest/client.h"

#include "base/map.h"
#include "base/sha256.h"
#include "http/retry.h"
#include "http/url.h"
#include "io/jsonl.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_PAGE_SIZE = 25 };

static bool read_with_retries(struct fg_rest *rest, const struct fg_rest_request *request,
			      struct fg_rest_reply *reply)
{
	struct fg_http_backoff backoff = { .max_retries = 3, .first_wait = 1, .max_wait = 60 };

	do {
		if (fg_rest_perform(rest, request, reply)) {
			if (request->download || reply->json)
				return true;
			fg_rest_set_problem(reply, fg_strdup("the reply is not JSON; check --api"));
		} else if (reply->unsent || !fg_http_is_transient(&reply->http)) {
			return false;
		}
	} while (fg_http_backoff(&backoff, FG_HTTP_NO_WAIT_GIVEN));
	return false;
}

/* A cached page is {etag, next, body}. One that cannot be read is simply asked for again. */
static void cache_page(const char *file, const struct fg_rest_reply *reply)
{
	cJSON *page = fg_json_object();

	fg_json_set_text(page, "etag", fg_http_header(&reply->http, "etag"));
	fg_json_set_nonempty(page, "next", reply->next ? reply->next : "");
	cJSON_AddItemReferenceToObject(page, "body", reply->json);
	fg_json_save(file, page);
}

/*
 * An ETag covers only the body. A full last page keeps its ETag when a new page appears after it,
 * so a 304 for it would hide that new page.
 */
static bool is_full_last_page(const cJSON *page)
{
	const cJSON *body = fg_json_get(page, "body");
	int count = cJSON_IsArray(body) ? cJSON_GetArraySize(body) : 0;

	return !fg_json_get(page, "next") &&
	       (count == FG_REST_PAGE_SIZE || count == SMALL_PAGE_SIZE);
}

static bool read_page(struct fg_rest *rest, const char *url, struct fg_rest_reply *reply)
{
	char *file = rest->cache ? fg_format("%s/%s.json", rest->cache,
					     fg_sha256(url, strlen(url), 32).hex)
				 : NULL;
	cJSON *page = file ? fg_json_load(file) : NULL;
	const char *etag = fg_json_text(page, "etag"), *next = fg_json_text(page, "next");
	bool usable = *etag && fg_json_get(page, "body") && !is_full_last_page(page);
	struct fg_rest_request request = { .url = url, .etag = usable ? etag : NULL };
	bool ok = read_with_retries(rest, &request, reply);

	if (ok && file && *fg_http_header(&reply->http, "etag")) {
		cache_page(file, reply);
	} else if (reply->http.status == 304 && request.etag) {
		fg_rest_reply_release(reply);
		reply->http.status = 200;
		reply->json = cJSON_DetachItemFromObjectCaseSensitive(page, "body");
		reply->next = *next ? fg_strdup(next) : NULL;
		ok = true;
	}
	cJSON_Delete(page);
	free(file);
	return ok;
}

bool fg_rest_get(struct fg_rest *rest, const char *path, struct fg_rest_reply *reply)
{
	char *url = fg_rest_url(rest, path);
	bool ok = read_page(rest, url, reply);

	free(url);
	return ok;
}

static bool take_items(struct fg_rest_reply *reply, const char *key, cJSON *items)
{
	cJSON *page = key ? fg_json_get(reply->json, key) : reply->json;

	if (!cJSON_IsArray(page))
		return fg_rest_set_problem(reply,
					   fg_strdup("the reply is not a list; check --api"));
	while (page->child)
		cJSON_AddItemToArray(items, cJSON_DetachItemViaPointer(page, page->child));
	return true;
}

static bool list_pages(struct fg_rest *rest, const char *path, const char *key, int size, long cap,
		       struct fg_rest_reply *reply)
{
	char *base = fg_rest_url(rest, path);
	char *first = fg_format("%s%cper_page=%d", base, strchr(base, '?') ? '&' : '?', size);
	cJSON *items = fg_allocated(cJSON_CreateArray());
	struct fg_map urls = { 0 };
	bool ok = true;

	fg_map_adds(&urls, first);
	for (uint32_t page = 0; ok && page < fg_map_count(&urls); page++) {
		ok = read_page(rest, fg_map_key(&urls, page), reply) &&
		     take_items(reply, key, items);
		reply->total = fg_json_count(reply->json, "total_count");
		if (!ok || !reply->next || (!page && reply->total >= cap))
			break;
		if (!fg_url_same_origin(reply->next, rest->root))
			ok = fg_rest_set_problem(
				reply,
				fg_strdup("the next page is not on the API's host; check --api"));
		else if (fg_map_adds(&urls, reply->next) <= page)
			ok = fg_rest_set_problem(reply,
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

bool fg_rest_list(struct fg_rest *rest, const char *path, const char *key, long cap,
		  struct fg_rest_reply *reply)
{
	if (list_pages(rest, path, key, FG_REST_PAGE_SIZE, cap, reply))
		return true;
	/* A server gives up on a page that takes it too long; a smaller one may not. */
	return (reply->http.status == 502 || reply->http.status == 504) &&
	       list_pages(rest, path, key, SMALL_PAGE_SIZE, cap, reply);
}

bool fg_rest_read(struct fg_rest *rest, char *path, struct fg_rest_reply *reply,
		  struct fg_remote_error *error)
{
	bool read = fg_rest_get(rest, path, reply);

	free(path);
	return read || fg_rest_fail(reply, error);
}

bool fg_rest_read_array(struct fg_rest *rest, char *path, struct fg_rest_reply *reply,
			struct fg_remote_error *error)
{
	bool read = fg_rest_list(rest, path, NULL, LONG_MAX, reply);

	free(path);
	return read || fg_rest_fail(reply, error);
}

enum fg_ci_file_status fg_rest_read_file(struct fg_rest *rest,
					 const struct fg_rest_request *request,
					 struct fg_rest_reply *reply, struct fg_buf *bytes,
					 struct fg_remote_error *error)
{
	fg_buf_release(bytes);
	if (read_with_retries(rest, request, reply)) {
		*bytes = reply->http.body;
		reply->http.body = (struct fg_buf){ 0 };
		return FG_CI_FILE_READ;
	}
	if (reply->http.too_large)
		return FG_CI_FILE_TOO_LARGE;
	if (fg_rest_is_gone(reply))
		return FG_CI_FILE_GONE;
	fg_rest_fail(reply, error);
	return FG_CI_FILE_FAILED;
}

enum fg_ci_file_status fg_rest_download_file(struct fg_rest *rest, char *path, size_t limit,
					     struct fg_buf *bytes, struct fg_remote_error *error)
{
	char *url = fg_rest_url(rest, path);
	struct fg_rest_request request = { .url = url, .limit = limit, .download = true };
	struct fg_rest_reply reply = { 0 };
	enum fg_ci_file_status status = fg_rest_read_file(rest, &request, &reply, bytes, error);

	fg_rest_reply_release(&reply);
	free(url);
	free(path);
	return status;
}
