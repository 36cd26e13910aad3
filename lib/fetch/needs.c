/*
 * What a fair history needs from each run. A run is settled, and printed, only once all of that is
 * here: its green jobs without its red reports would make the past look cleaner than it was.
 */
#include "fetch/fetcher.h"

#include <stdlib.h>

bool fg_fetch_is_recent(const struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	return fetcher->runs.items[0].created - run->created <= FG_RECENT_DAYS * FG_DAY;
}

/* Off the mainline, only a re-run can show a failure and a pass on the same code. */
static bool is_needed(struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	if (fetcher->settings->all || run->jobs_attempt || run->attempt > 1 || run->untrusted)
		return true;
	return run->mainline &&
	       (!run->green || run->newest || fetcher->settings->jobs.count ||
		fg_lesson_is_worth_a_look(fg_fetch_lesson(fetcher, run, FG_OF_WORKFLOW, ""), run));
}

static bool was_red(const struct fg_ci_run *run, const struct fg_ci_job *job)
{
	for (size_t i = 0; run->attempt > 1 && i < run->jobs.count; i++)
		if (run->jobs.items[i].red &&
		    fg_equal(run->jobs.items[i].name.cell, job->name.cell))
			return true;
	return false;
}

static bool needs_other_report(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			       const struct fg_ci_job *job)
{
	if (fetcher->settings->all || was_red(run, job))
		return true;
	if (!run->mainline)
		return false;
	const struct fg_lesson *cell = fg_fetch_lesson(fetcher, run, FG_OF_CELL, job->name.cell);

	if (cell->has_reports)
		return fg_strings_have(&fetcher->forgiving, run->workflow);
	return job->green && (run->newest || run->artifacts_attempt == run->attempt ||
			      fg_lesson_is_worth_a_look(cell, run));
}

/* Where no report names a failing test, the log is the only evidence. */
static bool needs_log(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		      const struct fg_ci_job *job)
{
	bool explained = false;

	for (size_t i = 0; i < run->artifacts.count; i++)
		explained |=
			run->artifacts.items[i].job == job && run->artifacts.items[i].failed.count;
	return job->red && fg_fetch_is_cell(fetcher, run, job) &&
	       (fetcher->settings->all || (!explained && fg_fetch_is_recent(fetcher, run)));
}

bool fg_fetch_settle(struct fg_fetcher *fetcher, struct fg_ci_run *run)
{
	struct fg_ci_job *jobs;

	run->settled = fg_fetch_list_jobs(fetcher, run);
	if (!run->settled)
		return false;
	jobs = run->jobs.items;
	for (size_t i = 0; i < run->jobs.count; i++)
		if (jobs[i].red && fg_fetch_wants_job(fetcher, &jobs[i]))
			run->settled &= fg_fetch_reports(fetcher, run, &jobs[i]);
	for (size_t i = 0; i < run->jobs.count; i++)
		if (!jobs[i].red && fg_fetch_wants_job(fetcher, &jobs[i]) &&
		    needs_other_report(fetcher, run, &jobs[i]))
			run->settled &= fg_fetch_reports(fetcher, run, &jobs[i]);
	for (size_t i = 0; i < run->jobs.count; i++)
		if (needs_log(fetcher, run, &jobs[i]))
			fg_fetch_log(fetcher, run, &jobs[i]);
	return run->settled;
}

/* After a stop it goes on without requests, to find the runs that earlier fetches settled. */
void fg_fetch_needs(struct fg_fetcher *fetcher)
{
	for (size_t i = 0; i < fetcher->runs.count; i++) {
		struct fg_ci_run *run = &fetcher->runs.items[i];
		char *doing = fg_format("run %zu of %zu", i + 1, fetcher->runs.count);

		fg_fetch_progress(fetcher, doing);
		free(doing);
		if (is_needed(fetcher, run))
			fg_fetch_settle(fetcher, run);
		else
			run->settled = true;
	}
}
