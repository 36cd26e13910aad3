#include "render/ticket/ticket.h"

#include "base/number.h"
#include "quarantine/list.h"
#include "render/report/card.h"
#include "render/text/llm_notes.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"
#include "render/ticket/audit.h"
#include "render/ticket/cause.h"

#include <stdlib.h>
#include <string.h>

enum {
	TITLE_NAME = 150,
	TITLE_CAUSE = 30,
	EVIDENCE_ROOM = 13500,
	QUEUE_ROOM = 49500,
	SHORT_COMMIT = 8,
};

/* A title is no Markdown, and becomes a commit's subject, where @name and #1 would act. */
static void add_title_name(struct fg_buf *out, const char *name, size_t limit)
{
	struct fg_buf line = { 0 }, plain = { 0 };
	char *clear = fg_sanitize(name, FG_MAX_PHRASE);

	fg_buf_add_printable(&line, clear);
	for (const char *at = fg_buf_text(&line); *at; at++)
		if (*at == '@' || *at == '#')
			fg_buf_adds(&plain, *at == '@' ? "\xef\xbc\xa0" : "\xef\xbc\x83");
		else
			fg_buf_addc(&plain, *at);
	char *cut = fg_sanitize(fg_buf_text(&plain), limit);

	fg_buf_adds(out, cut);
	free(cut);
	free(clear);
	fg_buf_release(&line);
	fg_buf_release(&plain);
}

/* pytest leads the lines of an error with an "E" and their indentation. */
static const char *without_margin(const char *line)
{
	return fg_starts_with(line, "E  ") ? line + 1 + strspn(line + 1, " ") : line;
}

static const char *title_lead(const char *type, const cJSON *record)
{
	if (fg_equal(type, "tracking"))
		return "Flaky: ";
	if (fg_equal(type, "release"))
		return "Release from quarantine: ";
	if (fg_equal(type, "quarantine") && fg_json_is(record, "reason", FG_REASON_NARROW))
		return "Narrow the quarantine of ";
	if (fg_equal(type, "quarantine"))
		return fg_json_flag(record, "quarantined") ? "Widen the quarantine of "
							   : "Quarantine ";
	if (fg_json_is(record, "reason", "new-failure"))
		return "New failure in quarantine: ";
	if (fg_json_is(record, "verdict", "environment_break"))
		return "Environment break: ";
	return fg_json_is(record, "verdict", "regression") ? "Regression: " : "Broken: ";
}

void fg_ticket_title(struct fg_buf *out, const struct fg_ticket_content *brief)
{
	fg_buf_adds(out, brief->replay ? "[replay] " : "");
	if (fg_equal(brief->type, "review")) {
		fg_buf_adds(out, "FlakeGuard review queue");
		return;
	}
	if (fg_equal(brief->type, "digest")) {
		fg_buf_adds(out, "Flaky tests: the weekly digest");
		return;
	}
	const cJSON *record = brief->records[0];
	const char *commit = fg_json_text(record, "onset.commit");

	if (fg_equal(brief->type, "log")) {
		fg_buf_adds(out, "Flaky job (");
		add_title_name(out, fg_json_text(record, "cause.name"), TITLE_CAUSE);
		fg_buf_adds(out, "): ");
		add_title_name(out, without_margin(fg_json_text(record, "message")), TITLE_NAME);
		return;
	}
	fg_buf_adds(out, title_lead(brief->type, record));
	add_title_name(out, fg_json_text(record, "test"), TITLE_NAME);
	if (brief->total > 1)
		fg_buf_addf(out, " and %zu more", brief->total - 1);
	if (fg_equal(brief->type, "issue") && fg_json_is(record, "verdict", "regression") &&
	    *commit && !commit[strspn(commit, "0123456789abcdef")])
		fg_buf_addf(out, " since %.*s", SHORT_COMMIT, commit);
}

static void add_related(struct fg_buf *out, const char *lead, const struct fg_ticket_content *brief)
{
	for (size_t i = 0; i < FG_MIN(brief->related.count, FG_MAX_LISTED); i++) {
		fg_buf_adds(out, i ? ", " : lead);
		fg_buf_adds(out, brief->related.items[i]);
	}
	fg_buf_adds(out, brief->related.count ? ".\n\n" : "");
}

