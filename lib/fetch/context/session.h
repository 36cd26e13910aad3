/*
 * The context that every part of one fetch works in: its settings, its source, its store, the runs
 * that it has listed, and whether it has had to stop. Once it has stopped, the other parts send no
 * more requests, but they still go through what earlier fetches saved.
 */
#ifndef FG_FETCH_CONTEXT_SESSION_H
#define FG_FETCH_CONTEXT_SESSION_H

#include "fetch/context/builds.h"
#include "fetch/context/report_hints.h"
#include "fetch/context/state.h"
#include "remote/ci_source.h"
#include "reports/convert/replays.h"

/* Set the first three members, and zero the rest. */
struct fg_fetch_session {
	const struct fg_fetch_settings *settings;
	const struct fg_ci_source *source;
	char *store; /* where downloads go, as an absolute path; with --run, not the store */

	fg_ci_runs runs; /* newest first */
	struct fg_fetch_state state;
	struct fg_fetch_hints hints;
	struct fg_arena arena; /* holds what is added to the runs */

	struct fg_remote_error error; /* of the latest request that failed */
	char *stopped;		      /* why the fetch has stopped early, or NULL */
	struct fg_map warned_topics;
	struct fg_replays replays; /* among the reports downloaded so far */

	/* The downloads so far; see download.h. */
	struct fg_buf bytes; /* of the latest download */
	long reports, logs;  /* how many have been downloaded, for the progress line */
	long failures_in_a_row;
	long postponed;	      /* required files that are left for the next fetch */
	bool optional_failed; /* some optional file could not be had */

	/* Private to history.c. */
	struct fg_map stored; /* the runs, jobs and files in the store's tables */
	struct fg_fetch_builds builds;
	struct fg_map pushed;	   /* the jobs that stored their own results, and their runs */
	FG_LIST(long) pushed_jobs; /* by number in `pushed`: how many of those jobs a run has */
	struct {
		bool tried;
		struct fg_map run_ids;
		FG_LIST(fg_ci_artifacts) lists;
	} prefetched; /* the result of the source's list_all_artifacts, as a list for each run */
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
