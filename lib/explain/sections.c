#include "explain/sections.h"

#include "base/number.h"
#include "explain/decision.h"
#include "records/mainline.h"
#include "render/record/describe.h"
#include "render/record/finding_text.h"
#include "render/record/strip.h"
#include "render/text/sanitize.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TRACEBACKS = 5, SHORT_COMMIT = 10, MAX_COMMIT_NAME = 64 };

struct phrase {
	char text[96];
};

/* "4 of 36 (11%)" */
static struct phrase tally(long failures, long executions)
{
	struct phrase out;

	snprintf(out.text, sizeof(out.text), "%ld of %ld (%s)", failures, executions,
		 fg_percent(fg_rate((struct fg_tally){ executions, failures })).text);
	return out;
}

static struct phrase short_commit(const char *commit)
{
	bool hash = !commit[strspn(commit, "0123456789abcdef")];
	struct phrase out;

	snprintf(out.text, sizeof(out.text), "%.*s",
		 (int)fg_utf8_clip(commit, strlen(commit), hash ? SHORT_COMMIT : MAX_COMMIT_NAME),
		 commit);
	return out;
}

static void add_if(struct fg_buf *out, const char *prefix, const char *text)
{
	if (*text)
		fg_buf_addf(out, "%s%s", prefix, text);
}

static void say_and_release(struct fg_explain_writer *writer, struct fg_buf *line)
{
	fg_explain_say(writer, "%s", fg_buf_text(line));
	fg_buf_release(line);
}

static void say_place(struct fg_explain_writer *writer, const char *label,
		      struct fg_record_place place)
{
	struct fg_buf line = { 0 };

	fg_buf_addf(&line, "%s: run %s", label, place.run);
	add_if(&line, " on ", fg_date_text(place.time).text);
	add_if(&line, ", commit ", short_commit(place.commit).text);
	add_if(&line, ", in ", place.cell);
	add_if(&line, ", ", place.url);
	say_and_release(writer, &line);
}

static void say_strip(struct fg_explain_writer *writer)
{
	struct fg_strip_text strip = fg_strip_text(writer->record->test.strip, SIZE_MAX);
	struct fg_buf legend = { 0 };

	for (const struct fg_strip_mark *mark = fg_strip_marks; mark->mark; mark++)
		if (strchr(strip.text, mark->mark))
			fg_buf_addf(&legend, "%s%c %s", legend.length ? ", " : "", mark->mark,
				    mark->meaning);
	if (legend.length)
		fg_explain_say(writer, "Runs, newest last: %s (%s)", strip.text, legend.data);
	fg_buf_release(&legend);
}

static void write_evidence(struct fg_explain_writer *writer)
{
	const struct fg_test_record *test = &writer->record->test;

	if (test->share.interval.count == 2)
		fg_explain_say(
			writer,
			"It failed %s, in %ld of %ld runs. The 95%% interval of that rate is "
			"%s to %s.",
			tally(test->failures, test->executions).text, test->failing_runs,
			test->runs, fg_percent(test->share.interval.items[0]).text,
			fg_percent(test->share.interval.items[1]).text);
	say_strip(writer);
	if (test->red_runs.total)
		fg_explain_say(writer, "It turned %ld run%s red, %ld as the only failure.",
			       test->red_runs.total, fg_plural(test->red_runs.total),
			       test->red_runs.alone);
	if (test->has_first_failure)
		say_place(writer, "First failure", test->first_failure);
	if (test->has_last_failure)
		say_place(writer, "Last failure", test->last_failure);
	if (writer->record->has_screen && !*writer->record->verdict_name)
		say_place(writer, "Screened", fg_describe_screened_job(writer->record));
}

static int most_failures_first(const void *left, const void *right)
{
	const struct fg_record_cell *a = left, *b = right;
	int order = FG_COMPARE(b->failures, a->failures);

	return order ? order : fg_natural_compare(a->cell, b->cell);
}

static void say_cell(struct fg_explain_writer *writer, const struct fg_record_cell *cell)
{
	struct fg_buf line = { 0 };

	fg_buf_addf(&line, "%s failed %s", cell->cell,
		    tally(cell->failures, cell->executions).text);
	if (cell->retired)
		fg_buf_adds(&line, "; it no longer runs there");
	else if (cell->streak > 1)
		fg_buf_addf(&line, ", and its last %ld runs", cell->streak);
	else
		add_if(&line, ", last on ", fg_date_text(cell->last_failure).text);
	say_and_release(writer, &line);
}

