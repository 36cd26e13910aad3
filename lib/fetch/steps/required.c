/*
 * Downloads the files without which the history would be biased; "What is copied" in fg-fetch(1)
 * lists them. A run is marked `complete`, and so may be printed, only once they are all here. Its
 * green jobs without its red jobs' reports would make the past look cleaner than it was.
 */
#include "fetch/steps/steps.h"

#include <stdlib.h>

/* Off the mainline, only a re-run can show a failure and a pass on the same code. */
static bool needs_jobs(const struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	const struct fg_fetch_settings *settings = session->settings;

	if (run->counted)
		return false;
	if (fg_fetch_takes_every_report(session) || run->jobs_attempt || run->attempt > 1 ||
	    run->untrusted || (run->mainline && fg_fetch_has_misnamed_results(session, run)))
		return true;
	struct fg_fetch_hint hint = fg_fetch_hint(&session->hints, run, FG_HINT_WORKFLOW, "");

	return run->mainline && (!run->green || run->newest || settings->jobs.count ||
				 fg_fetch_hint_is_worth_checking(hint, run));
}

static bool is_red_in_some_attempt(const struct fg_ci_run *run, const char *cell)
{
	for (size_t i = 0; run->attempt > 1 && i < run->jobs.count; i++)
		if (run->jobs.items[i].red && fg_equal(run->jobs.items[i].cell, cell))
			return true;
	return false;
}

/* For a job that is not red. */
static bool needs_report(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			 const struct fg_ci_job *job)
{
	if (fg_fetch_takes_every_report(session) || is_red_in_some_attempt(run, job->cell))
		return true;
	if (!run->mainline)
		return false;
	struct fg_fetch_hint hint = fg_fetch_hint(&session->hints, run, FG_HINT_CELL, job->cell);

	/* A pass inferred for a child could be that of a test which only its sibling runs. */
	if (hint.has_reports)
		return run->child ||
		       fg_strings_have(&session->state.masking_workflows, run->workflow);
	/* We do not know yet whether this cell runs tests. */
	return job->green && (run->newest || run->artifacts_attempt == run->attempt ||
			      fg_fetch_hint_is_worth_checking(hint, run));
}

/* Where no report names a failing test, the log is the only evidence. */
static bool needs_log(const struct fg_fetch_session *session, const struct fg_ci_run *run,
		      const struct fg_ci_job *job)
{
	bool explained = fg_ci_job_has_failed_tests(run, job);

	return job->red && fg_fetch_is_test_job(session, run, job) &&
	       (session->settings->all || (!explained && fg_fetch_is_recent(session, run)));
}

bool fg_fetch_complete_run(struct fg_fetch_session *session, struct fg_ci_run *run, bool optional)
{
	run->complete = fg_fetch_list_jobs(session, run);
	if (!run->complete)
		return false;
	struct fg_ci_job *jobs = run->jobs.items;
	/* Only a job's report replaces what it pushed; inferred passes would count beside that. */
	bool replaces = fg_fetch_has_misnamed_results(session, run);

	for (size_t i = 0; i < run->jobs.count; i++)
		if (jobs[i].red && fg_fetch_admits_job(session, &jobs[i]))
			run->complete &= fg_fetch_reports(session, run, &jobs[i], optional);
	for (size_t i = 0; i < run->jobs.count; i++)
		if (!jobs[i].red && fg_fetch_admits_job(session, &jobs[i]) &&
		    (replaces || needs_report(session, run, &jobs[i])))
			run->complete &= fg_fetch_reports(session, run, &jobs[i], optional);
	for (size_t i = 0; i < run->jobs.count; i++)
		if (needs_log(session, run, &jobs[i]))
			fg_fetch_download_log(session, run, &jobs[i]);
	return run->complete;
}

void fg_fetch_required(struct fg_fetch_session *session)
{
	for (size_t i = 0; i < session->runs.count; i++) {
		struct fg_ci_run *run = &session->runs.items[i];
		char *doing = fg_format("run %zu of %zu", i + 1, session->runs.count);

		fg_fetch_progress(session, doing);
		free(doing);
		if (needs_jobs(session, run))
			fg_fetch_complete_run(session, run, false);
		else
			run->complete = true;
	}
}
