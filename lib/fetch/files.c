/* Downloads artifacts and logs, and looks inside the artifacts. */
#include "io/files.h"
#include "base/glob.h"
#include "base/sha256.h"
#include "fetch/fetcher.h"
#include "fetch/screened.h"
#include "reports/discover/walk.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

enum { FETCHES_TO_TRY = 3, FAILED_TESTS_KEPT = 50, GREEN_LOOKS = 2, MEGABYTE = 1 << 20 };

/* One file that is being copied. */
struct errand {
	struct fg_download *copy;
	char *what, *endpoint;
	const char *digest;
	bool optional; /* the verdicts are fair without it */
};

struct contents {
	struct fg_ci_artifact *artifact;
	long reports, results;
	bool retried, failed;
	char *damage;
};

char *fg_fetch_report_path(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			   const struct fg_ci_artifact *artifact)
{
	return fg_format("%s/raw/%s/artifact-%s", fetcher->store, run->id.text, artifact->id.text);
}

char *fg_fetch_log_path(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			const struct fg_ci_job *job)
{
	return fg_format("%s/raw/%s/job-%s.log", fetcher->store, run->id.text, job->id.text);
}

static size_t size_limit(const struct fg_fetcher *fetcher)
{
	return (size_t)FG_MIN(fetcher->settings->max_megabytes, MEGABYTE) * MEGABYTE;
}

static bool has_digest(const struct fg_buf *body, const char *digest)
{
	return !fg_starts_with(digest, "sha256:") ||
	       fg_equal(digest + strlen("sha256:"),
			fg_sha256(fg_buf_text(body), body->length, 64).hex);
}

static void say_too_large(struct fg_fetcher *fetcher, const char *topic, const char *what)
{
	fg_fetch_say_once(fetcher, topic,
			  "warning: skipped %s, which is over %ld MB; see --max-megabytes", what,
			  fetcher->settings->max_megabytes);
}

static struct fg_map *failed_files(struct fg_fetcher *fetcher, const struct errand *errand)
{
	return errand->optional ? &fetcher->skipped_files : &fetcher->put_off_files;
}

/* One bad file must neither stop the others nor hold its run back for ever. */
static void put_off(struct fg_fetcher *fetcher, const struct errand *errand)
{
	bool outage = ++fetcher->failures_in_a_row >= FG_OUTAGE;

	fg_map_adds(failed_files(fetcher, errand), errand->endpoint);
	if (outage && !errand->optional) {
		char *doing = fg_format("download %s", errand->what);

		fg_fetch_failed(fetcher, doing);
		free(doing);
	} else if (!outage && ++errand->copy->failures >= FETCHES_TO_TRY) {
		errand->copy->state = FG_COPY_GONE;
	}
	fetcher->put_off += !errand->optional && errand->copy->state == FG_COPY_UNTRIED;
	fg_fetch_say_once(fetcher, NULL, "warning: %s %s: %s",
			  errand->copy->state == FG_COPY_GONE ? "gave up on" : "cannot download",
			  errand->what, fetcher->reply.problem);
}

static void note_failure(struct fg_fetcher *fetcher, const struct errand *errand)
{
	const struct fg_github_reply *reply = &fetcher->reply;

	if (fg_github_is_gone(reply) || reply->http.too_large) {
		errand->copy->state = FG_COPY_GONE;
		if (reply->http.too_large)
			say_too_large(fetcher, NULL, errand->what);
	} else if (fg_github_is_transient(reply) && !reply->unsent) {
		put_off(fetcher, errand);
	} else {
		char *doing = fg_format("download %s", errand->what);

		fg_fetch_failed(fetcher, doing);
		free(doing);
	}
}

/* Returns whether the file is now in the reply, and at `path` unless that is NULL. */
static bool download(struct fg_fetcher *fetcher, const struct errand *errand, const char *path)
{
	const struct fg_buf *body = &fetcher->reply.http.body;

	if (fetcher->trouble || (errand->optional && fetcher->failures_in_a_row >= FG_OUTAGE) ||
	    fg_map_finds(&fetcher->put_off_files, errand->endpoint) != FG_NONE ||
	    fg_map_finds(failed_files(fetcher, errand), errand->endpoint) != FG_NONE)
		return false;
	for (int tries = 0; tries < 2; tries++) {
		if (!fg_github_download(fetcher->github, errand->endpoint, size_limit(fetcher),
					&fetcher->reply)) {
			note_failure(fetcher, errand);
			return false;
		}
		fetcher->failures_in_a_row = 0;
		if (has_digest(body, errand->digest)) {
			if (path)
				fg_replace_file(path, fg_buf_text(body), body->length);
			return true;
		}
	}
	errand->copy->state = FG_COPY_SPOILT;
	fg_fetch_say_once(fetcher, NULL, "warning: skipped %s: it does not match its digest",
			  errand->what);
	return false;
}

