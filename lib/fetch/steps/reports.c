/*
 * Downloads the test reports of one job: it picks the artifacts that may hold some, looks inside
 * each, and keeps those that do. What it finds updates the hints of fetch/context/report_hints.h.
 */
#include "fetch/steps/steps.h"

#include "base/glob.h"
#include "fetch/context/run_files.h"
#include "io/files.h"
#include "reports/discover/walk.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

enum { FAILED_TESTS_KEPT = 50, GREEN_CHECKS = 2 };

/* What one artifact holds. */
struct contents {
	struct fg_arena *arena;
	fg_text_list failed_tests;
	long reports, results;
	bool retried, failed, replayed, incomplete;
	struct fg_replays *replays;
	const char *run;
	fg_time started; /* when its job did */
	char *damage;	 /* the first problem, or NULL */
	char *unread;	 /* the first file that looks like a report and is not read, or NULL */
};

static void on_report(void *context, struct fg_results *report, const char *path, const char *below)
{
	struct contents *contents = context;
	fg_text_list *failed = &contents->failed_tests;
	struct fg_report_id id = fg_report_id_of(report, path, FG_RUN_GIVEN, 0);

	contents->replayed |=
		report->results.count && fg_replays_check(contents->replays, &id, contents->run);
	/* The run that wrote it may not be among those downloaded. A day allows for any zone. */
	contents->replayed |=
		report->time != FG_NO_TIME && report->time + FG_DAY < contents->started;
	if (report->format != FG_UNKNOWN_FORMAT)
		contents->reports++;
	else if (!contents->unread)
		contents->unread = fg_strdup(below ? below : fg_file_name(path));
	contents->incomplete |= report->incomplete;
	contents->results += (long)report->results.count;
	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];
		const char *test = fg_results_text(report, result->test);

		contents->replayed |= result->source == FG_CACHED;
		contents->retried |= result->try > 1;
		contents->failed |= fg_result_failed(result);
		if (fg_result_failed(result) && failed->count < FAILED_TESTS_KEPT &&
		    !fg_text_list_has(*failed, test))
			FG_LIST_ADD(contents->arena, *failed,
				    fg_arena_strdup(contents->arena, test));
	}
	fg_results_release(report);
}

static void on_bad(void *context, const char *path, long line, const char *problem)
{
	struct contents *contents = context;

	(void)path, (void)line;
	if (!contents->damage && !strstr(problem, "no test report"))
		contents->damage = fg_strdup(problem);
}

static struct fg_fetch_hint hint_for_kind(const struct fg_fetch_session *session,
					  const struct fg_ci_run *run,
					  const struct fg_ci_artifact *artifact)
{
	return fg_fetch_hint(&session->hints, run, FG_HINT_ARTIFACT_KIND, artifact->kind);
}

/* fg-stats infers no passes in such a workflow, so its green reports become required. */
static void note_lenient_workflow(struct fg_fetch_session *session, const struct fg_ci_run *run,
				  const char *why)
{
	if (run->untrusted || fg_strings_have(&session->state.masking_workflows, run->workflow))
		return;
	fg_strings_add(&session->state.masking_workflows, run->workflow);
	session->hints.changed = true;
	fg_fetch_state_save(&session->state, session->store);
	if (!fg_fetch_takes_every_report(session))
		fg_fetch_warn(session, NULL,
			      "in %s a job can be green though a test %s, so all its "
			      "reports on the mainline are needed",
			      *run->workflow ? run->workflow : "this project", why);
}

static void warn_of_guesses(struct fg_fetch_session *session, const struct fg_ci_run *run,
			    const struct fg_ci_artifact *artifact)
{
	const struct fg_ci_job *job = artifact->job;
	bool by_time = artifact->match == FG_CI_MATCH_BY_TIME;

	if (job->duplicate)
		fg_fetch_warn(session, "duplicate",
			      "several jobs are named '%s', so their cells are numbered in "
			      "order, as in %s; give each a name of its own",
			      job->name, job->cell);
	if (artifact->match == FG_CI_MATCH_CERTAIN || run->untrusted ||
	    (!by_time && hint_for_kind(session, run, artifact).has_reports))
		return;
	fg_fetch_warn(session, by_time ? "by time" : artifact->kind,
		      "guessed from %s that artifact '%s' holds the reports of job '%s', "
		      "cell %s; --job-artifact and --job-cell say otherwise",
		      by_time ? "its time alone" : "its name and time", artifact->name, job->name,
		      job->cell);
}

/* Puts the artifact that has just been downloaded into the store, if it holds results. */
static void keep_if_report(struct fg_fetch_session *session, const struct fg_ci_run *run,
			   struct fg_ci_artifact *artifact, const char *label)
{
	const struct fg_buf *bytes = &session->bytes;
	char *path = fg_fetch_artifact_path(session->store, run, artifact);
	struct contents contents = { .arena = &session->arena,
				     .replays = &session->replays,
				     .run = run->id.text,
				     .started = artifact->job->started };

