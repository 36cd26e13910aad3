/*
 * The context that every part of one fetch works in: its settings, its source, its store, its
 * messages, and whether it has had to stop. Once it has stopped, the other parts send no more
 * requests, but they still go through what earlier fetches saved.
 */
#ifndef FG_FETCH_CONTEXT_SESSION_H
#define FG_FETCH_CONTEXT_SESSION_H

#include "base/map.h"
#include "fetch/context/settings.h"
#include "remote/ci_source.h"

struct fg_fetch_session {
	const struct fg_fetch_settings *settings;
	const struct fg_ci_source *source;
	char *store; /* an absolute path */

	struct fg_remote_error error; /* of the latest request that failed */
	char *stopped;		      /* why the fetch has stopped early, or NULL */

	long reports, logs; /* how many have been downloaded, for the progress line */
	bool terminal;	    /* standard error is one */
	struct fg_map warned_topics;
};

/* On a terminal, shows what the fetch is doing in one line. NULL erases the line. */
void fg_fetch_progress(const struct fg_fetch_session *session, const char *doing);

/* Prints a message. If `topic` is not NULL, only the first message on that topic is printed. */
void fg_fetch_warn(struct fg_fetch_session *session, const char *topic, const char *format, ...)
	FG_PRINTF(3, 4);

/*
 * Call this when a request has failed and set session->error. It stops the fetch if the error is
 * transient, and otherwise dies. The format completes "cannot ...". It returns false.
 */
bool fg_fetch_stop(struct fg_fetch_session *session, const char *format, ...) FG_PRINTF(2, 3);

void fg_fetch_session_release(struct fg_fetch_session *session);

#endif
