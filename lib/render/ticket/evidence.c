/* The part of a ticket that later sweeps rewrite, and the comments that tell of changes. */
#include "base/number.h"
#include "render/record/describe.h"
#include "render/record/llm_notes.h"
#include "render/record/strip.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"
#include "render/ticket/parts.h"
#include "render/ticket/ticket.h"

#include <stdlib.h>
#include <string.h>

/* In bytes. Each leaves some room for a closing line. */
enum { MAX_EVIDENCE = 13500, MAX_QUEUE = 49500 };

static void add_related(struct fg_buf *out, const char *prefix, const fg_strings *related)
{
	for (size_t i = 0; i < FG_MIN(related->count, FG_TICKET_MAX_LISTED); i++)
		fg_buf_addf(out, "%s%s", i ? ", " : prefix, related->items[i]);
	fg_buf_adds(out, related->count ? ".\n\n" : "");
}

static void add_cells(struct fg_buf *out, const struct fg_test_record *test)
{
	fg_text_list cells = fg_describe_cells(test);

	fg_ticket_add_names(out, cells);
	fg_buf_adds(out, cells.count ? "" : "all");
}

static void add_tally(struct fg_buf *out, const struct fg_test_record *test)
{
	fg_buf_addf(out, "%ld", test->failures);
	if (test->executions)
		fg_buf_addf(out, " of %ld (%s)", test->executions,
			    fg_percent(test->share.rate).text);
}

static void add_onset(struct fg_buf *out, const struct fg_record_onset *onset)
{
	if (*onset->commit) {
		fg_sanitize_add(out, "- **First failing commit:** ", fg_md_text, onset->commit);
		if (fg_equal(onset->last_good, onset->commit))
			fg_buf_adds(out, ", which had passed before");
		else if (*onset->last_good)
			fg_sanitize_add(out, "; last good ", fg_md_text, onset->last_good);
		fg_buf_addc(out, '\n');
	}
	if (onset->time != FG_NO_TIME)
		fg_buf_addf(out, "- **Failing since:** %s\n", fg_time_text(onset->time).text);
}

static void add_facts(struct fg_buf *out, const struct fg_annotated_record *record)
{
	const struct fg_test_record *test = &record->test;

	fg_sanitize_add(out, "- **Test:** ", fg_md_code, test->test);
	if (*test->file)
		fg_sanitize_add(out, " in ", fg_md_code, test->file);
	fg_sanitize_add(out, "\n- **Verdict:** ", fg_md_text, fg_describe_verdict(record));
	fg_buf_addf(out, ", with confidence %.2f\n", test->confidence);
	add_onset(out, &test->onset);
	fg_buf_adds(out, "- **Cells:** ");
	add_cells(out, test);
	fg_buf_adds(out, "\n- **Failures:** ");
	add_tally(out, test);
	if (test->as_of != FG_NO_TIME)
		fg_buf_addf(out, ", as of %s", fg_date_text(test->as_of).text);
	if (*test->strip)
		fg_buf_addf(out, "\n- **Runs:** `%s` (oldest first; a dot is a pass)",
			    fg_strip_text(test->strip, SIZE_MAX).text);
	fg_buf_adds(out, "\n\n");
}

static void add_failed_jobs(struct fg_buf *out, const struct fg_test_record *test)
{
	const struct fg_record_place *places;
	size_t count = fg_describe_failed_runs(test, &places);

	for (size_t i = 0; i < count; i++) {
		fg_buf_adds(out, i ? "\n- " : "### Failed jobs\n\n- ");
		fg_ticket_add_place(out, &places[i]);
	}
	fg_buf_adds(out, count ? "\n\n" : "");
}

static void add_failure(struct fg_buf *out, const struct fg_record_signature *failure)
{
	const char *message = failure->message, *detail = failure->detail;
	bool repeated = strstr(detail, message) != NULL;

	if (!*message && !*detail)
		return;
	char *both = fg_format("%s%s%s", repeated ? "" : message,
			       repeated || !*detail ? "" : "\n\n", detail);

	fg_sanitize_add(out, "### Failure\n\n", fg_md_block, both);
	fg_buf_addc(out, '\n');
	free(both);
}