static void say_concentration(struct fg_explain_writer *writer,
			      const struct fg_record_concentration *found)
{
	struct fg_buf where = { 0 };

	for (size_t i = 0; i < found->scope.cell_globs.count; i++)
		add_if(&where, where.length ? ", " : "", found->scope.cell_globs.items[i]);
	fg_explain_say(writer, "In %s it failed %s, and elsewhere %s: %s.",
		       where.length ? where.data : "the cells where it fails most",
		       tally(found->inside.failures, found->inside.executions).text,
		       tally(found->outside.failures, found->outside.executions).text,
		       found->confined ? "it is confined there beyond chance"
				       : "too little to call it confined there");
	fg_buf_release(&where);
}

static void write_cells(struct fg_explain_writer *writer)
{
	const struct fg_test_record *test = &writer->record->test;
	FG_ARRAY(struct fg_record_cell) cells = { 0 };

	for (size_t i = 0; i < test->by_cell.count; i++)
		if (*test->by_cell.items[i].cell)
			FG_PUSH(cells, test->by_cell.items[i]);
	FG_SORT(cells, most_failures_first);
	if (test->has_concentration)
		say_concentration(writer, &test->concentration);
	for (size_t i = 0; i < cells.count && fg_explain_shows(writer, i, cells.count); i++)
		say_cell(writer, &cells.items[i]);
	free(cells.items);
}

static void write_commits(struct fg_explain_writer *writer)
{
	const struct fg_test_record *test = &writer->record->test;
	size_t count = test->by_commit.count;

	if (test->has_onset && test->change.has_last_good)
		say_place(writer, "Last good", test->change.last_good);
	if (test->has_onset && test->change.has_first_bad)
		say_place(writer, "First bad", test->change.first_bad);
	for (size_t i = 0; fg_explain_shows(writer, i, count); i++) {
		const struct fg_record_commit *commit = &test->by_commit.items[count - 1 - i];

		fg_explain_say(writer, "%s failed %s", short_commit(commit->commit).text,
			       tally(commit->failures, commit->executions).text);
	}
}

static void say_failure(struct fg_explain_writer *writer, const struct fg_record_signature *failure,
			bool with_traceback)
{
	char *message = fg_sanitize(failure->message, FG_MAX_PHRASE);
	struct fg_buf line = { 0 };

	if (failure->failures)
		fg_buf_addf(&line, "%ld failure%s", failure->failures,
			    fg_plural(failure->failures));
	else
		fg_buf_adds(&line, "A failure");
	add_if(&line, ", last on ", fg_date_text(failure->last).text);
	fg_buf_addf(&line, ": %s", *message ? message : "(no message)");
	say_and_release(writer, &line);
	if (with_traceback)
		fg_explain_quote(writer, failure->detail);
	free(message);
}

static void write_messages(struct fg_explain_writer *writer)
{
	const struct fg_annotated_record *record = writer->record;
	const struct fg_record_signature screened = { .last = FG_NO_TIME,
						      .message = record->screen.message,
						      .detail = record->screen.detail };

	for (size_t i = 0; fg_explain_shows(writer, i, record->test.signatures.count); i++)
		say_failure(writer, &record->test.signatures.items[i],
			    writer->full && i < MAX_TRACEBACKS);
	if (*screened.message)
		say_failure(writer, &screened, writer->full);
}

static void write_finding(struct fg_explain_writer *writer)
{
	if (!writer->record->has_finding)
		return;
	struct fg_finding_text text = fg_finding_text_make(&writer->record->finding);

	for (size_t i = 0; i < FG_FINDING_FACTS; i++) {
		struct fg_finding_fact fact = fg_finding_text_fact(&text, i);

		if (*fact.text)
			fg_explain_say(writer, "%s: %s", fact.label, fact.text);
	}
	fg_explain_say_if(writer, "Failure: ", writer->record->finding.message);
	if (*text.reproduce)
		fg_explain_say(writer, "This reproduces it:");
	fg_explain_quote(writer, text.reproduce);
	fg_finding_text_release(&text);
}

static void write_cause(struct fg_explain_writer *writer)
{
	const struct fg_annotated_cause *cause = &writer->record->cause;

	if (!writer->record->has_cause || fg_equal(cause->name, "unknown"))
		return;
	fg_explain_say(writer, "%s, with confidence %g. %s", cause->name, cause->confidence,
		       cause->explanation);
	fg_explain_say_if(writer, "", cause->mitigation);
}

