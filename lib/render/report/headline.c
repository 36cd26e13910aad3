#include "render/report/headline.h"

#include "base/number.h"
#include "render/record/llm_notes.h"

#include <math.h>

static const struct {
	const char *title, *one, *many;
} sections[FG_SECTIONS] = {
	[FG_SECTION_BREAKS] = { "Breaks", "break", "breaks" },
	[FG_SECTION_FLAKES] = { "Flakes", "flake", "flakes" },
	[FG_SECTION_RELEASES] = { "Ready to release", "to release", "to release" },
	[FG_SECTION_UNCLEAR] = { "Unclear", "unclear", "unclear" },
	[FG_SECTION_DORMANT] = { "Dormant", "dormant", "dormant" },
	[FG_SECTION_RECOVERED] = { "Recovered", "recovered", "recovered" },
	[FG_SECTION_HEALTHY] = { "Healthy", "healthy", "healthy" },
};

const char *fg_headline_section_title(enum fg_report_section section)
{
	return sections[section].title;
}

static void add_count(struct fg_buf *out, enum fg_report_section section, long count)
{
	fg_buf_addf(out, "%ld %s", count,
		    count == 1 ? sections[section].one : sections[section].many);
}

void fg_headline_add_not_shown(struct fg_buf *out, const struct fg_report *report, size_t shown)
{
	long hidden[FG_SECTIONS] = { 0 };
	const char *prefix = "Not shown: ";

	for (size_t i = shown; i < report->entries.count; i++)
		hidden[report->entries.items[i].members.items[0]->section]++;
	for (int section = 0; section < FG_SECTIONS; section++)
		if (hidden[section]) {
			fg_buf_adds(out, prefix);
			add_count(out, section, hidden[section]);
			prefix = ", ";
		}
	if (shown < report->entries.count)
		fg_buf_addc(out, '.');
}

/* Failing tests that the summary counts and the input lacks, as after grep or a cut. */
static long absent_tests(const struct fg_report *report)
{
	long absent = fg_json_count(report->summary, "failing_tests") - (long)report->tests.count -
		      report->omitted;

	return FG_MAX(0, absent);
}

static void add_findings(struct fg_buf *out, const struct fg_report *report)
{
	long tests = fg_json_count(report->summary, "tests"), absent = absent_tests(report);

	if (!report->tests.count && !fg_json_count(report->summary, "executions")) {
		fg_buf_adds(out, "No test result was counted, so nothing is known.");
		return;
	}
	for (int section = 0; section < FG_SECTION_RECOVERED; section++) {
		if (section > FG_SECTION_FLAKES && !report->entries_in[section])
			continue;
		fg_buf_adds(out, section ? ", " : "");
		add_count(out, section, report->entries_in[section]);
		if (report->tests_in[section] > report->entries_in[section])
			fg_buf_addf(out, " (%ld tests)", report->tests_in[section]);
	}
	if (absent)
		fg_buf_addf(out, "; the input lacks %ld failing test%s.", absent,
			    fg_plural(absent));
	else if (tests)
		fg_buf_addf(out, " among %ld test%s.", tests, fg_plural(tests));
	else
		fg_buf_adds(out, " among the tests given.");
}

static void add_pass_rates(struct fg_buf *out, const cJSON *summary)
{
	long jobs = fg_json_count(summary, "jobs.total"),
	     runs = fg_json_count(summary, "runs.total");
	long passed = fg_json_count(summary, "runs.passed");

	if (runs <= 0)
		return;
	struct fg_percent run_rate = fg_percent((double)passed / (double)runs);

	if (jobs > runs)
		fg_buf_addf(out, "One job passes %s of the time, a whole run %s",
			    fg_percent((double)fg_json_count(summary, "jobs.passed") / (double)jobs)
				    .text,
			    run_rate.text);
	else
		fg_buf_addf(out, "A run passes %s of the time", run_rate.text);
	fg_buf_addf(out, " (%ld of %ld run%s).", passed, runs, fg_plural(runs));
}

static void add_part(struct fg_buf *out, const char *prefix, const char *text)
{
	if (*text)
		fg_buf_addf(out, "%s%s%s", out->length ? ", " : "", prefix, text);
}

static void add_period(struct fg_buf *out, fg_time first, fg_time last)
{
	add_part(out, "", fg_date_text(first).text);
	if (first != FG_NO_TIME && last / FG_DAY > first / FG_DAY)
		fg_buf_addf(out, " to %s", fg_date_text(last).text);
}

static void add_branch(struct fg_buf *out, const cJSON *summary)
{
	const char *branch = fg_json_text(summary, "branch");
	long queued = fg_json_count(summary, "queue_runs");

	if (fg_json_count(summary, "change_runs"))
		add_part(out, "", "unmerged changes only");
	else if (queued && queued == fg_json_count(summary, "runs.total"))
		add_part(out, *branch ? "merge queue of " : "", *branch ? branch : "merge queue");
	else
		add_part(out, queued ? "merge queue and branch " : "branch ", branch);
}

