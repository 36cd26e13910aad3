/*
 * A connection to a service's REST API: the project's address, the token, the request budget, and
 * the sending of one request through rate limits and redirects. Every service's folder uses it,
 * mostly through services/rest/client.h, which adds retries, paging and an ETag cache.
 */
#ifndef FG_SERVICES_REST_CONNECTION_H
#define FG_SERVICES_REST_CONNECTION_H

#include "http/http.h"
#include "io/json.h"
#include "remote/service.h"

struct fg_rest;
struct fg_rest_reply;

/* What differs from one service's API to another's. The functions may be NULL. */
struct fg_rest_api {
	const char *name;	     /* for messages: "GitHub" */
	const char *token_variables; /* for messages: "GITHUB_TOKEN or GH_TOKEN" */
	const char *example;	     /* of an address: "https://HOST/api/v3" */
	const char *const *headers;  /* to send with every request; the list ends with NULL */
	const char *quota_header, *remaining_header; /* or NULL */

	/*
	 * Whether a rate limit refused the request, as a 429 always means. `wait` comes with the
	 * seconds in Retry-After, or FG_HTTP_NO_WAIT_GIVEN, and may be changed.
	 */
	bool (*is_rate_limited)(const struct fg_rest_reply *reply, double *wait);

	/* Adds the service's own reason for a refusal, and any remedy, after "HTTP 403". */
	void (*add_reason)(const struct fg_rest *rest, const struct fg_rest_reply *reply,
			   struct fg_buf *out);

	/* Called when one address of the API has redirected to another. */
	void (*redirected)(struct fg_rest *rest, const char *from, const char *to);
};

struct fg_rest {
	const struct fg_rest_api *api;
	const struct fg_service_settings *settings;
	char *root, *project_url;
	char *project; /* for messages: "acme/shop" */

	/* The caller may change these between requests. */
	double reserve;	   /* starts at 0; see the settings' */
	const char *cache; /* starts as the settings' */

	/* For the caller to read. */
	long requests;	       /* sent to the API so far, less the 304s, which cost no quota */
	long quota, remaining; /* in the service's current period; -1 if it has not said */
	char *stopped;	       /* why no more requests will be sent, or NULL */
	bool has_token;

	/* Private. */
	struct fg_http http;
	char *authorization;
};

/*
 * Sets `root` from the settings or else from `usual_address`, and sends nothing. It takes ownership
 * of `authorization`, which is a whole header or NULL. It returns NULL, and the caller then sets
 * `project` and `project_url`; or else a usage message. Call fg_rest_close() in either case.
 */
char *fg_rest_open(struct fg_rest *rest, const struct fg_rest_api *api,
		   const struct fg_service_settings *settings, const char *usual_address,
		   char *authorization);
void fg_rest_close(struct fg_rest *rest);

/* The value of a variable, or `otherwise` if it is unset or empty. */
const char *fg_rest_variable(const char *name, const char *otherwise);

/*
 * The header "PREFIX TOKEN", or NULL if the token is blank. A malformed token ends the program. The
 * caller frees the result.
 */
char *fg_rest_token_header(const struct fg_rest_api *api, const char *prefix, const char *token);

struct fg_rest_request {
	const char *method; /* NULL for GET */
	const char *url;    /* from fg_rest_url() */
	const char *body;   /* or NULL */
	const char *etag;   /* or NULL */
	bool download;	    /* it may be redirected to another host, and the reply is not JSON */
	size_t limit;	    /* the largest download to accept, in bytes */
	bool keep_end;	    /* as in http/http.h */
};

/* Zero it to start. It may be reused for many requests, and is released once. */
struct fg_rest_reply {
	struct fg_http_reply http; /* http.status is 0 if no reply came */
	cJSON *json;		   /* the body, if it is JSON */
	char *next;		   /* the URL of the next page, or NULL */
	char *problem;		   /* after a failure, a message with a remedy if one is known */
	bool unsent;		   /* the client has stopped, so the service did nothing */
	long total;		   /* how many items a list claims to hold, which may be wrong */
};

/*
 * The URL of a path below the project ("issues?state=all"; "" is the project itself) or, if
 * it starts with a slash, below the API's root ("/user"). The caller escapes the path (http/url.h),
 * and frees the result.
 */
char *fg_rest_url(const struct fg_rest *rest, const char *path);

/*
 * Fills `reply`, and returns whether its status is 2xx. The request is repeated only after a
 * redirect or a rate limit, which prove that it had no effect. The token goes only to the API.
 */
bool fg_rest_perform(struct fg_rest *rest, const struct fg_rest_request *request,
		     struct fg_rest_reply *reply);

/* Takes ownership of `problem`, and returns false so that a failing function can return that. */
bool fg_rest_set_problem(struct fg_rest_reply *reply, char *problem);

/* Whether the status was 404 or 410. */
bool fg_rest_is_gone(const struct fg_rest_reply *reply);

/* A number in a header, or -1 if there is none or `name` is NULL. */
long fg_rest_header_count(const struct fg_rest_reply *reply, const char *name);

/* Sets `error` from the reply to a request that failed, and returns false. */
bool fg_rest_fail(const struct fg_rest_reply *reply, struct fg_remote_error *error);

void fg_rest_reply_release(struct fg_rest_reply *reply);

#endif