static void say_similar(struct fg_explain_writer *writer, const struct fg_annotated_similar *other)
{
	struct fg_buf line = { 0 };

	fg_buf_addf(&line, "%s, %s alike", *other->test ? other->test : "A job's log",
		    fg_percent(other->score).text);
	add_if(&line, ", on ", fg_date_text(other->place.time).text);
	if (other->ticket.number)
		fg_buf_addf(&line, ", ticket %ld", other->ticket.number);
	else
		add_if(&line, ", ticket ", other->ticket.id);
	add_if(&line, ", ended as ", other->ended);
	add_if(&line, ": ", other->message);
	say_and_release(writer, &line);
}

static void write_similar(struct fg_explain_writer *writer)
{
	const fg_strings *group = &writer->context->group;
	const struct fg_annotated_cause *cause = &writer->record->cause;

	for (size_t i = 0; fg_explain_shows(writer, i, group->count); i++)
		fg_explain_say(writer, "It fails together with %s", group->items[i]);
	for (size_t i = 0; fg_explain_shows(writer, i, cause->similar.count); i++)
		say_similar(writer, &cause->similar.items[i]);
}

static void say_suspect_commit(struct fg_explain_writer *writer,
			       const struct fg_annotated_commit *commit)
{
	struct fg_buf line = { 0 };

	fg_buf_addf(&line, "Commit %s", short_commit(commit->commit).text);
	if (commit->pull_request.number)
		fg_buf_addf(&line, ", %s %ld", fg_change_noun_at(commit->pull_request.url),
			    commit->pull_request.number);
	add_if(&line, ": ", commit->subject);
	say_and_release(writer, &line);
}

static void write_blame(struct fg_explain_writer *writer)
{
	const struct fg_annotated_record *record = writer->record;
	const struct fg_annotated_blame *blame = &record->blame;
	const struct fg_record_onset *onset = &record->test.onset;

	for (size_t i = 0; fg_explain_shows(writer, i, blame->commits.count); i++)
		say_suspect_commit(writer, &blame->commits.items[i]);
	for (size_t i = 0; fg_explain_shows(writer, i, blame->files.count); i++)
		fg_explain_say(writer, "File %s. %s", blame->files.items[i].path,
			       blame->files.items[i].why);
	fg_explain_say_if(writer, "", blame->note);
	fg_explain_say_if(writer, "The changes could not be read: ", blame->error);
	if (!record->has_blame && record->test.verdict == FG_VERDICT_REGRESSION &&
	    *onset->last_good)
		fg_explain_say(writer,
			       "The sweep did not read the changes in %s..%s; fg-blame ranks them.",
			       short_commit(onset->last_good).text,
			       short_commit(*onset->latest ? onset->latest : onset->commit).text);
}

static void write_history(struct fg_explain_writer *writer)
{
	const struct fg_ledger *ledger = &writer->context->ledger;
	size_t count = ledger->entries.count;

	for (size_t i = 0; fg_explain_shows(writer, i, count); i++) {
		const struct fg_ledger_entry *entry = &ledger->entries.items[count - 1 - i];
		struct fg_buf line = { 0 };

		fg_buf_addf(&line, "%s: %s", fg_action_names[entry->action], entry->outcome_name);
		add_if(&line, " on ", fg_date_text(entry->time).text);
		add_if(&line, ", ", entry->ticket.url);
		say_and_release(writer, &line);
	}
}

const struct fg_explain_section fg_explain_sections[] = {
	{ "evidence", "Evidence", write_evidence, false },
	{ "cells", "By cell", write_cells, true },
	{ "commits", "Commits on which it failed", write_commits, true },
	{ "messages", "How it fails", write_messages, true },
	{ "finding", "Found by experiment", write_finding, false },
	{ "cause", "Likely cause", write_cause, true },
	{ "similar", "Similar failures", write_similar, true },
	{ "blame", "Suspects", write_blame, true },
	{ "history", "Done so far, newest first", write_history, true },
	{ "verdict", "Verdict", fg_explain_verdict, false },
	{ "decision", "The gate's decision", fg_explain_decision, false },
	{ "outlook", "What would change them", fg_explain_outlook, false },
	{ 0 }
};

fg_strings fg_explain_section_lines(const struct fg_explain_section *section,
				    const struct fg_explain_context *context, bool full)
{
	struct fg_explain_writer writer = { .context = context,
					    .record = &context->record,
					    .full = full };

	if (context->swept || section->write == write_finding)
		section->write(&writer);
	return writer.lines;
}
