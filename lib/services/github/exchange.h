/* The inside of the client: one logical request, through rate limits and redirects. */
#ifndef FG_SERVICES_GITHUB_EXCHANGE_H
#define FG_SERVICES_GITHUB_EXCHANGE_H

#include "services/github/client.h"

#define FG_GITHUB_JSON_LIMIT ((size_t)64 << 20)

struct fg_github_request {
	const char *method; /* NULL for GET */
	const char *url, *body;
	const char *etag; /* or NULL */
	size_t limit;
	bool download; /* may leave the API's origin, and the body is not JSON */
};

/* `path` is below the repository, or below the API's root if it starts with a slash. */
char *fg_github_url(const struct fg_github *github, const char *path);

/* Fills `reply`, and returns whether it is a 2xx. A 304 is for the caller to notice. */
bool fg_github_exchange(struct fg_github *github, const struct fg_github_request *exchange,
			struct fg_github_reply *reply);

/* Takes `problem`, and returns false. */
bool fg_github_set_problem(struct fg_github_reply *reply, char *problem);

#endif
