#include "fetch/context/history.h"

#include "base/glob.h"
#include "fetch/context/run_files.h"
#include "fetch/context/stored_jobs.h"
#include "io/files.h"

#include <stdlib.h>

/*
 * A file that was removed before it reached the store's tables must be downloaded again. Returns
 * whether that is so. It frees `path`.
 */
static bool reset_if_lost(const struct fg_fetch_history *history, const struct fg_ci_run *run,
			  const struct fg_ci_job *job, struct fg_ci_download *download, char *path)
{
	bool lost = job && download->state == FG_CI_DOWNLOADED &&
		    !fg_fetch_is_stored(&history->stored, run, job, path) && !fg_exists(path);

	if (lost)
		download->state = FG_CI_NOT_TRIED;
	free(path);
	return lost;
}

static void load_run(struct fg_fetch_history *history, struct fg_ci_run *run)
{
	const struct fg_ci_source *source = history->session->source;
	const char *store = history->session->store;

	fg_fetch_load_run(store, run);
	source->link(source->self, run);
	if (run->jobs_attempt)
		fg_fetch_hints_note_job_list(&history->hints, run);
	if (run->artifacts_attempt)
		fg_fetch_hints_note_artifact_list(&history->hints, run);
	for (size_t i = 0; i < run->artifacts.count; i++) {
		struct fg_ci_artifact *artifact = &run->artifacts.items[i];

		fg_fetch_hints_note_artifact(&history->hints, run, artifact);
		if (reset_if_lost(history, run, artifact->job, &artifact->download,
				  fg_fetch_artifact_path(store, run, artifact)))
			history->state.sampling_due = true;
	}
	for (size_t i = 0; i < run->jobs.count; i++) {
		struct fg_ci_job *job = &run->jobs.items[i];

		reset_if_lost(history, run, job, &job->log, fg_fetch_log_path(store, run, job));
	}
}

void fg_fetch_history_load(struct fg_fetch_history *history)
{
	fg_fetch_stored_read(&history->stored, history->session->store);
	for (size_t i = 0; i < history->runs.count; i++)
		load_run(history, &history->runs.items[i]);
}

void fg_fetch_history_release(struct fg_fetch_history *history)
{
	for (size_t i = 0; i < history->runs.count; i++)
		fg_ci_run_release(&history->runs.items[i]);
	free(history->runs.items);
	for (size_t i = 0; i < history->prefetched.lists.count; i++)
		fg_ci_artifacts_release(&history->prefetched.lists.items[i]);
	free(history->prefetched.lists.items);
	fg_map_release(&history->prefetched.run_ids);
	fg_buf_release(&history->downloader.bytes);
	fg_strings_release(&history->state.masking_workflows);
	fg_fetch_hints_release(&history->hints);
	fg_map_release(&history->stored);
}

bool fg_fetch_list_jobs(struct fg_fetch_history *history, struct fg_ci_run *run)
{
	struct fg_fetch_session *session = history->session;
	const struct fg_ci_source *source = session->source;
	fg_ci_jobs listed = { 0 };

	if (run->jobs_attempt == run->attempt)
		return true;
	if (session->stopped)
		return false;
	if (!source->list_jobs(source->self, run, &listed, &session->error))
		return fg_fetch_stop(session, "list the jobs of run %s", run->id.text);
	/* Saved before the run is, so that sampling stays due if we are killed in between. */
	if (!history->state.sampling_due) {
		history->state.sampling_due = true;
		fg_fetch_state_save(&history->state, session->store);
	}
	fg_ci_run_merge_jobs(run, &listed);
	run->jobs_attempt = run->attempt;
	source->link(source->self, run);
	fg_fetch_hints_note_job_list(&history->hints, run);
	fg_fetch_save_run(session->store, run);
	return true;
}

static long count_runs_needing_artifacts(const struct fg_fetch_history *history)
{
	long count = 0;

	for (size_t i = 0; i < history->runs.count; i++) {
		const struct fg_ci_run *run = &history->runs.items[i];

		count += run->artifacts_attempt != run->attempt &&
			 (history->session->settings->all || (run->mainline && !run->green));
	}
	return count;
}

static void prefetch_artifacts(struct fg_fetch_history *history)
{
	const struct fg_ci_source *source = history->session->source;
	fg_ci_artifacts all = { 0 };

	history->prefetched.tried = true;
	source->list_all_artifacts(source->self, count_runs_needing_artifacts(history), &all);
	for (size_t i = 0; i < all.count; i++) {
		uint32_t run = fg_map_adds(&history->prefetched.run_ids, all.items[i].run.text);

		if (run == history->prefetched.lists.count)
			FG_PUSH(history->prefetched.lists, (fg_ci_artifacts){ 0 });
		FG_PUSH(history->prefetched.lists.items[run], all.items[i]);
	}
	free(all.items);
}

bool fg_fetch_list_artifacts(struct fg_fetch_history *history, struct fg_ci_run *run)
{
	struct fg_fetch_session *session = history->session;
	const struct fg_ci_source *source = session->source;
	fg_ci_artifacts requested = { 0 }, *listed = &requested;

	if (run->artifacts_attempt == run->attempt)
		return true;
	if (source->list_all_artifacts && !history->prefetched.tried && !session->stopped)
		prefetch_artifacts(history);
	/* The project's list may have missed a run, so an absent one gets its own request. */
	uint32_t number = fg_map_finds(&history->prefetched.run_ids, run->id.text);

	if (number != FG_NONE)
		listed = &history->prefetched.lists.items[number];
	else if (session->stopped)
		return false;
	else if (!source->list_artifacts(source->self, run, listed, &session->error))
		return fg_fetch_stop(session, "list the artifacts of run %s", run->id.text);
	fg_ci_run_merge_artifacts(run, listed);
	run->artifacts_attempt = run->attempt;
	run->newly_listed = true;
	source->link(source->self, run);
	fg_fetch_hints_note_artifact_list(&history->hints, run);
	fg_fetch_save_run(session->store, run);
	return true;
}

bool fg_fetch_is_recent(const struct fg_fetch_history *history, const struct fg_ci_run *run)
{
	return history->runs.items[0].created - run->created <= FG_FETCH_RECENT_DAYS * FG_DAY;
}

bool fg_fetch_admits_job(const struct fg_fetch_history *history, const struct fg_ci_job *job)
{
	const fg_strings *globs = &history->session->settings->jobs;

	return !globs->count || fg_glob_find(globs, job->name);
}

bool fg_fetch_is_test_job(const struct fg_fetch_history *history, const struct fg_ci_run *run,
			  const struct fg_ci_job *job)
{
	if (history->session->settings->jobs.count)
		return fg_fetch_admits_job(history, job);
	return fg_fetch_hint(&history->hints, run, FG_HINT_CELL, job->cell).has_reports;
}

/* Changed hints may make more files required, and those come first. */
bool fg_fetch_can_spare_request(const struct fg_fetch_history *history)
{
	const struct fg_fetch_session *session = history->session;
	const struct fg_ci_source *source = session->source;

	return !session->stopped && !history->hints.changed &&
	       history->downloader.failures_in_a_row < FG_FETCH_OUTAGE &&
	       !(source->quota_is_low && source->quota_is_low(source->self)) &&
	       source->requests(source->self) < session->settings->target_requests;
}
