/* fg-fetch --logs, which copies the logs of failed jobs and no reports, for fg-triage(1). */
#include "fetch/steps/steps.h"

#include "fetch/context/run_files.h"
#include "io/files.h"

#include <stdlib.h>

enum { LOG_DAYS = 30 };

/* Off the mainline, only a re-run can show that a failure was not its author's. */
static bool is_wanted(const struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	return !run->untrusted && (run->mainline || run->attempt > 1) &&
	       session->runs.items[0].created - run->created <= LOG_DAYS * FG_DAY;
}

static bool never_failed(const struct fg_ci_run *run)
{
	return run->green && run->attempt == 1;
}

/* A red job's log counts on the mainline, and elsewhere only if a later attempt passed. */
static bool wants_log(const struct fg_fetch_session *session, const struct fg_ci_run *run,
		      const struct fg_ci_job *job)
{
	bool counts = run->mainline;

	for (size_t i = 0; !counts && i < run->jobs.count; i++) {
		const struct fg_ci_job *other = &run->jobs.items[i];

		counts = other->green && other->attempt > job->attempt &&
			 fg_equal(other->cell, job->cell);
	}
	return counts && job->red && fg_fetch_admits_job(session, job);
}

void fg_fetch_logs(struct fg_fetch_session *session)
{
	for (size_t i = 0; i < session->runs.count; i++) {
		struct fg_ci_run *run = &session->runs.items[i];

		run->complete = true;
		if (!is_wanted(session, run) || never_failed(run))
			continue;
		fg_fetch_progress(session, "failed jobs");
		run->complete = fg_fetch_list_jobs(session, run);
		for (size_t j = 0; run->complete && j < run->jobs.count; j++)
			if (wants_log(session, run, &run->jobs.items[j]))
				fg_fetch_download_log(session, run, &run->jobs.items[j]);
	}
}

static void print_jobs(const struct fg_fetch_session *session, const struct fg_ci_run *run,
		       FILE *out)
{
	for (size_t i = 0; i < run->jobs.count; i++) {
		const struct fg_ci_job *job = &run->jobs.items[i];
		char *log = fg_fetch_log_path(session->store, run, job);
		bool downloaded = job->log.state == FG_CI_DOWNLOADED && fg_exists(log);

		if (wants_log(session, run, job))
			fg_fetch_print_row(session, run, job, "", downloaded ? log : "", out);
		else if (job->green && fg_fetch_admits_job(session, job))
			fg_fetch_print_row(session, run, job, "", "", out);
		free(log);
	}
}

void fg_fetch_print_logs(const struct fg_fetch_session *session, FILE *out)
{
	/* The jobs of a run that never failed were not listed, so one row stands for them all. */
	const struct fg_ci_job whole_run = {
		.attempt = 1, .cell = "", .url = "", .conclusion = "success"
	};

	fg_fetch_print_header(out);
	for (size_t i = session->runs.count; i--;) {
		const struct fg_ci_run *run = &session->runs.items[i];

		if (!run->complete || !is_wanted(session, run))
			continue;
		if (never_failed(run))
			fg_fetch_print_row(session, run, &whole_run, "", "", out);
		else
			print_jobs(session, run, out);
	}
}