static void add_scope(struct fg_buf *out, const cJSON *summary)
{
	long cells = fg_json_count(summary, "cells");

	add_part(out, "", fg_json_text(summary, "repo"));
	add_branch(out, summary);
	add_period(out, fg_json_time(summary, "first_run.time"),
		   fg_json_time(summary, "last_run.time"));
	if (cells > 1)
		fg_buf_addf(out, "%s%ld cells", out->length ? ", " : "", cells);
}

static void note_incidents(struct fg_headline *headline, const fg_record_list *incidents,
			   struct fg_buf *brief)
{
	if (incidents->count)
		fg_buf_addf(brief, "%zu healed incident%s", incidents->count,
			    fg_plural((long)incidents->count));
	for (size_t i = 0; i < incidents->count; i++) {
		const cJSON *incident = incidents->items[i];
		long tests = fg_json_count(incident, "tests"),
		     jobs = fg_json_count(incident, "jobs");
		const char *message = fg_json_text(incident, "message");
		struct fg_buf note = { 0 };

		fg_buf_adds(&note, "Healed incident");
		add_period(&note, fg_json_time(incident, "start"), fg_json_time(incident, "end"));
		fg_buf_addf(&note, ": %ld test%s failed together in %ld job%s", tests,
			    fg_plural(tests), jobs, fg_plural(jobs));
		fg_buf_addf(&note, "%s%s", *message ? ", with " : ".", message);
		FG_PUSH(headline->notes, fg_buf_take(&note));
	}
}

/* The headline gives the dates, and the incidents have their own count. */
static bool is_told_elsewhere(const cJSON *left_out)
{
	return FG_EQUALS_ANY(fg_json_text(left_out, "reason"), "before_window", "after_as_of",
			     "incidents");
}

static void note_left_out(struct fg_headline *headline, const struct fg_report *report)
{
	struct fg_buf brief = { 0 };
	const cJSON *item;

	note_incidents(headline, &report->incidents, &brief);
	cJSON_ArrayForEach (item, fg_json_get(report->summary, "left_out")) {
		struct fg_buf amount = { 0 }, reason = { 0 };
		long count = fg_json_count(item, "count");

		fg_buf_addf(&amount, "%ld %s", count, fg_json_text(item, "unit"));
		if (count == 1 && fg_ends_with(amount.data, "s"))
			fg_buf_cut(&amount, amount.length - 1);
		for (const char *at = fg_json_text(item, "reason"); *at; at++)
			fg_buf_addc(&reason, *at == '_' || *at == '-' ? ' ' : *at);
		if (!is_told_elsewhere(item)) {
			add_part(&brief, "", amount.data);
			fg_buf_addf(&brief, " (%s)", fg_buf_text(&reason));
		}
		FG_PUSH(headline->notes,
			fg_format("Left out %s: %s.", amount.data, fg_json_text(item, "why")));
		fg_buf_release(&amount);
		fg_buf_release(&reason);
	}
	if (brief.length)
		FG_PUSH(headline->brief_notes, fg_format("Left out: %s.", brief.data));
	fg_buf_release(&brief);
}

static void note_missing(struct fg_headline *headline, const cJSON *missing)
{
	struct fg_buf columns = { 0 };
	const cJSON *item;

	cJSON_ArrayForEach (item, missing) {
		const char *column = fg_json_text(item, "column");

		fg_buf_addf(&columns, "%s%s",
			    !columns.length ? ""
			    : item->next    ? ", "
					    : " and ",
			    column);
		FG_PUSH(headline->notes, fg_format("Given each result's %s, this could show %s.",
						   column, fg_json_text(item, "unlocks")));
	}
	if (columns.length)
		FG_PUSH(headline->brief_notes,
			fg_format("Given each result's %s, this could show more.", columns.data));
	fg_buf_release(&columns);
}

/* Takes ownership of a note that is short enough for both lists. */
static void add_note(struct fg_headline *headline, char *note)
{
	fg_strings_add(&headline->notes, note);
	FG_PUSH(headline->brief_notes, note);
}

/* A few green runs prove little. The rate is the one that passes them all 5% of the time. */
static void note_undetectable_rate(struct fg_headline *headline, const cJSON *summary)
{
	long runs = fg_json_count(summary, "runs.total");

	if (runs <= 0 || fg_json_count(summary, "runs.passed") < runs ||
	    fg_json_count(summary, "failing_tests"))
		return;
	add_note(headline,
		 fg_format("In %ld run%s, a flake that fails under %s of runs can go unseen.", runs,
			   fg_plural(runs), fg_percent(1 - pow(0.05, 1 / (double)runs)).text));
}

