/*
 * Retries with exponential back-off, for every client of a web service. The client decides which
 * replies are worth another try and sets the limits. This module counts the tries and waits:
 *
 *	struct fg_http_backoff backoff = { .max_retries = 3, .first_wait = 1, .max_wait = 60 };
 *
 *	do
 *		fg_http_send(http, &request, &reply);
 *	while (fg_http_is_transient(&reply) &&
 *	       fg_http_backoff(&backoff, fg_http_retry_after(&reply)));
 */
#ifndef FG_HTTP_RETRY_H
#define FG_HTTP_RETRY_H

#include "http/http.h"

/* The state of one request's retries. All times are in seconds. */
struct fg_http_backoff {
	int max_retries;
	double first_wait;  /* it doubles with each retry */
	double max_wait;    /* give up rather than wait longer than this */
	const char *notice; /* if not NULL, a warning that is printed before each wait */

	/* These start at zero, and fg_http_backoff() updates them. */
	int retries;
	double wait; /* the latest wait, including one that was refused as too long */
};

#define FG_HTTP_NO_WAIT_GIVEN (-1.0)

/*
 * Sleeps before the next try and returns true, or returns false at once if a limit is reached.
 * `requested` is the wait that the server asked for, or FG_HTTP_NO_WAIT_GIVEN.
 */
bool fg_http_backoff(struct fg_http_backoff *backoff, double requested);

/* The wait in the header Retry-After-Ms or Retry-After, or else FG_HTTP_NO_WAIT_GIVEN. */
double fg_http_retry_after(const struct fg_http_reply *reply);

/* Whether the same request may succeed later, because it got a 5xx status or no reply. */
bool fg_http_is_transient(const struct fg_http_reply *reply);

/* Sleeps for `seconds` times $FLAKEGUARD_WAIT_SCALE, a number from 0 to 1 that tests set. */
void fg_http_sleep(double seconds);

#endif
