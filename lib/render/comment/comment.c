#include "render/comment/comment.h"

#include "render/record/reproduce.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How many of each are shown. The rest are counted. */
enum { IN_FULL = 3, LINES = 5, NAMES = 3, LIKE_FAILURES = 3 };

/* In bytes: the most of a job's name, and the room that is kept for our own words. */
enum { MAX_NAME = 100, RESERVE = 2000 };

struct writer {
	struct fg_buf *out;
	const struct fg_comment_content *content;
	const struct fg_findings *findings;
	size_t limit;
};

static void add_mainline(const struct writer *w)
{
	const char *name = w->findings->change->mainline;

	if (!*name || strpbrk(name, ", *?[") || strlen(name) > MAX_NAME)
		fg_buf_adds(w->out, "the mainline");
	else
		fg_sanitize_add(w->out, "", fg_md_text, name);
}

/* Adds "3 known flakes" and the like to the headline. The format takes the count and its "s". */
static bool add_count(struct fg_buf *out, size_t count, const char *format)
{
	if (!count)
		return false;
	fg_buf_adds(out, fg_ends_with(out->data, "# ") ? "" : ", ");
	fg_buf_addf(out, format, count, fg_plural((long)count));
	return true;
}

static void add_headline(const struct writer *w)
{
	const struct fg_findings *f = w->findings;
	struct fg_buf *out = w->out;
	size_t failing = 0;

	for (int kind = 0; kind < FG_FINDING_PASSED; kind++)
		failing += f->by_kind[kind].count;
	fg_buf_adds(out, "### ");
	if (!f->red_jobs && !failing)
		fg_buf_adds(out, f->without_result.count || !f->change->runs.count ? "No result"
				 : f->running.count ? "No failures so far"
						    : "Passed");
	add_count(out, f->by_kind[FG_FINDING_NEW].count, "%zu new failure%s");
	add_count(out, f->unjudged.count, "%zu red job%s not judged");
	add_count(out, f->by_kind[FG_FINDING_FLAKE].count, "%zu known flake%s");
	if (add_count(out, f->by_kind[FG_FINDING_BROKEN].count, "%zu already broken on "))
		add_mainline(w);
	add_count(out, f->by_kind[FG_FINDING_OUTAGE].count, "%zu outage%s");
	add_count(out, f->by_kind[FG_FINDING_PASSED].count,
		  "%zu flake%s that passed when run again");
	add_count(out, f->ignored.count, "%zu other red job%s");
	fg_md_end_paragraph(out);
}

/* Adds one name of a list, as a link. Returns false, having added nothing, if there is no room. */
static bool add_name(const struct writer *w, size_t index, const char *name, const char *url)
{
	size_t start = w->out->length;
	char *shown = fg_sanitize(*name ? name : "unnamed", MAX_NAME);

	fg_buf_adds(w->out, index ? ", " : "");
	fg_sanitize_link(w->out, shown, url);
	free(shown);
	return fg_md_keep_if_fits(w->out, start, w->limit);
}

static void add_rest(struct fg_buf *out, size_t shown, size_t count, const char *noun)
{
	if (shown < count)
		fg_buf_addf(out, shown ? " and %zu more %s%s" : "%zu %s%s", count - shown, noun,
			    fg_plural((long)(count - shown)));
}

static void add_jobs(const struct writer *w, fg_change_jobs jobs)
{
	size_t i = 0;

	while (i < FG_MIN(jobs.count, NAMES) &&
	       add_name(w, i, jobs.items[i]->name, jobs.items[i]->url))
		i++;
	add_rest(w->out, i, jobs.count, "job");
}

static void add_runs(const struct writer *w, fg_change_runs runs)
{
	size_t i = 0;

	while (i < FG_MIN(runs.count, NAMES) &&
	       add_name(w, i, runs.items[i]->name, runs.items[i]->url))
		i++;
	add_rest(w->out, i, runs.count, "run");
}

/* History never makes it certain, so the figure is never 0% or 100%. */
static void add_chance(struct fg_buf *out, double chance)
{
	long percent = lround(100 * chance);

	fg_buf_addf(out, " Chance that it is new: %s%ld%%.",
		    percent < 1	   ? "under "
		    : percent > 99 ? "over "
				   : "",
		    FG_MIN(FG_MAX(percent, 1), 99));
}

