/*
 * The client of GitHub's REST API, used by the other files of this folder. Reads are retried after
 * network trouble and 5xx replies, lists are read page by page, and if github->cache is set, an
 * unchanged page comes from there by its ETag.
 *
 * A `path` is as for fg_github_url(). Each function returns true for a 2xx reply, and otherwise
 * leaves the reason in reply->problem.
 */
#ifndef FG_SERVICES_GITHUB_CLIENT_H
#define FG_SERVICES_GITHUB_CLIENT_H

#include "services/github/connection.h"

enum { FG_GITHUB_PAGE_SIZE = 100 };

/* Reads one JSON value into reply->json. */
bool fg_github_get(struct fg_github *github, const char *path, struct fg_github_reply *reply);

/*
 * Reads every page, and leaves all the items as one array in reply->json. `key` names the array in
 * each page, or is NULL where a page is itself an array. It stops after the first page if
 * reply->total is `cap` or more.
 */
bool fg_github_list(struct fg_github *github, const char *path, const char *key, long cap,
		    struct fg_github_reply *reply);

/* Reads up to `limit` bytes into reply->http.body, following a redirect without the token. */
bool fg_github_download(struct fg_github *github, const char *path, size_t limit,
			struct fg_github_reply *reply);

#endif