static void add_why_waiting(struct fg_buf *out, const struct fg_annotated_record *record)
{
	struct fg_buf hold = { 0 };

	fg_llm_notes_add_hold(&hold, record);
	if (hold.length)
		fg_sanitize_add(out, "", fg_md_text, hold.data);
	else if (record->test.decision.action == FG_ACTION_REVIEW)
		fg_sanitize_add(out, "", fg_md_text, record->test.decision.reason_text);
	else
		fg_buf_adds(out, "Its id holds a credential, which a quarantine would commit.");
	fg_buf_release(&hold);
}

static void add_row(struct fg_buf *out, const struct fg_annotated_record *record, bool queue)
{
	const struct fg_test_record *test = &record->test;
	struct fg_buf cell = { 0 };

	fg_sanitize_add(&cell, "", fg_md_code, test->test);
	fg_md_end_cell(out, &cell);
	fg_sanitize_add(&cell, "", fg_md_text, fg_describe_verdict(record));
	fg_md_end_cell(out, &cell);
	add_tally(&cell, test);
	fg_md_end_cell(out, &cell);
	if (test->has_last_failure)
		fg_ticket_add_place(&cell, &test->last_failure);
	fg_md_end_cell(out, &cell);
	if (queue)
		add_why_waiting(&cell, record);
	else
		add_cells(&cell, test);
	fg_md_end_cell(out, &cell);
	fg_buf_adds(out, "|\n");
}

static void add_table(struct fg_buf *out, const struct fg_ticket_content *content)
{
	bool queue = content->type == FG_TICKET_REVIEW;
	size_t shown = 0;

	fg_buf_addf(out,
		    "| Test | Verdict | Failures | Last failure | %s |\n|---|---|---|---|---|\n",
		    queue ? "Why it waits" : "Cells");
	for (; shown < content->count; shown++) {
		size_t start = out->length;

		add_row(out, &content->records[shown], queue);
		if (!fg_md_keep_if_fits(out, start, queue ? MAX_QUEUE : MAX_EVIDENCE))
			break;
	}
	if (shown < content->total)
		fg_buf_addf(out, "\nAnd %zu more.\n", content->total - shown);
}

static void add_queue(struct fg_buf *out, const struct fg_ticket_content *content)
{
	fg_buf_adds(out,
		    "What FlakeGuard declined to act on, for a person to look at. It edits this "
		    "list in place, and keeps no queue once this issue is closed.\n\n");
	if (content->count)
		add_table(out, content);
	else
		fg_buf_adds(out, "Nothing is waiting.\n");
}

static void add_pull_request_purpose(struct fg_buf *out, const struct fg_ticket_content *content)
{
	const char *these = content->total > 1 ? "these tests" : "this test";

	if (content->type == FG_TICKET_RELEASE)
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
	if (!content->default_branch || !fg_equal(content->base, content->default_branch)) {
		fg_sanitize_add(out, "**This does not reach CI yet.** It targets ", fg_md_code,
				content->base);
		fg_buf_adds(out, ", which is not the default branch. Merge that branch too, or run "
				 "FlakeGuard with `--base` and `--allow-default-branch`.\n\n");
	}
	add_related(out, "Tracked in ", &content->related);
}

