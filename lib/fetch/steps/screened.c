/*
 * Copies the records of fg-screen(1) that CI jobs have uploaded as artifacts. A job for a pull
 * request has no token that can open tickets, so it leaves its records for the next sweep to act
 * on.
 */
#include "fetch/steps/steps.h"

#include "fetch/context/run_files.h"

static bool is_candidate(const struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	return !run->untrusted && fg_fetch_is_recent(session, run);
}

/* Green runs of pull requests are not otherwise listed. One request shows whether they screen. */
static void check_newest_artifacts(const struct fg_ci_source *source, struct fg_map *run_ids)
{
	fg_ci_artifacts newest = { 0 };

	if (source->list_newest_artifacts)
		source->list_newest_artifacts(source->self, &newest);
	for (size_t i = 0; i < newest.count; i++)
		if (fg_fetch_is_screened_artifact(&newest.items[i]))
			fg_map_adds(run_ids, newest.items[i].run.text);
}

static void find_screening_workflows(const struct fg_fetch_session *session,
				     struct fg_map *workflows)
{
	struct fg_map run_ids = { 0 };
	bool unlisted = false;

	for (size_t i = 0; i < session->runs.count; i++) {
		const struct fg_ci_run *run = &session->runs.items[i];

		unlisted |= is_candidate(session, run) && !run->mainline && !run->artifacts_attempt;
		for (size_t j = 0; j < run->artifacts.count; j++)
			if (fg_fetch_is_screened_artifact(&run->artifacts.items[j]))
				fg_map_adds(&run_ids, run->id.text);
	}
	if (unlisted && fg_fetch_can_spare_request(session))
		check_newest_artifacts(session->source, &run_ids);
	for (size_t i = 0; i < session->runs.count; i++) {
		const struct fg_ci_run *run = &session->runs.items[i];

		if (is_candidate(session, run) && fg_map_finds(&run_ids, run->id.text) != FG_NONE)
			fg_map_adds(workflows, run->workflow);
	}
	fg_map_release(&run_ids);
}

static void copy_records(struct fg_fetch_session *session, const struct fg_ci_run *run,
			 struct fg_ci_artifact *artifact)
{
	if (artifact->download.state != FG_CI_NOT_TRIED ||
	    !fg_fetch_download_artifact(session, run, artifact, true))
		return;
	fg_fetch_keep_screened(session, run, artifact);
	artifact->download.state = FG_CI_NO_REPORT;
	fg_fetch_save_run(session->store, run);
}

/* Kinds of artifact of which a recent one has been opened, and those in which it held records. */
struct kinds {
	struct fg_map opened, screened;
};

static void note_kinds(struct kinds *kinds, const struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->artifacts.count; i++) {
		const struct fg_ci_artifact *artifact = &run->artifacts.items[i];

		if (artifact->kind && artifact->download.state != FG_CI_NOT_TRIED)
			fg_map_adds(&kinds->opened, artifact->kind);
		if (artifact->kind && artifact->has_screened)
			fg_map_adds(&kinds->screened, artifact->kind);
	}
}

/*
 * No name shows which of these hold records. The mainline's jobs have been sampled for reports,
 * and the newest run of a change is opened for the jobs that only changes have.
 */
static void copy_from_whole_jobs(struct fg_fetch_session *session)
{
	struct fg_ci_run *runs = session->runs.items;
	struct kinds kinds = { 0 };
	bool seen_change = false;

	for (size_t i = 0; i < session->runs.count; i++)
		if (is_candidate(session, &runs[i]))
			note_kinds(&kinds, &runs[i]);
	for (size_t i = 0; i < session->runs.count && fg_fetch_can_spare_request(session); i++) {
		struct fg_ci_run *run = &runs[i];
		bool explore = !seen_change && run->pull_request && run->green;

		if (!is_candidate(session, run) || !(explore || fg_map_count(&kinds.screened)))
			continue;
		seen_change |= explore;
		fg_fetch_progress(session, "screened runs");
		if (!fg_fetch_complete_run(session, run, true) ||
		    !fg_fetch_list_artifacts(session, run))
			continue;
		for (size_t j = 0; j < run->artifacts.count; j++) {
			struct fg_ci_artifact *artifact = &run->artifacts.items[j];

			if (artifact->job && artifact->download.state == FG_CI_NOT_TRIED &&
			    fg_fetch_admits_job(session, artifact->job) &&
			    (fg_map_finds(&kinds.screened, artifact->kind) != FG_NONE ||
			     (explore && fg_map_finds(&kinds.opened, artifact->kind) == FG_NONE)))
				fg_fetch_artifact(session, run, artifact, true);
		}
		note_kinds(&kinds, run);
	}
	fg_map_release(&kinds.opened);
	fg_map_release(&kinds.screened);
}

void fg_fetch_screened(struct fg_fetch_session *session)
{
	struct fg_map workflows = { 0 };

	if (session->source->has_whole_job_artifacts)
		copy_from_whole_jobs(session);
	else
		find_screening_workflows(session, &workflows);
	for (size_t i = 0; i < session->runs.count && fg_fetch_can_spare_request(session); i++) {
		struct fg_ci_run *run = &session->runs.items[i];

		if (!is_candidate(session, run) ||
		    fg_map_finds(&workflows, run->workflow) == FG_NONE ||
		    !fg_fetch_list_artifacts(session, run))
			continue;
		fg_fetch_progress(session, "screened runs");
		for (size_t j = 0; j < run->artifacts.count; j++)
			if (fg_fetch_is_screened_artifact(&run->artifacts.items[j]))
				copy_records(session, run, &run->artifacts.items[j]);
	}
	fg_map_release(&workflows);
}
