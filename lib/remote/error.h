/*
 * The error that every call to a service (a CI source, a tracker or a code host) reports. It tells
 * the caller whether to try again, go on or give up, without knowing which service it spoke to.
 */
#ifndef FG_REMOTE_ERROR_H
#define FG_REMOTE_ERROR_H

#include "base/diag.h"

#include <stdbool.h>

enum fg_remote_failure {
	FG_REMOTE_REFUSED,    /* for good, as with a bad token; similar requests will fail too */
	FG_REMOTE_INVALID,    /* this request's content was rejected; others may still succeed */
	FG_REMOTE_UNREADABLE, /* the service holds something that this release cannot safely read */
	FG_REMOTE_TRANSIENT,  /* a server error or no reply; a write may have happened */
	FG_REMOTE_UNSENT,     /* a rate limit or the request budget has stopped the client */
};

/* Zero it to start. It may be reused for many calls, and is released once. */
struct fg_remote_error {
	enum fg_remote_failure failure;
	char *message; /* for people, with a remedy if one is known; NULL until a call has failed */
	bool forbidden; /* it is REFUSED only because the token lacks a permission */
	char *url;	/* a page on which a person can do what was refused, or NULL */
};

/* Sets the error and returns false, so that a failing function can return its result. */
bool fg_remote_fail(struct fg_remote_error *error, enum fg_remote_failure failure,
		    const char *format, ...) FG_PRINTF(3, 4);

/* Adds a remedy to the message, and takes ownership of `url`, which may be NULL. Returns false. */
bool fg_remote_advise(struct fg_remote_error *error, char *url, const char *format, ...)
	FG_PRINTF(3, 4);

/* Whether the same call may succeed in a later run: the failure is TRANSIENT or UNSENT. */
bool fg_remote_is_transient(const struct fg_remote_error *error);

void fg_remote_error_release(struct fg_remote_error *error);

#endif
