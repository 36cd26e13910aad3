#include "fetch/context/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void fg_fetch_progress(const struct fg_fetch_session *session, const char *doing)
{
	const struct fg_ci_source *source = session->source;

	if (!isatty(STDERR_FILENO))
		return;
	fputs("\033[K", stderr);
	/* The cursor goes back to the start, so that any message overwrites the line. */
	if (doing)
		fprintf(stderr, "%s: %ld requests, %ld reports, %ld logs\r", doing,
			source->requests(source->self), session->reports, session->logs);
}

void fg_fetch_warn(struct fg_fetch_session *session, const char *topic, const char *format, ...)
{
	struct fg_buf text = { 0 };

	if (topic && !fg_map_adds_new(&session->warned_topics, topic))
		return;
	FG_BUF_ADD_VARARGS(&text, format);
	fg_fetch_progress(session, NULL);
	fg_warn("%s", fg_buf_text(&text));
	fg_buf_release(&text);
}

bool fg_fetch_stop(struct fg_fetch_session *session, const char *format, ...)
{
	const struct fg_remote_error *error = &session->error;
	struct fg_buf reason = { 0 };

	/* These two kinds of message explain themselves, whatever the request was for. */
	if (error->failure != FG_REMOTE_UNSENT && error->failure != FG_REMOTE_UNREADABLE) {
		fg_buf_adds(&reason, "cannot ");
		FG_BUF_ADD_VARARGS(&reason, format);
		fg_buf_adds(&reason, ": ");
	}
	fg_buf_adds(&reason, error->message);
	free(session->stopped);
	session->stopped = fg_buf_take(&reason);
	fg_fetch_progress(session, NULL);
	if (!fg_remote_is_transient(error))
		fg_die("%s", session->stopped);
	return false;
}

void fg_fetch_session_release(struct fg_fetch_session *session)
{
	free(session->store);
	free(session->stopped);
	fg_remote_error_release(&session->error);
	fg_map_release(&session->warned_topics);
	fg_replays_release(&session->replays);
	fg_strings_release(&session->state.masking_workflows);
	fg_map_release(&session->hints.keys);
	free(session->hints.values.items);
	fg_arena_release(&session->arena);
	fg_buf_release(&session->bytes);
	fg_map_release(&session->stored);
	fg_fetch_builds_release(&session->builds);
	fg_map_release(&session->pushed);
	fg_map_release(&session->prefetched.run_ids);
}
