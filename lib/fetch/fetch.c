#include "fetch/fetch.h"

#include "fetch/steps/steps.h"
#include "io/files.h"
#include "records/problem.h"
#include "remote/branch_list.h"
#include "store/store.h"

#include <stdlib.h>
#include <unistd.h>

/* The id outlives a rename, and tells a new project from an old one of the same name. */
static void claim_store(const struct fg_fetch_session *session, struct fg_ci_id project)
{
	char *path = fg_store_path(session->settings->store, FG_STORE_REPOSITORY);
	struct fg_buf text = { 0 };

	if (fg_exists(path)) {
		fg_read_file(path, &text);
		if (text.length && !fg_equal(fg_trim(text.data), project.text))
			fg_die("the store at %s holds another repository than %s; give --store a "
			       "folder for each",
			       session->settings->store, session->source->project);
	} else if (!session->settings->run) {
		fg_buf_addf(&text, "%s\n", project.text);
		fg_store_write(session->store, FG_STORE_REPOSITORY, text.data, text.length);
	}
	fg_buf_release(&text);
	free(path);
}

static bool read_project(struct fg_fetch_session *session, struct fg_ci_project *project)
{
	if (!session->source->describe(session->source->self, project, &session->error))
		return fg_fetch_stop(session, "read the repository");
	claim_store(session, project->id);
	return true;
}

/*
 * Neither is saved until both have been read, so that the gate sees the two from one time.
 * `default_branch` is NULL if the code host has to be asked for it.
 */
static bool copy_tickets_and_list(struct fg_fetch_session *session,
				  const struct fg_fetch_services *services,
				  const char *default_branch, struct fg_branch_list *quarantine)
{
	const struct fg_tracker *tracker = services->tracker;
	char *tickets_path = fg_store_path(session->store, FG_STORE_TICKETS);
	char *list_path = fg_store_path(session->store, FG_STORE_QUARANTINE);
	const struct fg_code_host *host = services->host;
	char *host_branch = NULL;
	fg_tickets tickets = { 0 };

	if (tracker && !tracker->list(tracker->self, &tickets, &session->error))
		fg_fetch_stop(session, "list the tickets");
	else if (host && !default_branch &&
		 !host->default_branch(host->self, &host_branch, &session->error))
		fg_fetch_stop(session, "read the repository");
	else if (host && !fg_branch_list_read(quarantine, host, session->settings->base,
					      default_branch ? default_branch : host_branch,
					      &session->error))
		fg_fetch_stop(session, "read the quarantine list");
	if (tracker && !session->stopped)
		fg_tickets_save(&tickets, tickets_path);
	if (host && !session->stopped)
		fg_branch_list_save(quarantine, list_path);
	fg_tickets_release(&tickets);
	free(tickets_path);
	free(list_path);
	free(host_branch);
	return !session->stopped;
}

static bool may_start_step(const struct fg_fetch_session *session)
{
	return !session->stopped && !session->hints.changed;
}

/* A failure in an optional step does not make the fetch unfinished, but ends the optional work. */
static void end_optional_step(struct fg_fetch_session *session)
{
	if (session->stopped && session->error.failure != FG_REMOTE_UNSENT) {
		fg_fetch_warn(session, NULL, "warning: %s", session->stopped);
		session->failures_in_a_row = FG_FETCH_OUTAGE;
	}
	free(session->stopped);
	session->stopped = NULL;
}

static void copy_history(struct fg_fetch_session *session, const struct fg_quarantine *quarantine)
{
	struct fg_fetch_state *state = &session->state;

	/* Reports in a new place may make more files required, even in runs that we have passed. */
	do {
		session->hints.changed = false;
		fg_fetch_required(session);
		if (session->source->has_builds)
			continue;
		if (fg_fetch_fall_back_on_changes(session))
			fg_fetch_required(session);
		if (may_start_step(session) && state->sampling_due)
			fg_fetch_sample_cells(session);
		if (may_start_step(session) && state->sampling_due) {
			fg_fetch_sample_recent(session, quarantine);
			end_optional_step(session);
		}
		if (may_start_step(session)) {
			fg_fetch_screened(session);
			end_optional_step(session);
		}
		if (may_start_step(session) && state->sampling_due) {
			fg_fetch_sample_for_release(session, quarantine);
			end_optional_step(session);
		}
	} while (session->hints.changed);
	if (!session->stopped && !session->postponed && !session->optional_failed &&
	    session->failures_in_a_row < FG_FETCH_OUTAGE)
		state->sampling_due = false;
}