static void add_like_failures(struct fg_buf *out, const struct fg_failure_record *failure)
{
	size_t shown = 0;

	for (size_t i = 0; i < failure->seen.count && shown < LIKE_FAILURES; i++) {
		const struct fg_record_place *place = &failure->seen.items[i].place;

		if (!fg_is_web_url(place->url))
			continue;
		fg_buf_adds(out, shown++ ? ", " : " Like failures: ");
		fg_sanitize_link(out,
				 place->time == FG_NO_TIME ? place->run
							   : fg_date_text(place->time).text,
				 place->url);
	}
	fg_buf_adds(out, shown ? "." : "");
}

static void add_commit(struct fg_buf *out, const char *lead, const struct fg_record_place *place)
{
	char *name = fg_strndup(place->commit, FG_MIN(strlen(place->commit), 7));

	fg_buf_adds(out, lead);
	fg_sanitize_link(out, name, place->url);
	free(name);
}

static void add_range(struct fg_buf *out, const struct fg_failure_record *failure)
{
	if (!failure->has_first_bad || !*failure->first_bad.commit)
		return;
	bool bounded = failure->has_last_good && *failure->last_good.commit;

	if (bounded)
		add_commit(out, " It began between ", &failure->last_good);
	add_commit(out, bounded ? " and " : " It began at or before ", &failure->first_bad);
	fg_buf_addc(out, '.');
}

/* What failed and where, as a sentence. */
static void add_subject(const struct writer *w, const struct fg_comment_finding *finding)
{
	const char *test = finding->failure->test;

	if (*test)
		fg_sanitize_add(w->out, "", fg_md_code, test);
	else
		fg_buf_adds(w->out, "A failure with only a log");
	fg_buf_adds(w->out, finding->jobs.count ? " in " : "");
	add_jobs(w, finding->jobs);
	fg_buf_addc(w->out, '.');
}

static void add_reasons(struct fg_buf *out, const struct fg_failure_record *failure)
{
	fg_sanitize_add(out, *failure->why ? " " : "", fg_md_text, failure->why);
	add_range(out, failure);
	add_chance(out, failure->chance_new);
	add_like_failures(out, failure);
}

static void add_in_full(const struct writer *w, const struct fg_comment_finding *finding)
{
	const struct fg_failure_record *failure = finding->failure;
	struct fg_test_record test = { .test = failure->test, .file = failure->file };
	struct fg_buf *out = w->out, command = { 0 };
	char *message = fg_sanitize(failure->message, FG_MAX_PHRASE);

	fg_buf_adds(out, failure->chance_new >= 0.5 ? "**Probably new:** " : "**Possibly new:** ");
	add_subject(w, finding);
	add_reasons(out, failure);
	fg_md_end_paragraph(out);
	if (*message) {
		fg_md_block(out, message);
		fg_md_end_paragraph(out);
	}
	if (*test.test && fg_reproduce_command(&command, w->content->reproduce, &test) &&
	    fg_sanitize_is_intact(command.data) && !strpbrk(test.test, "\r\n")) {
		fg_buf_adds(out, *w->content->reproduce ? "To reproduce it:\n\n"
							: "To reproduce it, try:\n\n");
		fg_md_block(out, command.data);
		fg_md_end_paragraph(out);
	}
	fg_buf_release(&command);
	free(message);
}

/* A list of the findings, leaving out the `skipped` ones that `is_shown` marks. */
static void add_lines(const struct writer *w, enum fg_finding_kind kind, const bool *is_shown,
		      size_t skipped)
{
	fg_comment_finding_list findings = w->findings->by_kind[kind];
	struct fg_buf *out = w->out;
	size_t shown = 0;

	for (size_t i = 0; i < findings.count && shown < LINES; i++) {
		const struct fg_failure_record *failure = findings.items[i].failure;
		size_t start = out->length;

		if (is_shown && is_shown[i])
			continue;
		fg_buf_adds(out, "- ");
		add_subject(w, &findings.items[i]);
		if (!*failure->test && *failure->message) {
			fg_sanitize_add(out, " It says ", fg_md_code, failure->message);
			fg_buf_addc(out, '.');
		}
		if (kind != FG_FINDING_NEW && kind != FG_FINDING_PASSED)
			add_reasons(out, failure);
		fg_buf_addc(out, '\n');
		if (!fg_md_keep_if_fits(out, start, w->limit))
			break;
		shown++;
	}
	if (skipped + shown < findings.count)
		fg_buf_addf(out, "- %s%zu more\n", shown ? "and " : "",
			    findings.count - skipped - shown);
	fg_md_end_paragraph(out);
}

