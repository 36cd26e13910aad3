/*
 * An HTTP client over libcurl, used by the clients of GitHub and of language models.
 *
 * It sends one request and reads the whole reply into memory. It never follows a redirect or
 * repeats a request, because only the caller knows where its credentials may go and what is safe to
 * send twice. See http/retry.h for the waits between tries.
 */
#ifndef FG_HTTP_HTTP_H
#define FG_HTTP_HTTP_H

#include "base/text.h"

/* Keeps connections open between requests. Zero it to start, and end with fg_http_close(). */
struct fg_http {
	void *curl;
};

struct fg_http_request {
	const char *method; /* NULL for GET */
	const char *url;    /* http or https */
	fg_strings headers; /* each is "Name: value" */
	const char *body;   /* or NULL */
	size_t limit;	    /* the largest body to accept in the reply, in bytes */
	bool keep_end;	    /* of a larger body, keep the end: at least half of `limit` */
	long idle_timeout;  /* seconds without progress before giving up */
	long timeout;	    /* seconds for the whole request; 0 for no limit */
};

/* Zero it to start. It may be reused for many requests, and is released once. */
struct fg_http_reply {
	long status;	   /* 0 unless a whole reply came */
	const char *error; /* why none came; it never quotes the URL, which may hold a signature */
	bool too_large, timed_out;
	struct fg_buf body;
	fg_strings headers;
	char *location; /* the absolute URL that a redirect points to, or NULL */
};

/* Replaces the contents of `reply`. A failure is reported there, and never ends the program. */
void fg_http_send(struct fg_http *http, const struct fg_http_request *request,
		  struct fg_http_reply *reply);

/* The value of a header, whatever its letter case; "" if there is none. */
const char *fg_http_header(const struct fg_http_reply *reply, const char *name);

/* The URL of the next page, from the Link header, or NULL. The caller frees it. */
char *fg_http_next_page(const struct fg_http_reply *reply);

void fg_http_reply_release(struct fg_http_reply *reply);
void fg_http_close(struct fg_http *http);

#endif
