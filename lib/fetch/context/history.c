#include "fetch/context/history.h"

#include "base/glob.h"
#include "fetch/context/download.h"
#include "fetch/context/run_files.h"
#include "io/files.h"
#include "reports/convert/report_id.h"
#include "store/segments/index_file.h"
#include "store/store.h"
#include "store/tables/reader.h"

#include <stdlib.h>
#include <string.h>

/* The key of a job and one of its files. Only the file's name counts, as a store may move. */
#define STORED_KEY(run, attempt, cell, path)                                                       \
	"%s\n%ld\n%s\n%s", run, attempt, cell, fg_file_name(path)

static void add_stored_row(struct fg_map *stored, const struct fg_table *row)
{
	const char *id = row->values[FG_COL_RUN].text, *cell = row->values[FG_COL_CELL].text;
	char *run = fg_strndup(id, (size_t)fg_fetch_own_id_length(id));
	const char *files[] = { "", row->values[FG_COL_PATH].text, row->values[FG_COL_LOG].text };
	long attempt = fg_row_ordinal(row, FG_COL_ATTEMPT);

	for (size_t i = 0; i < FG_LENGTH(files); i++)
		fg_map_addf(stored, STORED_KEY(run, attempt, cell, files[i]));
	free(run);
}

static void add_stored_run(struct fg_map *stored, const struct fg_table *row)
{
	fg_map_adds(stored, row->values[FG_COL_RUN].text);
}

/* The manifests that were ingested keep us from printing a job twice, or pruning it too soon. */
static void read_stored(struct fg_fetch_session *session,
			void (*add)(struct fg_map *, const struct fg_table *))
{
	const struct fg_ci_source *source = session->source;
	struct fg_store_reader reader;
	struct fg_table row;

	fg_store_reader_open(&reader, session->settings->store, &fg_stored_manifests);
	for (size_t i = 0; i < reader.live.count; i++) {
		fg_table_open(&row, reader.live.items[i].path, fg_manifest_columns);
		while (fg_table_next(&row)) {
			add(&session->stored, &row);
			if (source->has_builds)
				fg_fetch_builds_add_manifest_row(&session->builds, source->project,
								 &row);
		}
		fg_table_close(&row);
	}
	fg_store_reader_close(&reader);
	if (source->has_builds)
		fg_fetch_builds_add_results(&session->builds, source->project,
					    session->settings->store);
}

/* Returns how many jobs have been counted under the key, for the caller to raise. */
static long *pushed_count(struct fg_fetch_session *session, const char *key, size_t length)
{
	uint32_t number = fg_map_add(&session->pushed, key, length);

	if (number == session->pushed_jobs.count)
		FG_LIST_ADD(&session->arena, session->pushed_jobs, 0);
	return &session->pushed_jobs.items[number];
}

static void read_pushed_jobs(struct fg_fetch_session *session)
{
	struct fg_store_reader reader;
	struct fg_job_cursor jobs = { .segments = &reader.live };
	struct fg_report_id id;

	/* The rows of format 1 do not say where their reports came from. */
	if (fg_store_check(session->store) == 1)
		return;
	fg_store_reader_open(&reader, session->store, &fg_stored_observations);
	fg_index_files_load(session->store, &fg_stored_observations, &reader.live);
	for (const struct fg_stored_job *job; (job = fg_job_cursor_next(&jobs));) {
		const char *run = strchr(job->key, '\t') + 1;

		if (fg_report_id_parse(job->reports, &id) && id.origin == FG_RUN_FROM_CI &&
		    !(*pushed_count(session, job->key, strlen(job->key)))++)
			++*pushed_count(session, run, strcspn(run, "\t"));
	}
	fg_store_reader_close(&reader);
}

bool fg_fetch_has_misnamed_results(const struct fg_fetch_session *session,
				   const struct fg_ci_run *run)
{
	uint32_t number = fg_map_finds(&session->pushed, run->id.text);
	long misnamed = number == FG_NONE ? 0 : session->pushed_jobs.items[number];

	for (size_t i = 0; misnamed && i < run->jobs.count; i++)
		misnamed -= fg_map_findf(&session->pushed, "%s\t%s\t%ld\t%s", run->workflow,
					 run->id.text, run->jobs.items[i].attempt,
					 run->jobs.items[i].cell) != FG_NONE;
	return misnamed > 0;
}

void fg_fetch_read_stored_runs(struct fg_fetch_session *session)
{
	if (fg_store_exists(session->settings->store))
		read_stored(session, add_stored_run);
	else
		fg_warn("warning: there is no store at %s, so no flake is known; fg-sweep makes one",
			session->settings->store);
}

bool fg_fetch_is_run_stored(const struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	if (session->source->has_builds)
		return fg_fetch_build_was_fetched(&session->builds, run) ||
		       fg_fetch_build_was_pushed(&session->builds, run);
	return fg_map_finds(&session->stored, run->id.text) != FG_NONE;
}

