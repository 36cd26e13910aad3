/*
 * The client of a REST API, used by every service's folder. Reads are retried after
 * network trouble and 5xx replies, lists are read page by page, and if rest->cache is set, an
 * unchanged page comes from there by its ETag. An ETag may hold for one token only.
 *
 * A `path` is as for fg_rest_url(). Each function returns true for a 2xx reply, and otherwise
 * leaves the reason in reply->problem.
 */
#ifndef FG_SERVICES_REST_CLIENT_H
#define FG_SERVICES_REST_CLIENT_H

#include "services/rest/connection.h"

enum { FG_REST_PAGE_SIZE = 100 };

/* Reads one JSON value into reply->json. */
bool fg_rest_get(struct fg_rest *rest, const char *path, struct fg_rest_reply *reply);

/*
 * Reads every page, and leaves all the items as one array in reply->json. `key` names the array in
 * each page, or is NULL where a page is itself an array. It stops after the first page if
 * reply->total is `cap` or more.
 */
bool fg_rest_list(struct fg_rest *rest, const char *path, const char *key, long cap,
		  struct fg_rest_reply *reply);

/* Those two for a caller that reports to `error`, and whose pages are arrays. They free `path`. */
bool fg_rest_read(struct fg_rest *rest, char *path, struct fg_rest_reply *reply,
		  struct fg_remote_error *error);
bool fg_rest_read_array(struct fg_rest *rest, char *path, struct fg_rest_reply *reply,
			struct fg_remote_error *error);

/*
 * Replaces `bytes` with a file of at most `limit` bytes, following a redirect without the token. It
 * frees `path`.
 */
enum fg_ci_file_status fg_rest_download_file(struct fg_rest *rest, char *path, size_t limit,
					     struct fg_buf *bytes, struct fg_remote_error *error);

/* The same for a caller that makes its own request, and wants the reply's headers. */
enum fg_ci_file_status fg_rest_read_file(struct fg_rest *rest,
					 const struct fg_rest_request *request,
					 struct fg_rest_reply *reply, struct fg_buf *bytes,
					 struct fg_remote_error *error);

/*
 * Sends one write, and frees `path` and `body`, which may be NULL. It is not retried, because after
 * a 5xx or no reply it may have taken effect. Only a service's writers call it.
 */
bool fg_rest_write(struct fg_rest *rest, const char *method, char *path, cJSON *body,
		   struct fg_rest_reply *reply, struct fg_remote_error *error);

#endif