static void copy_runs(struct fg_fetch_session *session, const char *default_branch,
		      const struct fg_branch_list *quarantine)
{
	const struct fg_fetch_settings *settings = session->settings;

	fg_fetch_state_load(&session->state, settings, &quarantine->files);
	if (fg_fetch_list_runs(session, default_branch)) {
		fg_fetch_history_load(session);
		if (settings->logs)
			fg_fetch_logs(session);
		else
			copy_history(session, &quarantine->list);
		if (!settings->reprint)
			fg_fetch_prune(session);
	}
	session->state.stopped = session->stopped != NULL;
	fg_fetch_state_save(&session->state, session->store);
}

/* Says how the fetch ended, and returns its exit status. */
static int summarize(const struct fg_fetch_session *session)
{
	size_t runs = session->runs.count, left = 0;
	long postponed = session->postponed;

	for (size_t i = 0; i < runs; i++)
		left += !session->runs.items[i].complete;
	if (session->source && isatty(STDERR_FILENO))
		fg_warn("%zu runs; copied %ld reports and %ld logs in %ld requests", runs,
			session->reports, session->logs,
			session->source->requests(session->source->self));
	if (session->stopped && left)
		fg_warn("stopped with %zu of %zu runs left: %s; the work is saved, so run it again",
			left, runs, session->stopped);
	else if (session->stopped)
		fg_warn("stopped: %s; the work is saved, so run it again", session->stopped);
	else if (postponed)
		fg_warn("%ld download%s failed; the rest is saved, so run it again", postponed,
			fg_plural(postponed));
	else if (session->source && !runs)
		fg_problem(NULL,
			   "found no finished run; check --days, --since and the --only filters");
	return session->stopped || postponed ? FG_EXIT_AGAIN : FG_EXIT_OK;
}

int fg_fetch(const struct fg_fetch_settings *settings, const struct fg_fetch_services *services,
	     FILE *manifest)
{
	struct fg_fetch_session session = { .settings = settings, .source = services->source };
	struct fg_ci_project project = { 0 };
	struct fg_branch_list quarantine = { 0 };

	fg_store_make(settings->store);
	fg_store_lock(settings->store, settings->lock_wait);
	session.store = fg_realpath(settings->store);
	fg_fetch_prune_cache(session.store);
	if (!session.source) {
		copy_tickets_and_list(&session, services, NULL, &quarantine);
	} else {
		if (read_project(&session, &project) &&
		    copy_tickets_and_list(&session, services,
					  services->host_is_elsewhere ? NULL
								      : project.default_branch,
					  &quarantine))
			copy_runs(&session, project.default_branch, &quarantine);
		fg_fetch_progress(&session, NULL);
		(settings->logs ? fg_fetch_print_logs : fg_fetch_print_manifest)(&session,
										 manifest);
	}
	int status = summarize(&session);

	fg_branch_list_release(&quarantine);
	fg_fetch_session_release(&session);
	return status;
}

int fg_fetch_run(const struct fg_fetch_settings *settings, const struct fg_ci_source *source)
{
	struct fg_fetch_settings own = *settings;
	struct fg_fetch_session session = { .settings = &own, .source = source };
	struct fg_ci_project project = { 0 };
	fg_strings names = { 0 };

	/* A red job's reports are required on any branch, and a job is printed though it is stored.
	 */
	own.all = own.reprint = true;
	fg_make_folder(settings->into);
	fg_list_folder(settings->into, &names);
	if (names.count)
		fg_die("%s is not empty; give --into a new folder", settings->into);
	session.store = fg_realpath(settings->into);
	if (read_project(&session, &project))
		fg_fetch_change(&session, project.default_branch ? project.default_branch : "main");
	bool unfinished = session.stopped || session.postponed;

	if (unfinished)
		fg_warn("stopped: %s; run it again",
			session.stopped ? session.stopped : "a report could not be downloaded");
	fg_strings_release(&names);
	fg_fetch_session_release(&session);
	return unfinished ? FG_EXIT_AGAIN : FG_EXIT_OK;
}
