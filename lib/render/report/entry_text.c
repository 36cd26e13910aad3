#include "render/report/entry_text.h"

#include "base/glob.h"
#include "base/number.h"
#include "base/text.h"
#include "render/record/describe.h"
#include "render/record/llm_notes.h"
#include "render/text/markdown.h"
#include "secrets/redact.h"
#include "tickets/outcome.h"

#include <string.h>

enum { MAX_CELL_NAMES_WIDTH = 32, SHORT_COMMIT = 8 };

/* The highest score that fg-blame gives to a file which only its folder links to the test. */
#define UNLINKED_FILE_SCORE 0.15

/* " in windows-*", or nothing where the verdict concerns every cell. */
static void add_cells(struct fg_buf *out, const struct fg_test_record *test)
{
	fg_text_list names = fg_describe_cells(test);
	size_t start = out->length;

	for (size_t i = 0; i < names.count; i++)
		fg_buf_addf(out, "%s%s", i ? ", " : " in ", names.items[i]);
	if (names.count > 1 && out->length - start > MAX_CELL_NAMES_WIDTH) {
		fg_buf_cut(out, start);
		fg_buf_addf(out, " in %zu cells",
			    test->scope.has_cells ? test->scope.cells.count : names.count);
	}
}

static void add_commit(struct fg_buf *out, const char *prefix, const char *commit)
{
	bool is_hash = !commit[strspn(commit, "0123456789abcdef")];

	fg_buf_adds(out, prefix);
	fg_buf_add(out, commit, is_hash ? strnlen(commit, SHORT_COMMIT) : strlen(commit));
}

static void add_onset_date(struct fg_buf *out, const struct fg_record_onset *onset)
{
	if (onset->time != FG_NO_TIME)
		fg_buf_addf(out, " on %s", fg_date_text(onset->time).text);
	else if (*onset->run)
		fg_buf_addf(out, " in run %s", onset->run);
}

/* Each advise function adds a sentence on what to do, and returns the same in a word. */
static const char *advise_on_break(struct fg_buf *out, const struct fg_test_record *test)
{
	const char *commit = test->onset.commit, *good = test->onset.last_good;

	if (test->verdict == FG_VERDICT_ENVIRONMENT_BREAK) {
		fg_buf_adds(out, "Check dependencies and runners: unchanged code broke");
		add_onset_date(out, &test->onset);
	} else if (test->verdict == FG_VERDICT_REGRESSION) {
		fg_buf_adds(out, "Fix or revert what changed");
		if (*commit && *good && !fg_equal(good, commit)) {
			add_commit(out, " in ", good);
			add_commit(out, "..", commit);
		} else if (*commit) {
			add_commit(out, " at ", commit);
		}
		add_onset_date(out, &test->onset);
	} else {
		fg_buf_adds(out, "Fix it");
		add_cells(out, test);
		fg_buf_adds(out, "; a rerun will not help");
	}
	fg_buf_addc(out, '.');
	return "fix";
}

static const char *advise_on_flake(struct fg_buf *out, const struct fg_annotated_record *record)
{
	const struct fg_decision *decision = &record->test.decision;
	enum fg_outcome outcome = fg_outcome_named(record->outcome);
	bool queued = decision->wanted == FG_ACTION_QUARANTINE &&
		      (decision->reason == FG_REASON_MAX_ACTIONS ||
		       decision->reason == FG_REASON_MAX_OPEN);

	if (decision->action == FG_ACTION_ISSUE) {
		fg_buf_adds(out, "Fix it; a quarantine could hide a real break.");
		return "fix";
	}
	if (decision->quarantined || outcome == FG_OUTCOME_QUARANTINED ||
	    outcome == FG_OUTCOME_UPDATED) {
		fg_buf_adds(out, "It is in quarantine; find the cause.");
		return "find cause";
	}
	if (fg_is_web_url(record->url) && (decision->action == FG_ACTION_QUARANTINE ||
					   decision->reason == FG_REASON_ALREADY_PROPOSED)) {
		fg_buf_adds(out, "Merge its quarantine, then find the cause.");
		return "merge";
	}
	if (decision->action == FG_ACTION_REVIEW && !queued) {
		fg_buf_adds(out, "Review it before any quarantine.");
		return "review";
	}
	if (decision->has_action && decision->action == FG_ACTION_NONE) {
		fg_buf_adds(out, "Watch it; no quarantine for now.");
		return "watch";
	}
	fg_buf_adds(out, "Quarantine it");
	add_cells(out, &record->test);
	fg_buf_adds(out, queued ? " when its turn comes." : ", then find the cause.");
	return queued ? "queued" : "quarantine";
}

static const char *advise_on_release(struct fg_buf *out, const struct fg_annotated_record *record)
{
	enum fg_outcome outcome = fg_outcome_named(record->outcome);
	bool release = record->test.decision.action == FG_ACTION_RELEASE;

	if (outcome == FG_OUTCOME_RELEASED || outcome == FG_OUTCOME_CLOSED) {
		fg_buf_addf(out, "Nothing; this sweep %s it.", record->outcome);
		return "done";
	}
	fg_buf_adds(out, release ? "Release it from quarantine." : "Close its ticket.");
	return release ? "release" : "close";
}

