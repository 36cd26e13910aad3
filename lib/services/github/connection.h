/*
 * A connection to GitHub's REST API: the repository, the token, the request budget, and the sending
 * of one request through rate limits and redirects. Most code wants services/github/client.h, which
 * adds retries, paging and an ETag cache on top of this.
 */
#ifndef FG_SERVICES_GITHUB_CONNECTION_H
#define FG_SERVICES_GITHUB_CONNECTION_H

#include "config/options.h"
#include "http/http.h"
#include "io/json.h"

struct fg_github {
	/* Set by the caller, starting from FG_GITHUB_DEFAULTS. */
	const char *api;   /* NULL for $GITHUB_API_URL, or else github.com */
	const char *repo;  /* OWNER/NAME */
	long max_wait;	   /* seconds to wait for a rate limit before stopping instead */
	long max_requests; /* 0 for no budget */
	double reserve;	   /* the share of the hour's quota to leave for other work */
	const char *cache; /* a folder for ETags, or NULL; may change between requests */

	/* For the caller to read. */
	long requests;	       /* sent to the API so far, less the 304s, which cost no quota */
	long quota, remaining; /* this hour; -1 if GitHub has not said */
	char *stopped;	       /* why no more requests will be sent, or NULL */
	bool has_token;

	/* Private. */
	struct fg_http http;
	char *root, *repo_url, *repo_name, *authorization;
};

#define FG_GITHUB_DEFAULTS                                                                         \
	{                                                                                          \
		.max_wait = 300                                                                    \
	}

/* The rows of an option table that every program which talks to GitHub shares. */
#define FG_GITHUB_OPTIONS(github)                                                                  \
	FG_OPTION(TEXT, "repo", &(github)->repo, "OWNER/NAME", "the repository on GitHub"),        \
		FG_SETTING(TEXT, "api", &(github)->api, "URL",                                     \
			   "GitHub's API; else $GITHUB_API_URL, else github.com"),                 \
		FG_SETTING(COUNT, "max-wait", &(github)->max_wait, "SECONDS",                      \
			   "wait this long at most for a rate limit")

/*
 * Checks the settings and reads the token, but sends nothing. Afterwards `repo` is exactly
 * OWNER/NAME. If `repo` or `api` is bad, it returns false with a usage message in `stopped`. A
 * malformed token ends the program. Call fg_github_close() in the end.
 */
bool fg_github_open(struct fg_github *github);
void fg_github_close(struct fg_github *github);

struct fg_github_request {
	const char *method; /* NULL for GET */
	const char *url;    /* from fg_github_url() */
	const char *body;   /* or NULL */
	const char *etag;   /* or NULL */
	bool download;	    /* it may be redirected to another host, and the reply is not JSON */
	size_t limit;	    /* the largest download to accept, in bytes */
};

/* Zero it to start. It may be reused for many requests, and is released once. */
struct fg_github_reply {
	struct fg_http_reply http; /* http.status is 0 if no reply came */
	cJSON *json;		   /* the body, if it is JSON */
	char *next;		   /* the URL of the next page, or NULL */
	char *problem;		   /* after a failure, a message with a remedy if one is known */
	bool unsent;		   /* the client has stopped, so GitHub did nothing */
	long total;		   /* how many items a list claims to hold, which may be wrong */
};

/*
 * The URL of a path below the repository ("issues?state=all"; "" is the repository itself) or, if
 * it starts with a slash, below the API's root ("/user"). The caller escapes the path (http/url.h),
 * and frees the result.
 */
char *fg_github_url(const struct fg_github *github, const char *path);

/*
 * Fills `reply`, and returns whether its status is 2xx. The request is repeated only after a
 * redirect or a rate limit, which prove that it had no effect. The token goes only to the API.
 */
bool fg_github_perform(struct fg_github *github, const struct fg_github_request *request,
		       struct fg_github_reply *reply);

/* Takes ownership of `problem`, and returns false so that a failing function can return that. */
bool fg_github_set_problem(struct fg_github_reply *reply, char *problem);

/* Whether the status was 404 or 410. */
bool fg_github_is_gone(const struct fg_github_reply *reply);

void fg_github_reply_release(struct fg_github_reply *reply);

#endif