static void on_report(void *context, struct fg_results *report, const char *path, const char *below)
{
	struct contents *contents = context;
	fg_strings *failed = &contents->artifact->failed;

	(void)path, (void)below;
	contents->reports++;
	contents->results += (long)report->results.count;
	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];
		const char *test = fg_results_text(report, result->test);

		contents->retried |= result->try > 1;
		contents->failed |= fg_result_failed(result);
		if (fg_result_failed(result) && failed->count < FAILED_TESTS_KEPT &&
		    !fg_strings_have(failed, test))
			fg_strings_add(failed, test);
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

/* The rule of lib/stats/history/timeline.c, by which fg-stats infers no pass in such a workflow. */
static void note_forgiving(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			   const struct contents *contents)
{
	if (run->untrusted || fg_strings_have(&fetcher->forgiving, run->workflow) ||
	    !(contents->retried || (contents->failed && contents->artifact->job->green)))
		return;
	fg_strings_add(&fetcher->forgiving, run->workflow);
	fetcher->learnt = true;
	fg_fetch_save_state(fetcher);
	if (!fetcher->settings->all)
		fg_fetch_say_once(fetcher, NULL,
				  "in %s a job can be green though a test failed, so all its "
				  "reports on the mainline are needed",
				  run->workflow);
}

static void own_up_to_guess(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			    const struct fg_ci_artifact *artifact)
{
	const struct fg_ci_job *job = artifact->job;
	bool by_time = artifact->pairing == FG_PAIRED_BY_TIME;

	if (job->twin)
		fg_fetch_say_once(fetcher, "twin",
				  "several jobs are named '%s', so their cells are numbered in "
				  "order, as in %s; give each a name of its own",
				  job->title, job->name.cell);
	if (artifact->pairing == FG_PAIRED_SURELY || run->untrusted ||
	    (!by_time &&
	     fg_fetch_lesson(fetcher, run, FG_OF_FAMILY, artifact->family)->has_reports))
		return;
	fg_fetch_say_once(fetcher, by_time ? "by time" : artifact->family,
			  "guessed from %s that artifact '%s' holds the reports of job '%s', "
			  "cell %s; --job-artifact and --job-cell say otherwise",
			  by_time ? "its time alone" : "its name and time", artifact->name,
			  job->title, job->name.cell);
}

static void inspect(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		    struct fg_ci_artifact *artifact, const char *path, const char *what)
{
	struct contents contents = { .artifact = artifact };

	fg_walk(&(struct fg_walk){ on_report, on_bad, &contents, NULL, NULL }, path);
	if (contents.damage)
		fg_fetch_say_once(fetcher, NULL, "warning: %s %s: %s",
				  contents.results ? "cannot read part of" : "skipped", what,
				  contents.damage);
	if (contents.results) {
		artifact->copy.state = FG_COPY_TAKEN;
		fetcher->reports++;
		own_up_to_guess(fetcher, run, artifact);
		note_forgiving(fetcher, run, &contents);
	} else {
		artifact->copy.state =
			contents.damage || contents.reports ? FG_COPY_SPOILT : FG_COPY_NO_REPORT;
		fg_store_remove(path);
	}
	free(contents.damage);
}

/* Saves what became of the errand, and returns whether that is final. */
static bool finish(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		   struct errand *errand, struct fg_download before)
{
	if (errand->copy->state != before.state || errand->copy->failures != before.failures)
		fg_fetch_save_run(fetcher, run);
	free(errand->what);
	free(errand->endpoint);
	return errand->copy->state != FG_COPY_UNTRIED;
}

/* Beside reports that are being found, a large artifact of another kind is just a build. */
static bool is_missed(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		      const struct fg_ci_artifact *artifact)
{
	return fg_fetch_lesson(fetcher, run, FG_OF_FAMILY, artifact->family)->has_reports ||
	       !fg_fetch_lesson(fetcher, run, FG_OF_WORKFLOW, "")->has_reports;
}

/* Off the mainline, a run is evidence only once it has been re-run. */
static struct errand errand_for(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
				struct fg_ci_artifact *artifact)
{
	bool evidence = run->mainline || run->attempt > 1 || fetcher->settings->all;

	return (struct errand){ &artifact->copy,
				fg_format("artifact '%s' of run %s", artifact->name, run->id.text),
				fg_format("actions/artifacts/%s/zip", artifact->id.text),
				artifact->digest, fetcher->optional || !evidence };
}

static bool take_artifact(struct fg_fetcher *fetcher, struct fg_ci_run *run,
			  struct fg_ci_artifact *artifact)
{
	struct errand errand = errand_for(fetcher, run, artifact);
	char *path = fg_fetch_report_path(fetcher, run, artifact);
	struct fg_download before = artifact->copy;
	bool oversized = (size_t)artifact->size > size_limit(fetcher);