static void add_cells(struct fg_buf *out, const cJSON *record)
{
	const cJSON *globs = fg_json_get(record, "cell_globs"), *cell;
	const cJSON *cells = cJSON_GetArraySize(globs) ? globs : fg_json_get(record, "cells");
	int shown = 0;

	cJSON_ArrayForEach (cell, cells)
		if (shown++ < FG_MAX_LISTED)
			fg_sanitize_add(out, shown > 1 ? ", " : "", fg_md_code,
					fg_json_string(cell));
	if (shown > FG_MAX_LISTED)
		fg_buf_addf(out, " and %d more", shown - FG_MAX_LISTED);
	fg_buf_adds(out, shown ? "" : "all");
}

static void add_tally(struct fg_buf *out, const cJSON *record)
{
	long executions = fg_json_count(record, "executions");

	fg_buf_addf(out, "%ld", fg_json_count(record, "failures"));
	if (executions)
		fg_buf_addf(out, " of %ld (%s)", executions,
			    fg_percent(fg_json_real(record, "rate")).text);
}

static void add_onset(struct fg_buf *out, const cJSON *record)
{
	const char *commit = fg_json_text(record, "onset.commit");
	const char *good = fg_json_text(record, "onset.last_good");
	fg_time time = fg_json_time(record, "onset.time");

	if (*commit) {
		fg_sanitize_add(out, "- **First failing commit:** ", fg_md_text, commit);
		if (fg_equal(good, commit))
			fg_buf_adds(out, ", which had passed before");
		else if (*good)
			fg_sanitize_add(out, "; last good ", fg_md_text, good);
		fg_buf_addc(out, '\n');
	}
	if (time != FG_NO_TIME)
		fg_buf_addf(out, "- **Failing since:** %s\n", fg_time_text(time).text);
}

static void add_facts(struct fg_buf *out, const cJSON *record)
{
	const char *strip = fg_json_text(record, "strip");

	fg_sanitize_add(out, "- **Test:** ", fg_md_code, fg_json_text(record, "test"));
	if (*fg_json_text(record, "file"))
		fg_sanitize_add(out, " in ", fg_md_code, fg_json_text(record, "file"));
	fg_sanitize_add(out, "\n- **Verdict:** ", fg_md_text, fg_verdict_words(record));
	fg_buf_addf(out, ", with confidence %.2f\n", fg_json_real(record, "confidence"));
	add_onset(out, record);
	fg_buf_adds(out, "- **Cells:** ");
	add_cells(out, record);
	fg_buf_adds(out, "\n- **Failures:** ");
	add_tally(out, record);
	if (fg_json_time(record, "as_of") != FG_NO_TIME)
		fg_buf_addf(out, ", as of %s", fg_date_text(fg_json_time(record, "as_of")).text);
	if (*strip)
		fg_buf_addf(out, "\n- **Runs:** `%s` (oldest first; a dot is a pass)",
			    fg_strip_text(strip, strlen(strip)).text);
	fg_buf_adds(out, "\n\n");
}

static void add_failed_jobs(struct fg_buf *out, const cJSON *record)
{
	const cJSON *places = fg_json_get(record, "red_runs.latest"), *place;

	if (!cJSON_GetArraySize(places) && !fg_json_get(record, "last_failure"))
		return;
	fg_buf_adds(out, "### Failed jobs\n");
	cJSON_ArrayForEach (place, places) {
		fg_buf_adds(out, "\n- ");
		fg_ticket_add_place(out, place);
	}
	if (!cJSON_GetArraySize(places)) {
		fg_buf_adds(out, "\n- ");
		fg_ticket_add_place(out, fg_json_get(record, "last_failure"));
	}
	fg_buf_adds(out, "\n\n");
}

