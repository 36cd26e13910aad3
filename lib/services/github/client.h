/*
 * GitHub's REST API: the token, redirects, rate limits, retries, paging and ETags.
 *
 * A `path` is relative to the repository ("issues?state=all"; "" is the repository itself) or, if
 * it starts with a slash, to the API ("/user"). The caller escapes what it puts in one
 * (http/url.h). Requests return true for a 2xx reply, and otherwise leave the reason in the reply.
 */
#ifndef FG_SERVICES_GITHUB_CLIENT_H
#define FG_SERVICES_GITHUB_CLIENT_H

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

	long requests;	       /* charged so far: those to the API, less the 304s */
	long quota, remaining; /* this hour; -1 if GitHub has not said */
	char *stopped;	       /* why no more requests will be sent, or NULL */
	bool has_token;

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

/* Zero it to start; it may be reused, and is released once. */
struct fg_github_reply {
	struct fg_http_reply http; /* http.status is 0 if no reply came */
	cJSON *json;		   /* the body, if it is JSON */
	char *next;		   /* the URL of the next page, or NULL */
	char *problem;		   /* for people, after a failure: "404 Not Found" and a remedy */
	bool unsent;		   /* the client has stopped, and GitHub did nothing */
	long total;		   /* what a list says that it holds: a hint, never a proof */
};

/* Dies on a bad `repo` or `api`. It sends nothing. Afterwards `repo` is exactly OWNER/NAME. */
void fg_github_open(struct fg_github *github);
void fg_github_close(struct fg_github *github);

/* Reads one JSON value, trying again after network trouble and 5xx replies. */
bool fg_github_get(struct fg_github *github, const char *path, struct fg_github_reply *reply);

/*
 * Reads every page, 100 items at a time, and leaves all the items as an array in reply->json. `key`
 * names the array in each page, or is NULL where a page is an array.
 */
bool fg_github_list(struct fg_github *github, const char *path, const char *key,
		    struct fg_github_reply *reply);

/* The same, but it stops after the first page if reply->total is `cap` or more. */
bool fg_github_list_under(struct fg_github *github, const char *path, const char *key, long cap,
			  struct fg_github_reply *reply);

/* Reads up to `limit` bytes into reply->http.body, following a redirect without the token. */
bool fg_github_download(struct fg_github *github, const char *path, size_t limit,
			struct fg_github_reply *reply);

/*
 * Sends one request, with `body` if it is not NULL. It is repeated only after a redirect or a rate
 * limit, which prove that nothing was done. After a 5xx or no reply, the effect is unknown.
 */
bool fg_github_send(struct fg_github *github, const char *method, const char *path,
		    const cJSON *body, struct fg_github_reply *reply);

/* Whether a failure may pass by itself: a spent budget, a rate limit, a 5xx, no reply. */
bool fg_github_is_transient(const struct fg_github_reply *reply);

/* Whether the reply was 404 or 410. */
bool fg_github_is_gone(const struct fg_github_reply *reply);

/* Says "cannot DOING: PROBLEM", then exits 75 if the failure may pass by itself, else 2. */
_Noreturn void fg_github_die(const struct fg_github_reply *reply, const char *doing);

void fg_github_reply_release(struct fg_github_reply *reply);

/* An id as text, "" if missing. Ids do not fit in 32 bits. */
struct fg_github_id {
	char text[24];
};
struct fg_github_id fg_github_id(const cJSON *object, const char *path);

#endif
