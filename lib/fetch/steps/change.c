/*
 * fg-fetch --run, for fg-comment(1): copies what is needed to judge one commit of a change.
 *
 * It takes the newest run of every workflow on that commit, not only the run that was named. So the
 * comment depends neither on which workflow ended last nor on what an earlier comment said.
 */
#include "fetch/steps/steps.h"

#include "fetch/context/run_files.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "records/mainline.h"

#include <stdlib.h>
#include <string.h>

/* How far back to follow a red mainline, and the requests after which only its newest run is taken.
 */
enum { MAINLINE_RUNS = 5, MAINLINE_REQUESTS = 60 };

/* Other events, such as a schedule, name a commit without being about it. */
static bool is_beside(const struct fg_ci_run *run, const struct fg_ci_run *named)
{
	return fg_equal(run->head.repository, named->head.repository) &&
	       fg_equal(run->head.branch, named->head.branch) &&
	       (run->pull_request || FG_EQUALS_ANY(run->event, "push", named->event));
}

static void add_if_newest(struct fg_fetch_session *session, struct fg_ci_run run)
{
	run.untrusted = run.from_fork || run.indirect;
	if (fg_equal(run.conclusion, "skipped") ||
	    !fg_fetch_admits_workflow(session->settings, &run))
		return;
	for (size_t i = 0; i < session->runs.count; i++) {
		struct fg_ci_run *other = &session->runs.items[i];

		if (run.child || other->child ? fg_equal(other->id.text, run.id.text)
					      : fg_equal(other->workflow, run.workflow) &&
							fg_equal(other->event, run.event)) {
			if (fg_natural_compare(run.id.text, other->id.text) > 0)
				*other = run;
			return;
		}
	}
	FG_LIST_ADD(&session->arena, session->runs, run);
}

static int by_workflow(const void *left, const void *right)
{
	const struct fg_ci_run *a = left, *b = right;
	int order = strcmp(a->workflow, b->workflow);

	if (!order)
		order = strcmp(a->event, b->event);
	return order ? order : fg_natural_compare(a->id.text, b->id.text);
}

static bool list_runs(struct fg_fetch_session *session, struct fg_ci_run *named)
{
	const struct fg_ci_source *source = session->source;
	fg_ci_runs listed = { 0 };

	if (!source->get_run(source->self, session->settings->run, named, &session->error))
		return fg_fetch_stop(session, "read run %s", session->settings->run);
	if (!source->list_runs_of_commit(source->self, named->head.commit, &listed,
					 &session->error))
		return fg_fetch_stop(session, "list the runs of commit %s", named->head.commit);
	/* It goes first, since the list may lag behind. */
	add_if_newest(session, *named);
	for (size_t i = 0; i < listed.count; i++)
		if (is_beside(&listed.items[i], named))
			add_if_newest(session, listed.items[i]);
	if (!session->runs.count)
		fg_warn("no run of that commit is left to judge; check --only-workflow");
	FG_SORT(session->runs, by_workflow);
	return true;
}

static bool is_red_in_some_attempt(const struct fg_ci_run *run, const char *cell)
{
	for (size_t i = 0; i < run->jobs.count; i++)
		if (run->jobs.items[i].red && fg_equal(run->jobs.items[i].cell, cell))
			return true;
	return false;
}

static bool has_job_to_judge(const struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->jobs.count; i++)
		if (run->jobs.items[i].red && fg_fetch_admits_job(session, &run->jobs.items[i]))
			return true;
	return false;
}

/* Passes in the other green jobs are inferred, so --samples of their reports will do. */
static void download(struct fg_fetch_session *session, struct fg_ci_run *run)
{
	long samples = session->settings->samples;

	for (size_t i = 0; i < run->jobs.count; i++) {
		struct fg_ci_job *job = &run->jobs.items[i];

		if (!fg_fetch_admits_job(session, job))
			continue;
		if (is_red_in_some_attempt(run, job->cell)) {
			fg_fetch_reports(session, run, job, false);
		} else if (job->green && samples > 0) {
			fg_fetch_reports(session, run, job, true);
			samples -= fg_ci_job_has(run, job, FG_CI_DOWNLOADED);
		}
		if (job->red && !fg_ci_job_has_failed_tests(run, job))
			fg_fetch_download_log(session, run, job);
	}
}

static bool is_missing_report(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			      const struct fg_ci_artifact *artifact)
{
	enum fg_ci_download_state state = artifact->download.state;

	return (state == FG_CI_NOT_TRIED || state == FG_CI_UNAVAILABLE) &&
	       fg_fetch_hint(&session->hints, run, FG_HINT_ARTIFACT_KIND, artifact->kind)
		       .has_reports;
}