static void add_failure(struct fg_buf *out, const cJSON *record, bool a_break)
{
	const cJSON *chosen = fg_record_signature(record, a_break);
	const char *message = fg_json_text(chosen, "message"),
		   *detail = fg_json_text(chosen, "detail");

	if (!*message && !*detail)
		return;
	char *both = fg_format("%s%s%s", strstr(detail, message) ? "" : message,
			       strstr(detail, message) || !*detail ? "" : "\n\n", detail);

	fg_sanitize_add(out, "### Failure\n\n", fg_md_block, both);
	fg_buf_addc(out, '\n');
	free(both);
}

static void add_row(struct fg_buf *out, const cJSON *record, bool queue)
{
	struct fg_buf cell = { 0 };

	fg_sanitize_add(&cell, "", fg_md_code, fg_json_text(record, "test"));
	fg_md_end_cell(out, &cell);
	fg_sanitize_add(&cell, "", fg_md_text, fg_verdict_words(record));
	fg_md_end_cell(out, &cell);
	add_tally(&cell, record);
	fg_md_end_cell(out, &cell);
	if (fg_json_get(record, "last_failure"))
		fg_ticket_add_place(&cell, fg_json_get(record, "last_failure"));
	fg_md_end_cell(out, &cell);
	if (!queue)
		add_cells(&cell, record);
	else if (fg_llm_notes_is_held(record))
		fg_ticket_hold(&cell, record);
	else if (fg_json_is(record, "action", "review"))
		fg_sanitize_add(&cell, "", fg_md_text, fg_json_text(record, "reason_text"));
	else
		fg_buf_adds(&cell, "Its id holds a credential, which a quarantine would commit.");
	fg_md_end_cell(out, &cell);
	fg_buf_adds(out, "|\n");
}

static void add_table(struct fg_buf *out, const struct fg_ticket_content *brief, bool queue)
{
	size_t shown = 0;

	fg_buf_addf(out,
		    "| Test | Verdict | Failures | Last failure | %s |\n|---|---|---|---|---|\n",
		    queue ? "Why it waits" : "Cells");
	for (; shown < brief->count; shown++) {
		size_t start = out->length;

		add_row(out, brief->records[shown], queue);
		if (!fg_md_keep_if_fits(out, start, queue ? QUEUE_ROOM : EVIDENCE_ROOM))
			break;
	}
	if (shown < brief->total)
		fg_buf_addf(out, "\nAnd %zu more.\n", brief->total - shown);
}

static void add_queue(struct fg_buf *out, const struct fg_ticket_content *brief)
{
	fg_buf_adds(out,
		    "What FlakeGuard declined to act on, for a person to look at. It edits this "
		    "list in place, and keeps no queue once this issue is closed.\n\n");
	if (brief->count)
		add_table(out, brief, true);
	else
		fg_buf_adds(out, "Nothing is waiting.\n");
}

static void add_pull_purpose(struct fg_buf *out, const struct fg_ticket_content *brief)
{
	const char *these = brief->total > 1 ? "these tests" : "this test";

	if (fg_equal(brief->type, "release"))
		fg_buf_addf(out,
			    "Merging this takes %s off the quarantine list, so that a failure "
			    "counts again.\n\n",
			    these);
	else
		fg_buf_addf(out,
			    "Merging this excuses the known failures of %s. A quarantined test "
			    "still runs and still reports, and its release is proposed once it "
			    "has recovered.\n\n",
			    these);
	if (!brief->default_branch || !fg_equal(brief->base, brief->default_branch)) {
		fg_sanitize_add(out, "**This does not reach CI yet.** It targets ", fg_md_code,
				brief->base);
		fg_buf_adds(out, ", which is not the default branch. Merge that branch too, or run "
				 "FlakeGuard with `--base` and `--allow-default-branch`.\n\n");
	}
	add_related(out, "Tracked in ", brief);
}