/* For a flake that only fg-screen has seen, so that there is no history to show. */
static void add_screened(struct fg_buf *out, const struct fg_annotated_record *record)
{
	const struct fg_record_place place = fg_describe_screened_job(record);
	size_t start = out->length;

	fg_buf_addf(out,
		    "This test failed and then passed on unchanged code, in %ld run%s that "
		    "`fg-screen` judged. That is a flake, not a fix.\n\n",
		    record->screened.flakes, fg_plural(record->screened.flakes));
	fg_sanitize_add(out, "- **Test:** ", fg_md_code, record->test.test);
	fg_ticket_add_field(out, "Suite", record->screen.job.suite);
	if (*place.run) {
		fg_buf_adds(out, "\n- **Last seen:** ");
		fg_ticket_add_place(out, &place);
	}
	fg_ticket_add_field(out, "Branch", record->screen.job.branch);
	fg_buf_adds(out, "\n\nThis closes on the suite's next green run in which the test passes "
			 "first time. Once it has flaked again after such a run, only a long clean "
			 "spell closes it.\n\n");
	fg_md_keep_if_fits(out, start, MAX_EVIDENCE);
	start = out->length;
	if (*record->screen.message)
		fg_sanitize_add(out, "### Failure\n\n", fg_md_block, record->screen.message);
	fg_md_keep_if_fits(out, start, MAX_EVIDENCE);
	fg_ticket_add_finding(out, record, 1, MAX_EVIDENCE);
	fg_ticket_add_audit(out, &record->audit, MAX_EVIDENCE);
	fg_ticket_add_cause(out, record, MAX_EVIDENCE);
}

static void add_failure_details(struct fg_buf *out, const struct fg_annotated_record *record,
				bool is_break)
{
	size_t start = out->length;

	add_failure(out, fg_describe_main_failure(&record->test, is_break));
	fg_md_keep_if_fits(out, start, MAX_EVIDENCE);
	fg_ticket_add_audit(out, &record->audit, MAX_EVIDENCE);
	fg_ticket_add_cause(out, record, MAX_EVIDENCE);
	start = out->length;
	add_failed_jobs(out, &record->test);
	fg_md_keep_if_fits(out, start, MAX_EVIDENCE);
}

static void add_history(struct fg_buf *out, const struct fg_ticket_content *content)
{
	const struct fg_annotated_record *record = &content->records[0];
	const struct fg_decision *decision = &record->test.decision;
	bool is_break = content->type == FG_TICKET_ISSUE,
	     is_flake = content->type == FG_TICKET_TRACKING;

	if (is_flake)
		fg_buf_adds(out,
			    "This issue owns the flake until it is fixed; a quarantine only keeps "
			    "it from turning runs red.\n\n");
	else if (!is_break)
		add_pull_request_purpose(out, content);
	if (content->total > 1)
		fg_buf_addf(out, "It covers %zu tests. The details are those of the first.\n\n",
			    content->total);
	fg_sanitize_add(out, "", fg_md_text, record->test.why);
	if (decision->action == FG_ACTION_RELEASE || decision->action == FG_ACTION_ISSUE)
		fg_sanitize_add(out, " ", fg_md_text, decision->reason_text);
	fg_buf_adds(out, "\n\n");
	size_t start = out->length;

	add_facts(out, record);
	fg_md_keep_if_fits(out, start, MAX_EVIDENCE);
	if (is_break || is_flake) {
		fg_ticket_add_finding(out, content->records, content->count, MAX_EVIDENCE);
		add_failure_details(out, record, is_break);
	}
	if (content->total > 1)
		add_table(out, content);
}

void fg_ticket_evidence(struct fg_buf *out, const struct fg_ticket_content *content)
{
	if (content->type == FG_TICKET_REVIEW)
		add_queue(out, content);
	else if (content->type == FG_TICKET_DIGEST)
		fg_buf_adds(out, content->records[0].markdown);
	else if (content->records[0].has_screened)
		add_screened(out, &content->records[0]);
	else if (content->type == FG_TICKET_LOG)
		fg_ticket_add_log(out, &content->records[0], MAX_EVIDENCE);
	else
		add_history(out, content);
}

void fg_ticket_comment(struct fg_buf *out, const struct fg_ticket_content *content,
		       const char *opening, const fg_strings *sentences)
{
	fg_buf_addf(out, "%s%s\n\n", content->replay ? "**Replay.** " : "", opening);
	for (size_t i = 0; i < sentences->count; i++) {
		fg_sanitize_add(out, sentences->count > 1 ? "- " : "", fg_md_text,
				sentences->items[i]);
		fg_buf_addc(out, '\n');
	}
	fg_buf_addc(out, '\n');
	add_related(out, "See ", &content->related);
}