static const char *advise(struct fg_buf *out, const struct fg_report_test *test)
{
	switch (test->section) {
	case FG_SECTION_BREAKS:
		return advise_on_break(out, &test->record.test);
	case FG_SECTION_FLAKES:
		return advise_on_flake(out, &test->record);
	case FG_SECTION_RELEASES:
		return advise_on_release(out, &test->record);
	case FG_SECTION_UNCLEAR:
		fg_buf_adds(out, "Read its last failure, or wait for more runs.");
		return "review";
	case FG_SECTION_DORMANT:
		fg_buf_adds(out, "It no longer runs; check that this is intended.");
		return "check";
	case FG_SECTION_RECOVERED:
	case FG_SECTION_HEALTHY:
	case FG_SECTIONS:
		break;
	}
	fg_buf_adds(out, "Nothing; it passes again.");
	return "nothing";
}

/* Whether the globs cover a retired cell, which the verdict's `why` counts and `cells` lacks. */
static bool globs_cover_retired_cell(const struct fg_test_record *test)
{
	for (size_t i = 0; i < test->by_cell.count; i++) {
		const struct fg_record_cell *cell = &test->by_cell.items[i];

		if (!cell->retired || !cell->executions ||
		    fg_text_list_has(test->scope.cells, cell->cell))
			continue;
		for (size_t k = 0; k < test->scope.cell_globs.count; k++)
			if (fg_glob_match(test->scope.cell_globs.items[k], cell->cell))
				return true;
	}
	return false;
}

static void add_failing(struct fg_buf *out, const struct fg_annotated_record *record)
{
	struct fg_tally tally = fg_report_tally(record);

	if (tally.executions <= 0)
		return;
	fg_buf_addf(out, "%ld of %ld (%s)", tally.failures, tally.executions,
		    fg_percent(fg_rate(tally)).text);
	if (record->test.by_cell.count)
		add_cells(out, &record->test);
	if (globs_cover_retired_cell(&record->test))
		fg_buf_adds(out, ", less retired cells");
}

static void add_cost(struct fg_buf *out, const struct fg_annotated_record *record)
{
	const struct fg_record_red_runs *red = &record->test.red_runs;

	fg_buf_addf(out, "%ld red run%s", red->total, fg_plural(red->total));
	if (red->total && record->has_recent_red_runs)
		fg_buf_addf(out, ", %ld in the last 14 days", red->recent);
	if (red->alone)
		fg_buf_addf(out, ", %ld as the only failure", red->alone);
	if (fg_test_record_cost(&record->test) < red->total)
		fg_buf_addf(out, "; the %ld in a mended break do not count", red->mended);
}

static void set_suspect(struct fg_entry_text *text, const struct fg_annotated_blame *blame)
{
	if (!blame->commits.count)
		return;
	const struct fg_annotated_commit *commit = &blame->commits.items[0];

	if (fg_is_web_url(commit->pull_request.url))
		text->suspect_url = commit->pull_request.url;
	add_commit(&text->suspect, "", commit->commit);
	if (blame->truncated || blame->commits.count > 1)
		fg_buf_addf(&text->suspect, " (1 of %zu%s)", blame->commits.count,
			    blame->truncated ? "+" : "");
	fg_buf_addf(&text->suspect, " \"%s\"", commit->subject);
	if (blame->files.count && blame->files.items[0].score > UNLINKED_FILE_SCORE)
		fg_buf_addf(&text->suspect, "; see %s", blame->files.items[0].path);
}

static void set_cause(struct fg_entry_text *text, const struct fg_annotated_cause *cause)
{
	if (!fg_describe_cause_is_useful(cause->name))
		return;
	for (const char *at = cause->name; *at; at++)
		fg_buf_add(&text->cause, *at == '_' ? " " : at, 1);
	if (*cause->explanation)
		fg_buf_addf(&text->cause, ". %s", cause->explanation);
	text->mitigation = cause->mitigation;
}

void fg_entry_text_make(struct fg_entry_text *text, const struct fg_report_entry *entry)
{
	const struct fg_report_test *first = entry->members.items[0];
	const struct fg_annotated_record *record = &first->record;
	const struct fg_test_record *test = &record->test;

	*text = (struct fg_entry_text){
		.source = entry,
		.section = first->section,
		.red_runs = fg_test_record_cost(test),
		.others = entry->members.count - 1,
		.name = test->test,
		.verdict = fg_describe_verdict(record),
		.why = test->why,
		.strip = test->strip,
		.decision = test->decision.reason_text,
		.ticket = fg_is_web_url(record->url) ? record->url : "",
		.suspect_url = "",
		.mitigation = "",
		.finding = fg_finding_text_make(record->has_finding ? &record->finding : NULL),
	};
	text->step = advise(&text->advice, first);
	if (test->decision.reason == FG_REASON_MODEL_HOLD) {
		text->step = "held";
		fg_buf_adds(&text->advice, " Held by the model.");
	}
	fg_buf_add_redacted(
		&text->message,
		fg_describe_main_failure(test, first->section == FG_SECTION_BREAKS)->message);
	fg_llm_notes_add_hold(&text->hold, record);
	fg_llm_notes_add_text(&text->notes, &record->model);
	add_failing(&text->failing, record);
	add_cost(&text->cost, record);
	set_suspect(text, &record->blame);
	set_cause(text, &record->cause);
	text->place_count = fg_describe_failed_runs(test, &text->places);
	text->place_count = FG_MIN(text->place_count, FG_ENTRY_MAX_PLACES);
}

void fg_entry_text_release(struct fg_entry_text *text)
{
	fg_buf_release(&text->message);
	fg_buf_release(&text->advice);
	fg_buf_release(&text->suspect);
	fg_buf_release(&text->hold);
	fg_buf_release(&text->notes);
	fg_buf_release(&text->cause);
	fg_buf_release(&text->failing);
	fg_buf_release(&text->cost);
	fg_finding_text_release(&text->finding);
}