static void add_screened(struct fg_buf *out, const cJSON *record)
{
	const cJSON *screen = fg_json_get(record, "screen");
	long flakes = fg_json_count(record, "screened.flakes");
	size_t start = out->length;

	fg_buf_addf(out,
		    "This test failed and then passed on unchanged code, in %ld run%s that "
		    "`fg-screen` judged. That is a flake, not a fix.\n\n",
		    flakes, fg_plural(flakes));
	fg_sanitize_add(out, "- **Test:** ", fg_md_code, fg_json_text(record, "test"));
	if (*fg_json_text(screen, "suite"))
		fg_sanitize_add(out, "\n- **Suite:** ", fg_md_code, fg_json_text(screen, "suite"));
	if (*fg_json_text(screen, "run")) {
		fg_buf_adds(out, "\n- **Last seen:** ");
		fg_ticket_add_place(out, screen);
	}
	if (*fg_json_text(screen, "branch"))
		fg_sanitize_add(out, "\n- **Branch:** ", fg_md_code,
				fg_json_text(screen, "branch"));
	fg_buf_adds(out, "\n\nThis closes on the suite's next green run in which the test passes "
			 "first time. Once it has flaked again after such a run, only a long clean "
			 "spell closes it.\n\n");
	fg_md_keep_if_fits(out, start, EVIDENCE_ROOM);
	start = out->length;
	if (*fg_json_text(screen, "message"))
		fg_sanitize_add(out, "### Failure\n\n", fg_md_block,
				fg_json_text(screen, "message"));
	fg_md_keep_if_fits(out, start, EVIDENCE_ROOM);
}

void fg_ticket_evidence(struct fg_buf *out, const struct fg_ticket_content *brief)
{
	if (fg_equal(brief->type, "review")) {
		add_queue(out, brief);
		return;
	}
	const cJSON *record = brief->records[0];
	bool issue = fg_equal(brief->type, "issue"), tracking = fg_equal(brief->type, "tracking");

	if (fg_equal(brief->type, "digest")) {
		fg_buf_adds(out, fg_json_text(record, "markdown"));
		return;
	}
	if (fg_json_get(record, "screened")) {
		add_screened(out, record);
		fg_ticket_add_audit(out, record, EVIDENCE_ROOM);
		fg_ticket_add_cause(out, record, EVIDENCE_ROOM);
		return;
	}
	if (fg_equal(brief->type, "log")) {
		fg_ticket_add_log(out, record, EVIDENCE_ROOM);
		return;
	}
	if (tracking)
		fg_buf_adds(out,
			    "This issue owns the flake until it is fixed; a quarantine only keeps "
			    "it from turning runs red.\n\n");
	else if (!issue)
		add_pull_purpose(out, brief);
	if (brief->total > 1)
		fg_buf_addf(out, "It covers %zu tests. The details are those of the first.\n\n",
			    brief->total);
	fg_sanitize_add(out, "", fg_md_text, fg_json_text(record, "why"));
	if (fg_json_is(record, "action", "release") || fg_json_is(record, "action", "issue"))
		fg_sanitize_add(out, " ", fg_md_text, fg_json_text(record, "reason_text"));
	fg_buf_adds(out, "\n\n");
	size_t start = out->length;

	add_facts(out, record);
	fg_md_keep_if_fits(out, start, EVIDENCE_ROOM);
	if (issue || tracking) {
		start = out->length;
		add_failure(out, record, issue);
		fg_md_keep_if_fits(out, start, EVIDENCE_ROOM);
		fg_ticket_add_audit(out, record, EVIDENCE_ROOM);
		fg_ticket_add_cause(out, record, EVIDENCE_ROOM);
		start = out->length;
		add_failed_jobs(out, record);
		fg_md_keep_if_fits(out, start, EVIDENCE_ROOM);
	}
	if (brief->total > 1)
		add_table(out, brief, false);
}

void fg_ticket_comment(struct fg_buf *out, const struct fg_ticket_content *brief, const char *lead,
		       const fg_strings *news)
{
	fg_buf_addf(out, "%s%s\n\n", brief->replay ? "**Replay.** " : "", lead);
	for (size_t i = 0; i < news->count; i++) {
		fg_sanitize_add(out, news->count > 1 ? "- " : "", fg_md_text, news->items[i]);
		fg_buf_addc(out, '\n');
	}
	fg_buf_addc(out, '\n');
	add_related(out, "See ", brief);
}