static void note_unstable_ids(struct fg_headline *headline, const cJSON *list)
{
	const cJSON *item;
	long tests = 0;

	cJSON_ArrayForEach (item, list) {
		tests += fg_json_count(item, "tests");
		FG_PUSH(headline->id_rules, fg_format("id-rule = %s", fg_json_text(item, "rule")));
	}
	if (tests)
		fg_buf_addf(
			&headline->unstable,
			"%ld test%s a new id in every run, such as %s, and so no history. Add to "
			".flakeguard/config:",
			tests, tests == 1 ? " has" : "s have",
			fg_json_text(list->child, "example"));
}

/* This goes in the findings, which no format truncates, because a hold must never go unseen. */
static void add_holds(struct fg_buf *out, const fg_report_tests *tests)
{
	long held = 0;

	for (size_t i = 0; i < tests->count; i++)
		held += tests->items[i]->record.test.decision.reason == FG_REASON_MODEL_HOLD;
	if (held)
		fg_buf_addf(out, " The model holds %ld test%s for review.", held, fg_plural(held));
}

static void note_model_use(struct fg_headline *headline, const cJSON *model)
{
	long calls = fg_json_count(model, "calls");
	struct fg_buf note = { 0 };

	if (!fg_json_get(model, "calls"))
		return;
	fg_buf_addf(&note, "Model: %ld call%s, %ld cached, %ld tokens in and %ld out (", calls,
		    fg_plural(calls), fg_json_count(model, "cache_hits"),
		    fg_json_count(model, "input_tokens"), fg_json_count(model, "output_tokens"));
	fg_llm_notes_add_name(&note, fg_json_text(model, "provider"), fg_json_text(model, "model"));
	fg_buf_adds(&note, ").");
	add_note(headline, fg_buf_take(&note));
}

static void note_dropped_answers(struct fg_headline *headline, const cJSON *dropped)
{
	struct fg_buf note = { 0 };
	const cJSON *reason;

	if (!cJSON_IsObject(dropped) || !dropped->child)
		return;
	cJSON_ArrayForEach (reason, dropped)
		fg_buf_addf(&note, "%s%ld %s",
			    note.length ? ", " : "Went on without the model's answers: ",
			    fg_json_count(dropped, reason->string),
			    fg_equal(reason->string, "number") ? "with a made-up number"
							       : reason->string);
	fg_buf_addc(&note, '.');
	add_note(headline, fg_buf_take(&note));
}

static void add_notice(struct fg_buf *out, const struct fg_report *report)
{
	const cJSON *whole = fg_json_get(report->summary, "failed_whole");
	long tests = fg_json_count(whole, "tests"), failing = fg_json_count(whole, "failing_tests");
	long streak = fg_json_count(whole, "streak");

	if (streak > 0) {
		fg_buf_addf(out, "Run %s failed whole: ", fg_json_text(whole, "run"));
		if (failing < tests)
			fg_buf_addf(out, "%ld of its %ld tests failed.", failing, tests);
		else
			fg_buf_addf(out, "all %ld tests failed.", tests);
		if (streak > 1)
			fg_buf_addf(out, " That makes %ld such runs.", streak);
		fg_buf_adds(out, " Look for one cause, in the build, the setup or the runner.");
	}
	fg_buf_addf(out, "%s%s", out->length && *report->notice ? " " : "", report->notice);
}

/* Omitted tests that are healthy again are not counted, since their incident is reported. */
static void note_omitted(struct fg_headline *headline, const struct fg_report *report)
{
	size_t omitted = 0;

	for (size_t i = 0; i < report->entries.count; i++)
		omitted += report->entries.items[i].omitted;
	if (omitted)
		add_note(headline,
			 fg_format("%zu more tests failed alike; fg-sweep --all names them.",
				   omitted));
}

void fg_headline_make(struct fg_headline *headline, const struct fg_report *report)
{
	*headline = (struct fg_headline){ 0 };
	add_notice(&headline->notice, report);
	add_findings(&headline->findings, report);
	add_holds(&headline->findings, &report->tests);
	add_pass_rates(&headline->pass_rates, report->summary);
	add_scope(&headline->scope, report->summary);
	note_undetectable_rate(headline, report->summary);
	note_omitted(headline, report);
	note_left_out(headline, report);
	note_missing(headline, fg_json_get(report->summary, "missing"));
	note_unstable_ids(headline, fg_json_get(report->summary, "unstable_ids"));
	note_model_use(headline, fg_json_get(report->summary, "model"));
	note_dropped_answers(headline, fg_json_get(report->summary, "model.dropped"));
}

void fg_headline_release(struct fg_headline *headline)
{
	fg_buf_release(&headline->notice);
	fg_buf_release(&headline->findings);
	fg_buf_release(&headline->pass_rates);
	fg_buf_release(&headline->scope);
	fg_buf_release(&headline->unstable);
	fg_strings_release(&headline->id_rules);
	fg_strings_release(&headline->notes);
	fg_strings_release(&headline->brief_notes);
}