bool fg_fetch_is_stored(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *path)
{
	if (session->source->has_builds && !fg_fetch_build_was_fetched(&session->builds, run))
		return false;
	return fg_map_findf(&session->stored,
			    STORED_KEY(run->id.text, job->attempt, job->cell, path)) != FG_NONE;
}

/*
 * A file that was removed before it reached the store's tables must be downloaded again. Returns
 * whether that is so. It frees `path`.
 */
static bool reset_if_lost(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			  const struct fg_ci_job *job, struct fg_ci_download *download, char *path)
{
	/* A triage reads the logs themselves, which a store from a remote does not have. */
	bool needed = job && ((session->settings->logs && download == &job->log) ||
			      !fg_fetch_is_stored(session, run, job, path));
	bool lost = needed && download->state == FG_CI_DOWNLOADED && !fg_exists(path);

	if (lost)
		download->state = FG_CI_NOT_TRIED;
	free(path);
	return lost;
}

static void load_run(struct fg_fetch_session *session, struct fg_ci_run *run)
{
	const struct fg_ci_source *source = session->source;
	const char *store = session->store;

	fg_fetch_load_run(store, run, &session->arena);
	source->link(source->self, run);
	/* Without its saved lists, as after a pull, a build would be downloaded again for nothing.
	 */
	run->counted = source->has_builds && (fg_fetch_build_was_pushed(&session->builds, run) ||
					      (fg_fetch_build_was_fetched(&session->builds, run) &&
					       !run->jobs_attempt && !session->settings->reprint));
	if (run->jobs_attempt)
		fg_fetch_hints_note_job_list(&session->hints, run);
	if (run->artifacts_attempt)
		fg_fetch_hints_note_artifact_list(&session->hints, run);
	for (size_t i = 0; i < run->artifacts.count; i++) {
		struct fg_ci_artifact *artifact = &run->artifacts.items[i];

		fg_fetch_hints_note_artifact(&session->hints, run, artifact);
		if (reset_if_lost(session, run, artifact->job, &artifact->download,
				  fg_fetch_artifact_path(store, run, artifact)))
			session->state.sampling_due = true;
	}
	for (size_t i = 0; i < run->jobs.count; i++) {
		struct fg_ci_job *job = &run->jobs.items[i];

		reset_if_lost(session, run, job, &job->log, fg_fetch_log_path(store, run, job));
	}
}

void fg_fetch_history_load(struct fg_fetch_session *session)
{
	read_stored(session, add_stored_row);
	read_pushed_jobs(session);
	for (size_t i = 0; i < session->runs.count; i++)
		load_run(session, &session->runs.items[i]);
}

/* An item that the run already has is kept as it is, with the state of its download. */
static void merge_jobs(struct fg_ci_run *run, fg_ci_jobs listed, struct fg_arena *arena)
{
	for (size_t i = 0; i < listed.count; i++) {
		bool known = false;

		for (size_t j = 0; j < run->jobs.count; j++)
			known |= fg_equal(run->jobs.items[j].id.text, listed.items[i].id.text);
		if (!known)
			FG_LIST_ADD(arena, run->jobs, listed.items[i]);
	}
}

static void merge_artifacts(struct fg_ci_run *run, fg_ci_artifacts listed, struct fg_arena *arena)
{
	for (size_t i = 0; i < listed.count; i++) {
		bool known = false;

		for (size_t j = 0; j < run->artifacts.count; j++)
			known |= fg_equal(run->artifacts.items[j].id.text, listed.items[i].id.text);
		if (!known)
			FG_LIST_ADD(arena, run->artifacts, listed.items[i]);
	}
}

/* The store's rows decide; see builds.h. Without any, a test report is better than files. */
static bool uses_test_reports(struct fg_fetch_session *session)
{
	struct fg_fetch_builds *builds = &session->builds;
	const fg_strings *globs = &session->settings->artifacts;

	if (globs->count && !fg_glob_find(globs, FG_CI_TEST_REPORT))
		return builds->has_test_reports;
	for (size_t i = 0;
	     i < session->runs.count && !builds->has_files && !builds->has_test_reports; i++)
		builds->has_test_reports = session->runs.items[i].has_test_report;
	return builds->has_test_reports;
}

bool fg_fetch_list_jobs(struct fg_fetch_session *session, struct fg_ci_run *run)
{
	const struct fg_ci_source *source = session->source;
	fg_ci_jobs listed = { 0 };

	if (run->jobs_attempt == run->attempt)
		return true;
	if (session->stopped)
		return false;
	run->use_test_report = source->has_builds && uses_test_reports(session);
	if (!source->list_jobs(source->self, run, &listed, &session->error))
		return fg_fetch_stop(session, "list the jobs of run %s", run->id.text);
	/* Saved before the run is, so that sampling stays due if we are killed in between. */
	if (!session->state.sampling_due) {
		session->state.sampling_due = true;
		fg_fetch_state_save(&session->state, session->store);
	}
	merge_jobs(run, listed, &session->arena);
	run->jobs_attempt = run->attempt;
	source->link(source->self, run);
	fg_fetch_hints_note_job_list(&session->hints, run);
	fg_fetch_save_run(session->store, run);
	return true;
}