/* A green job with no report at all is left out, as it may run no tests. */
static void print_jobs(const struct fg_fetch_session *session, const struct fg_ci_run *run,
		       FILE *out)
{
	for (size_t i = 0; i < run->jobs.count; i++) {
		const struct fg_ci_job *job = &run->jobs.items[i];
		bool wanted = is_red_in_some_attempt(run, job->cell) ||
			      fg_ci_job_has(run, job, FG_CI_DOWNLOADED);

		for (size_t j = 0; job->green && j < run->artifacts.count; j++)
			wanted |= run->artifacts.items[j].job == job &&
				  is_missing_report(session, run, &run->artifacts.items[j]);
		if (wanted && fg_fetch_admits_job(session, job))
			fg_fetch_print_job(session, run, job, out);
	}
}

/*
 * The store is only as new as the last sweep, and the mainline may have broken since. So this goes
 * back through its runs of the same workflow, to one that was green or that the store has.
 */
static void add_mainline(struct fg_fetch_session *session, const struct fg_ci_run *judged,
			 const char *branch, FILE *out)
{
	const struct fg_ci_source *source = session->source;
	long before = source->requests(source->self), taken = 0;
	fg_ci_runs runs = { 0 };

	if (!source->list_runs_before(source->self, judged, branch, &runs, &session->error))
		fg_fetch_stop(session, "list the runs of %s", branch);
	for (size_t i = 0; i < runs.count && taken < MAINLINE_RUNS; i++) {
		struct fg_ci_run *run = &runs.items[i];

		if (run->from_fork || fg_equal(run->id.text, judged->id.text) ||
		    fg_equal(run->conclusion, "cancelled") ||
		    fg_run_kind_of(branch, run->event, run->branch) != FG_RUN_MAINLINE)
			continue;
		if (fg_fetch_is_run_stored(session, run) || !fg_fetch_list_jobs(session, run))
			break;
		download(session, run);
		print_jobs(session, run, out);
		taken++;
		if (run->green || source->requests(source->self) - before > MAINLINE_REQUESTS)
			break;
	}
}

/* Each run has a manifest of its own, so that none is taken for the history of another. */
static void write_manifest(struct fg_fetch_session *session, struct fg_ci_run *run,
			   const char *branch)
{
	char *path = fg_format("%s/%s.tsv", session->store, run->id.text), *text = NULL;
	size_t length = 0;
	FILE *out = fg_allocated(open_memstream(&text, &length));

	download(session, run);
	fg_fetch_print_header(out);
	print_jobs(session, run, out);
	if (!run->green)
		add_mainline(session, run, branch, out);
	fclose(out);
	fg_replace_file(path, text, length);
	free(text);
	free(path);
}

static struct fg_change_run describe(struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	struct fg_change_run described = { .run = run->id.text,
					   .name = run->name,
					   .url = run->url,
					   .attempt = run->attempt,
					   .conclusion = run->conclusion };

	for (size_t i = 0; i < run->jobs.count; i++) {
		const struct fg_ci_job *job = &run->jobs.items[i];
		struct fg_change_job item = { .name = job->name,
					      .cell = job->cell,
					      .url = job->url,
					      .attempt = job->attempt,
					      .green = job->green || (job->red && job->may_fail),
					      .red = job->red && !job->may_fail,
					      .ignored = !fg_fetch_admits_job(session, job) };

		/* A test that failed earlier in a job does not explain why it hung. */
		item.partial = fg_equal(job->conclusion, "timed_out") &&
			       fg_ci_job_has_failed_tests(run, job);
		for (size_t j = 0; job->red && j < run->artifacts.count; j++) {
			const struct fg_ci_artifact *artifact = &run->artifacts.items[j];

			item.partial |= artifact->job == job &&
					(artifact->partly_read ||
					 artifact->download.state == FG_CI_DAMAGED ||
					 is_missing_report(session, run, artifact));
		}
		FG_LIST_ADD(&session->arena, described.jobs, item);
	}
	return described;
}

void fg_fetch_change(struct fg_fetch_session *session, const char *default_branch)
{
	const char *named_mainline = session->settings->branch;
	/* The service can be asked for the runs of one branch, but not of a list or a glob. */
	bool one_name = named_mainline && *named_mainline && !strpbrk(named_mainline, ", *?[");
	const char *branch = one_name ? named_mainline : default_branch;
	struct fg_change_record change = { .mainline = named_mainline && *named_mainline
							       ? named_mainline
							       : default_branch };
	struct fg_ci_run named;
	bool store_read = false;

	if (!list_runs(session, &named))
		return;
	change.head = named.head;
	for (size_t i = 0; i < session->runs.count; i++) {
		struct fg_ci_run *run = &session->runs.items[i];

		fg_fetch_disambiguate_branch(run, change.mainline, &session->arena);
		if ((!run->green || run->attempt > 1) && !store_read) {
			fg_fetch_read_stored_runs(session);
			store_read = true;
		}
		if ((!run->green || run->attempt > 1) && !fg_fetch_list_jobs(session, run))
			return;
		if (has_job_to_judge(session, run))
			write_manifest(session, run, branch);
		FG_LIST_ADD(&session->arena, change.runs, describe(session, run));
	}
	if (session->stopped || session->postponed)
		return;
	cJSON *record = fg_record_new("change");

	fg_schema_write(&fg_change_record_schema, &change, record);
	fg_jsonl_print(record);
	cJSON_Delete(record);
}
