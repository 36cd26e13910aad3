/*
 * Prints the output of fg-fetch: a manifest, which is a TSV table with a row for each job and
 * report. flakeguard-observations(5) describes its columns.
 */
#include "fetch/steps/steps.h"

#include "fetch/context/run_files.h"
#include "io/files.h"
#include "io/tsv.h"
#include "records/observation.h"
#include "records/problem.h"

#include <stdlib.h>

static bool is_new(const struct fg_fetch_session *session, const struct fg_ci_run *run,
		   const struct fg_ci_job *job, const char *path)
{
	return (session->settings->reprint || !fg_fetch_is_stored(session, run, job, path)) &&
	       (!*path || fg_exists(path));
}

void fg_fetch_print_header(FILE *out)
{
	struct fg_buf header = { 0 };

	fg_table_header(&header, fg_manifest_columns);
	fputs(fg_buf_text(&header), out);
	fg_buf_release(&header);
}

void fg_fetch_print_row(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *report, const char *log, FILE *out)
{
	/* A first attempt takes the run's time, so that a queue cannot reorder commits. */
	struct fg_time_text time = fg_time_text(job->attempt > 1 ? job->started : run->created);
	char *attempt = fg_format("%ld", job->attempt);
	const char *values[FG_MANIFEST_COLUMNS] = {
		[FG_COL_REPO] = session->source->project,
		[FG_COL_WORKFLOW] = run->workflow,
		[FG_COL_RUN] = run->id.text,
		[FG_COL_ATTEMPT] = attempt,
		[FG_COL_TIME] = time.text,
		[FG_COL_EVENT] = run->event,
		[FG_COL_BRANCH] = run->branch,
		[FG_COL_COMMIT] = run->commit,
		[FG_COL_CELL] = job->cell,
		[FG_COL_FORK] = run->untrusted ? "1" : "",
		[FG_COL_URL] = job->url,
		[FG_COL_CONCLUSION] = job->conclusion,
		[FG_COL_PATH] = report,
		[FG_COL_LOG] = log,
	};
	struct fg_buf line = { 0 };

	for (size_t i = 0; i < FG_MANIFEST_COLUMNS; i++) {
		fg_buf_adds(&line, i ? "\t" : "");
		fg_tsv_escape(&line, values[i]);
	}
	fprintf(out, "%s\n", fg_buf_text(&line));
	fg_buf_release(&line);
	free(attempt);
}

void fg_fetch_print_job(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			const struct fg_ci_job *job, FILE *out)
{
	char *log_path = fg_fetch_log_path(session->store, run, job);
	const char *log = job->log.state == FG_CI_DOWNLOADED && fg_exists(log_path) ? log_path : "";
	bool printed = false;

	for (size_t i = 0; i < run->artifacts.count; i++) {
		const struct fg_ci_artifact *artifact = &run->artifacts.items[i];

		if (artifact->job != job || artifact->download.state != FG_CI_DOWNLOADED)
			continue;
		char *path = fg_fetch_artifact_path(session->store, run, artifact);

		if (is_new(session, run, job, path)) {
			fg_fetch_print_row(session, run, job, path, log, out);
			printed = true;
		}
		free(path);
	}
	/* Given a green job with no report, fg-stats would infer passes. We know better here. */
	bool misleading = job->green &&
			  (session->source->has_builds || fg_ci_job_has(run, job, FG_CI_DAMAGED));

	if (!printed && !misleading && is_new(session, run, job, log))
		fg_fetch_print_row(session, run, job, "", log, out);
	free(log_path);
}

static bool has_report(const struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->artifacts.count; i++)
		if (run->artifacts.items[i].download.state == FG_CI_DOWNLOADED)
			return true;
	return false;
}

static bool has_red_test_job(const struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->jobs.count; i++)
		if (run->jobs.items[i].red &&
		    fg_fetch_is_test_job(session, run, &run->jobs.items[i]))
			return true;
	return false;
}

/*
 * Artifacts often expire before their runs. Before a workflow's oldest report, passes would be
 * inferred while failures went unseen, and every old flake would look like a new regression. So
 * this marks the newest red run that is older than that report, and all runs before it, so that
 * their green jobs are left out. The caller frees the array, which has a flag for each run.
 */
static bool *find_expired(const struct fg_fetch_session *session)
{
	size_t count = session->runs.count;
	struct workflow {
		size_t oldest_report; /* that run's index plus one, or 0 */
		bool seen_red;
	} *by_workflow = fg_alloc(count + 1, sizeof(*by_workflow));
	bool *expired = fg_alloc(count + 1, sizeof(*expired));
	struct fg_map workflows = { 0 };

	for (size_t i = 0; i < count; i++)
		if (session->runs.items[i].mainline && has_report(&session->runs.items[i]))
			by_workflow[fg_map_adds(&workflows, session->runs.items[i].workflow)]
				.oldest_report = i + 1;
	for (size_t i = 0; i < count; i++) {
		const struct fg_ci_run *run = &session->runs.items[i];
		struct workflow *workflow = &by_workflow[fg_map_adds(&workflows, run->workflow)];

		if (run->mainline && i >= workflow->oldest_report)
			expired[i] = workflow->seen_red |= has_red_test_job(session, run);
	}
	fg_map_release(&workflows);
	free(by_workflow);
	return expired;
}

void fg_fetch_print_manifest(const struct fg_fetch_session *session, FILE *out)
{
	bool *expired = find_expired(session), any_report = false;

	fg_fetch_print_header(out);
	for (size_t i = session->runs.count; i--;) {
		const struct fg_ci_run *run = &session->runs.items[i];

		any_report |= has_report(run) || run->counted;
		for (size_t j = 0; run->complete && !run->counted && j < run->jobs.count; j++) {
			const struct fg_ci_job *job = &run->jobs.items[j];

			if (fg_fetch_is_test_job(session, run, job) && !(expired[i] && job->green))
				fg_fetch_print_job(session, run, job, out);
		}
	}
	if (!any_report && session->runs.count && !session->stopped && !session->postponed)
		fg_problem(NULL,
			   "warning: found no test report in the artifacts of %zu run%s; upload "
			   "them with %s",
			   session->runs.count, fg_plural((long)session->runs.count),
			   session->source->how_to_upload);
	free(expired);
}
