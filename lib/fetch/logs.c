/* fg-fetch --logs: the failed jobs' logs and no reports, for fg-triage. */
#include "fetch/fetcher.h"
#include "io/files.h"

#include <stdlib.h>

enum { LOG_DAYS = 30 };

/* Off the mainline, only a re-run can show that a failure was not its author's. */
static bool is_wanted(const struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	return !run->untrusted && (run->mainline || run->attempt > 1) &&
	       fetcher->runs.items[0].created - run->created <= LOG_DAYS * FG_DAY;
}

static bool never_failed(const struct fg_ci_run *run)
{
	return run->green && run->attempt == 1;
}

static bool wants_log(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		      const struct fg_ci_job *job)
{
	bool counts = run->mainline;

	for (size_t i = 0; !counts && i < run->jobs.count; i++) {
		const struct fg_ci_job *other = &run->jobs.items[i];

		counts = other->green && other->attempt > job->attempt &&
			 fg_equal(other->name.cell, job->name.cell);
	}
	return counts && job->red && fg_fetch_wants_job(fetcher, job);
}

void fg_fetch_logs(struct fg_fetcher *fetcher)
{
	for (size_t i = 0; i < fetcher->runs.count; i++) {
		struct fg_ci_run *run = &fetcher->runs.items[i];

		run->settled = true;
		if (!is_wanted(fetcher, run) || never_failed(run))
			continue;
		fg_fetch_progress(fetcher, "failed jobs");
		run->settled = fg_fetch_list_jobs(fetcher, run);
		for (size_t j = 0; run->settled && j < run->jobs.count; j++)
			if (wants_log(fetcher, run, &run->jobs.items[j]))
				fg_fetch_log(fetcher, run, &run->jobs.items[j]);
	}
}

static void print_jobs(const struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->jobs.count; i++) {
		const struct fg_ci_job *job = &run->jobs.items[i];
		char *log = fg_fetch_log_path(fetcher, run, job);
		bool taken = job->log.state == FG_COPY_TAKEN && fg_exists(log);

		if (wants_log(fetcher, run, job))
			fg_fetch_print_row(fetcher, run, job, "", taken ? log : "");
		else if (job->green && fg_fetch_wants_job(fetcher, job))
			fg_fetch_print_row(fetcher, run, job, "", "");
		free(log);
	}
}

void fg_fetch_print_logs(const struct fg_fetcher *fetcher)
{
	char nothing[] = "", success[] = "success";
	const struct fg_ci_job whole_run = {
		.attempt = 1, .name.cell = nothing, .url = nothing, .conclusion = success
	};

	fg_fetch_print_header();
	for (size_t i = fetcher->runs.count; i--;) {
		const struct fg_ci_run *run = &fetcher->runs.items[i];

		if (!run->settled || !is_wanted(fetcher, run))
			continue;
		if (never_failed(run))
			fg_fetch_print_row(fetcher, run, &whole_run, "", "");
		else
			print_jobs(fetcher, run);
	}
}