	/* It stays untried, for a higher limit to take. */
	if (oversized && run->fresh && is_missed(fetcher, run, artifact))
		say_too_large(fetcher, artifact->name, errand.what);
	else if (!oversized && download(fetcher, &errand, path))
		inspect(fetcher, run, artifact, path, errand.what);
	fg_fetch_learn(fetcher, run, artifact);
	free(path);
	return finish(fetcher, run, &errand, before) || oversized;
}

static bool may_hold_reports(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			     const struct fg_ci_artifact *artifact, bool known_kinds_only)
{
	const struct fg_lesson *family =
		fg_fetch_lesson(fetcher, run, FG_OF_FAMILY, artifact->family);

	if (fg_artifact_is_screen(artifact))
		return false;
	if (fetcher->settings->artifacts.count)
		return fg_glob_find(&fetcher->settings->artifacts, artifact->name);
	if (family->has_reports || known_kinds_only)
		return family->has_reports;
	/* Red jobs that died before their tests prove nothing about a kind of artifact. */
	return fg_lesson_is_worth_a_look(family, run) ||
	       (artifact->job->red && family->green_misses < GREEN_LOOKS &&
		!fg_ci_job_has(run, artifact->job, FG_COPY_TAKEN));
}

static void own_up_to_strays(struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	const struct fg_fetch_settings *settings = fetcher->settings;

	for (size_t i = 0; i < run->artifacts.count; i++) {
		const struct fg_ci_artifact *artifact = &run->artifacts.items[i];

		if (!artifact->job && !fg_artifact_is_screen(artifact) &&
		    !settings->artifact_rules.count && run->jobs.count &&
		    (!settings->artifacts.count ||
		     fg_glob_find(&settings->artifacts, artifact->name)))
			fg_fetch_say_once(
				fetcher, "stray",
				"warning: cannot tell which job uploaded artifact '%s' of "
				"run %s, so it is left out; see --job-artifact",
				artifact->name, run->id.text);
	}
}

bool fg_fetch_reports(struct fg_fetcher *fetcher, struct fg_ci_run *run,
		      const struct fg_ci_job *job)
{
	bool listed = run->artifacts_attempt == run->attempt, done = true;

	if (!fg_fetch_list_artifacts(fetcher, run))
		return false;
	if (!listed)
		own_up_to_strays(fetcher, run);
	for (int known_kinds_only = 1; known_kinds_only >= 0; known_kinds_only--)
		for (size_t i = 0; i < run->artifacts.count; i++) {
			struct fg_ci_artifact *artifact = &run->artifacts.items[i];

			if (artifact->job == job && artifact->copy.state == FG_COPY_UNTRIED &&
			    may_hold_reports(fetcher, run, artifact, known_kinds_only))
				done &= take_artifact(fetcher, run, artifact);
		}
	return done;
}

void fg_fetch_screen(struct fg_fetcher *fetcher, struct fg_ci_run *run,
		     struct fg_ci_artifact *artifact)
{
	if (artifact->copy.state != FG_COPY_UNTRIED)
		return;
	struct errand errand = errand_for(fetcher, run, artifact);
	struct fg_download before = artifact->copy;
	char *path = fg_format("%s/screened/new/%s.jsonl", fetcher->store, artifact->id.text);
	struct fg_buf lines = { 0 };

	if (download(fetcher, &errand, NULL)) {
		const char *problem = fg_screened_read(&lines, &fetcher->reply.http.body, run,
						       artifact, fetcher->web_url);

		artifact->copy.state = FG_COPY_NO_REPORT;
		if (problem)
			fg_fetch_say_once(fetcher, NULL, "warning: skipped %s: %s", errand.what,
					  problem);
		else
			fg_replace_file(path, lines.data, lines.length);
	}
	finish(fetcher, run, &errand, before);
	fg_buf_release(&lines);
	free(path);
}

bool fg_fetch_log(struct fg_fetcher *fetcher, struct fg_ci_run *run, struct fg_ci_job *job)
{
	if (job->log.state != FG_COPY_UNTRIED)
		return true;
	struct errand errand = {
		&job->log, fg_format("the log of job '%s' of run %s", job->title, run->id.text),
		fg_format("actions/jobs/%s/logs", job->id.text), "", true
	};
	char *path = fg_fetch_log_path(fetcher, run, job);
	struct fg_download before = job->log;

	if (download(fetcher, &errand, path)) {
		job->log.state = FG_COPY_TAKEN;
		fetcher->logs++;
	}
	free(path);
	return finish(fetcher, run, &errand, before);
}