/* One mistake can fail a thousand tests alike, so each error is shown once. */
static void add_new(const struct writer *w)
{
	fg_comment_finding_list findings = w->findings->by_kind[FG_FINDING_NEW];
	bool *is_shown = fg_alloc(findings.count + 1, sizeof(*is_shown));
	fg_strings errors = { 0 };

	for (size_t i = 0; i < findings.count && errors.count < IN_FULL; i++) {
		const char *error = findings.items[i].failure->signature;
		size_t start = w->out->length;

		if (fg_strings_have(&errors, error))
			continue;
		add_in_full(w, &findings.items[i]);
		is_shown[i] = fg_md_keep_if_fits(w->out, start, w->limit);
		if (!is_shown[i])
			break;
		fg_strings_add(&errors, error);
	}
	if (errors.count < findings.count) {
		fg_buf_adds(w->out, "**These may be new too**\n\n");
		add_lines(w, FG_FINDING_NEW, is_shown, errors.count);
	}
	fg_strings_release(&errors);
	free(is_shown);
}

static void add_section(const struct writer *w, enum fg_finding_kind kind, const char *title)
{
	if (!w->findings->by_kind[kind].count)
		return;
	fg_buf_addf(w->out, "**%s", title);
	if (kind == FG_FINDING_BROKEN)
		add_mainline(w);
	fg_buf_adds(w->out, "**\n\n");
	add_lines(w, kind, NULL, 0);
}

static void add_job_note(const struct writer *w, const char *lead, fg_change_jobs jobs,
			 const char *end)
{
	if (!jobs.count)
		return;
	fg_buf_adds(w->out, lead);
	add_jobs(w, jobs);
	fg_buf_addf(w->out, "%s\n\n", end);
}

static void add_run_note(const struct writer *w, const char *lead, fg_change_runs runs,
			 const char *end)
{
	if (!runs.count)
		return;
	fg_buf_adds(w->out, lead);
	add_runs(w, runs);
	fg_buf_addf(w->out, "%s\n\n", end);
}

/* Only reports can clear a change, and only if every job has left its own. */
static void add_answer(const struct writer *w)
{
	const struct fg_findings *f = w->findings;

	if (!f->red_jobs || !fg_findings_nothing_new(f))
		return;
	if (f->log_only)
		fg_buf_addf(
			w->out,
			"No report explains %ld red job%s. A log alone can hide a new failure, so "
			"do look.\n\n",
			f->log_only, fg_plural(f->log_only));
	else if (!f->ignored.count && !f->without_result.count && !f->cancelled.count &&
		 !f->running.count)
		fg_buf_adds(w->out, "This change is probably not the cause.\n\n");
}

void fg_comment_render(struct fg_buf *out, const struct fg_comment_content *content, size_t limit)
{
	const struct fg_findings *f = content->findings;
	const struct writer *w = &(struct writer){ out, content, f, limit - RESERVE };

	add_headline(w);
	add_answer(w);
	add_new(w);
	add_job_note(w, "**Not judged:** ", f->unjudged,
		     ". No complete report says what failed there, so it may be new.");
	add_section(w, FG_FINDING_FLAKE, "Probably flaky");
	add_section(w, FG_FINDING_BROKEN, "Probably already broken on ");
	add_section(w, FG_FINDING_OUTAGE, "Probably the runner or a service");
	add_section(w, FG_FINDING_PASSED,
		    "Flaky, not fixed: failed and then passed on the same code");
	add_job_note(w, "Also red, and not among the test jobs: ", f->ignored, ".");
	add_job_note(w, "Cancelled, so some tests did not run: ", f->cancelled, ".");
	add_run_note(w, "Ended without a result: ", f->without_result, ".");
	add_run_note(w, "Still running when this was written: ", f->running, ".");
	add_run_note(w, "Running the failed jobs again, once: ", content->rerun,
		     ". A pass will count as a flake, not as a fix.");
	add_commit(out, "<sub>FlakeGuard, for commit ",
		   &(struct fg_record_place){ .commit = f->change->head.commit, .url = "" });
	fg_buf_addf(out, ".%s</sub>\n",
		    f->red_jobs
			    ? " These are odds from past runs, not proof, and they change no check."
			    : "");
}