	if (artifact->whole_job)
		fg_fetch_keep_screened(session, run, artifact);
	fg_replace_file(path, fg_buf_text(bytes), bytes->length);
	fg_walk(&(struct fg_walk){ .found = on_report, .bad = on_bad, .context = &contents }, path);
	artifact->failed_tests = contents.failed_tests;
	artifact->partly_read = contents.damage || contents.incomplete;
	if (contents.damage)
		fg_fetch_warn(session, NULL, "warning: %s %s: %s",
			      contents.results ? "cannot read part of" : "skipped", label,
			      contents.damage);
	/* An artifact with results is kept, and fg-junit2tsv then names what it cannot read. */
	if (contents.unread && !contents.results)
		fg_fetch_warn(session, artifact->kind,
			      "warning: skipped %s: %s looks like a test report, in an unknown "
			      "format; see flakeguard-reports(5)",
			      label, contents.unread);
	else if (artifact->expects_report && !contents.reports && !contents.damage &&
		 !run->untrusted)
		fg_fetch_warn(session, artifact->kind,
			      "warning: %s lacks the job's test report; upload that with %s", label,
			      session->source->how_to_upload);
	if (contents.results) {
		artifact->download.state = FG_CI_DOWNLOADED;
		session->reports++;
		warn_of_guesses(session, run, artifact);
		if (contents.retried || (contents.failed && artifact->job->green))
			note_lenient_workflow(session, run, "failed");
		else if (contents.replayed)
			note_lenient_workflow(session, run, "was replayed from a cache");
	} else {
		artifact->download.state =
			contents.damage || contents.reports ? FG_CI_DAMAGED : FG_CI_NO_REPORT;
		fg_store_remove(path);
	}
	fg_fetch_save_run(session->store, run);
	free(contents.damage);
	free(contents.unread);
	free(path);
}

/* If the workflow's reports are being found elsewhere, a large artifact is probably a build. */
static bool is_worth_a_size_warning(const struct fg_fetch_session *session,
				    const struct fg_ci_run *run,
				    const struct fg_ci_artifact *artifact)
{
	return run->newly_listed &&
	       (hint_for_kind(session, run, artifact).has_reports ||
		!fg_fetch_hint(&session->hints, run, FG_HINT_WORKFLOW, "").has_reports);
}

bool fg_fetch_artifact(struct fg_fetch_session *session, const struct fg_ci_run *run,
		       struct fg_ci_artifact *artifact, bool optional)
{
	/* Off the mainline, a run is evidence only once it has been re-run. */
	bool evidence = run->mainline || run->attempt > 1 || fg_fetch_takes_every_report(session);
	/* An oversized artifact stays untried, so that a higher limit can take it later. */
	bool oversized = (size_t)artifact->size > fg_fetch_size_limit(session);
	char *label = fg_fetch_artifact_label(run, artifact);

	if (oversized && is_worth_a_size_warning(session, run, artifact))
		fg_fetch_warn_too_large(session, artifact->name, label);
	else if (!oversized &&
		 fg_fetch_download_artifact(session, run, artifact, optional || !evidence))
		keep_if_report(session, run, artifact, label);
	fg_fetch_hints_note_artifact(&session->hints, run, artifact);
	free(label);
	return oversized || artifact->download.state != FG_CI_NOT_TRIED;
}

static bool may_hold_reports(const struct fg_fetch_session *session, const struct fg_ci_run *run,
			     const struct fg_ci_artifact *artifact, bool known_kinds_only)
{
	const fg_strings *globs = &session->settings->artifacts;
	struct fg_fetch_hint hint = hint_for_kind(session, run, artifact);

	if (fg_fetch_is_screened_artifact(artifact))
		return false;
	if (fg_starts_with(artifact->id.text, FG_CI_TEST_REPORT))
		return true;
	if (globs->count)
		return fg_glob_find(globs, artifact->name);
	if (hint.has_reports || known_kinds_only)
		return hint.has_reports;
	/* Misses in red jobs prove little, since those may have died before their tests ran. */
	return fg_fetch_hint_is_worth_checking(hint, run) ||
	       (artifact->job->red && hint.green_misses < GREEN_CHECKS &&
		!fg_ci_job_has(run, artifact->job, FG_CI_DOWNLOADED));
}

static void warn_of_unmatched(struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	const fg_strings *globs = &session->settings->artifacts;

	if (session->settings->artifact_rules.count || !run->jobs.count)
		return;
	for (size_t i = 0; i < run->artifacts.count; i++) {
		const struct fg_ci_artifact *artifact = &run->artifacts.items[i];

		if (!artifact->job && !fg_fetch_is_screened_artifact(artifact) &&
		    (!globs->count || fg_glob_find(globs, artifact->name)))
			fg_fetch_warn(session, "unmatched",
				      "warning: cannot tell which job uploaded artifact '%s' of "
				      "run %s, so it is left out; see --job-artifact",
				      artifact->name, run->id.text);
	}
}

bool fg_fetch_reports(struct fg_fetch_session *session, struct fg_ci_run *run,
		      const struct fg_ci_job *job, bool optional)
{
	bool was_listed = run->artifacts_attempt == run->attempt, done = true;

	if (!fg_fetch_list_artifacts(session, run))
		return false;
	if (!was_listed)
		warn_of_unmatched(session, run);
	/* Kinds that are known to hold reports go first, as finding one may spare us the others. */
	for (int known_kinds_only = 1; known_kinds_only >= 0; known_kinds_only--)
		for (size_t i = 0; i < run->artifacts.count; i++) {
			struct fg_ci_artifact *artifact = &run->artifacts.items[i];

			if (artifact->job == job && artifact->download.state == FG_CI_NOT_TRIED &&
			    may_hold_reports(session, run, artifact, known_kinds_only))
				done &= fg_fetch_artifact(session, run, artifact, optional);
		}
	return done;
}