static long count_runs_needing_artifacts(const struct fg_fetch_session *session)
{
	long count = 0;

	for (size_t i = 0; i < session->runs.count; i++) {
		const struct fg_ci_run *run = &session->runs.items[i];

		count += run->artifacts_attempt != run->attempt &&
			 (session->settings->all || (run->mainline && !run->green));
	}
	return count;
}

static void prefetch_artifacts(struct fg_fetch_session *session)
{
	const struct fg_ci_source *source = session->source;
	fg_ci_artifacts all = { 0 };

	session->prefetched.tried = true;
	source->list_all_artifacts(source->self, count_runs_needing_artifacts(session), &all);
	for (size_t i = 0; i < all.count; i++) {
		uint32_t run = fg_map_adds(&session->prefetched.run_ids, all.items[i].run.text);

		if (run == session->prefetched.lists.count)
			FG_LIST_ADD(&session->arena, session->prefetched.lists,
				    (fg_ci_artifacts){ 0 });
		FG_LIST_ADD(&session->arena, session->prefetched.lists.items[run], all.items[i]);
	}
}

static bool list_artifacts_of(struct fg_fetch_session *session, struct fg_ci_run *run,
			      fg_ci_artifacts *listed)
{
	const struct fg_ci_source *source = session->source;

	run->use_test_report = source->has_builds && uses_test_reports(session);
	if (!source->list_artifacts(source->self, run, listed, &session->error))
		return false;
	if (run->has_test_report && !run->use_test_report && !listed->count)
		fg_fetch_warn(session, FG_CI_TEST_REPORT,
			      "warning: skipped the test report of run %s, as this job's results "
			      "come from files, which name tests differently; archive those too, "
			      "or use a new --store",
			      run->id.text);
	return true;
}

bool fg_fetch_list_artifacts(struct fg_fetch_session *session, struct fg_ci_run *run)
{
	const struct fg_ci_source *source = session->source;
	fg_ci_artifacts listed = { 0 };

	if (run->artifacts_attempt == run->attempt)
		return true;
	if (source->list_all_artifacts && !session->prefetched.tried && !session->stopped)
		prefetch_artifacts(session);
	/* The project's list may have missed a run, so an absent one gets its own request. */
	uint32_t number = fg_map_finds(&session->prefetched.run_ids, run->id.text);

	if (number != FG_NONE)
		listed = session->prefetched.lists.items[number];
	else if (session->stopped)
		return false;
	else if (!list_artifacts_of(session, run, &listed))
		return fg_fetch_stop(session, "list the artifacts of run %s", run->id.text);
	merge_artifacts(run, listed, &session->arena);
	run->artifacts_attempt = run->attempt;
	run->newly_listed = true;
	source->link(source->self, run);
	fg_fetch_hints_note_artifact_list(&session->hints, run);
	fg_fetch_save_run(session->store, run);
	return true;
}

bool fg_fetch_is_recent(const struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	return session->runs.items[0].created - run->created <= FG_FETCH_RECENT_DAYS * FG_DAY;
}

bool fg_fetch_admits_workflow(const struct fg_fetch_settings *settings, const struct fg_ci_run *run)
{
	const fg_strings *globs = &settings->workflows;
	bool admitted = !globs->count || fg_glob_find(globs, run->workflow);

	for (size_t i = 0; !admitted && i < run->workflow_aliases.count; i++)
		admitted = fg_glob_find(globs, run->workflow_aliases.items[i]);
	return admitted;
}

bool fg_fetch_admits_job(const struct fg_fetch_session *session, const struct fg_ci_job *job)
{
	const fg_strings *globs = &session->settings->jobs;

	return !globs->count || fg_glob_find(globs, job->name);
}

bool fg_fetch_is_test_job(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			  const struct fg_ci_job *job)
{
	if (session->settings->jobs.count || session->source->has_builds)
		return fg_fetch_admits_job(session, job);
	return fg_fetch_hint(&session->hints, run, FG_HINT_CELL, job->cell).has_reports;
}

bool fg_fetch_takes_every_report(const struct fg_fetch_session *session)
{
	return session->settings->all || session->source->has_builds;
}

/* Changed hints may make more files required, and those come first. */
bool fg_fetch_can_spare_request(const struct fg_fetch_session *session)
{
	const struct fg_ci_source *source = session->source;

	return !session->stopped && !session->hints.changed &&
	       session->failures_in_a_row < FG_FETCH_OUTAGE &&
	       !(source->quota_is_low && source->quota_is_low(source->self)) &&
	       source->requests(source->self) < session->settings->target_requests;
}
