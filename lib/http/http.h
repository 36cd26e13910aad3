/* One HTTP exchange at a time. Redirects and retries are the caller's, who knows what is safe. */
#ifndef FG_HTTP_HTTP_H
#define FG_HTTP_HTTP_H

#include "base/text.h"

/* Keeps connections open between requests. Zero it to start. */
struct fg_http {
	void *curl;
};

struct fg_http_request {
	const char *method; /* NULL for GET */
	const char *url;    /* http or https */
	fg_strings headers; /* "Name: value" */
	const char *body;   /* or NULL */
	size_t limit;	    /* on the reply's body, in bytes */
	long patience;	    /* seconds without progress before giving up */
	long deadline;	    /* seconds for the whole exchange; 0 for no limit */
};

/* Zero it to start; it may be reused. */
struct fg_http_reply {
	long status;	   /* 0 unless a whole reply came */
	const char *error; /* why not; it never quotes the URL, which may be signed */
	bool too_large, timed_out;
	struct fg_buf body;
	fg_strings headers;
	char *location; /* where a redirect points, made absolute; or NULL */
};

void fg_http_send(struct fg_http *http, const struct fg_http_request *request,
		  struct fg_http_reply *reply);

/* The value of a header, whatever its letter case; "" if there is none. */
const char *fg_http_header(const struct fg_http_reply *reply, const char *name);

void fg_http_reply_release(struct fg_http_reply *reply);
void fg_http_close(struct fg_http *http);

/* Sleeps for `seconds` times $FLAKEGUARD_WAIT_SCALE, a share that is 1 unless set. */
void fg_http_sleep(double seconds);

#endif
