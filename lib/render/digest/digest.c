#include "render/digest/digest.h"

#include "base/number.h"
#include "base/text.h"
#include "render/record/describe.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"

#include <stdlib.h>

enum { MAX_LISTED = 8, NAME_LIMIT = 200 };

static const char *const headings[FG_DIGEST_KINDS] = { "New", "Relapsed", "Fixed", "Released",
						       "Too long in quarantine" };

static const cJSON *tally_as_of(const struct fg_digest_changes *changes, fg_time time)
{
	for (size_t i = 0; i < changes->tallies.count; i++)
		if (fg_json_is(changes->tallies.items[i], "kind", "summary") &&
		    fg_json_time(changes->tallies.items[i], "as_of") == time &&
		    fg_json_count(changes->tallies.items[i], "runs.total"))
			return changes->tallies.items[i];
	return NULL;
}

static void add_tally(struct fg_buf *out, const cJSON *summary)
{
	long runs = fg_json_count(summary, "runs.total");

	fg_buf_addf(out, "%ld of %ld run%s passed (%s)", fg_json_count(summary, "runs.passed"),
		    runs, fg_plural(runs), fg_percent(fg_json_real(summary, "runs.rate")).text);
	if (fg_json_count(summary, "jobs.total") > runs)
		fg_buf_addf(out, ", and %s of the jobs",
			    fg_percent(fg_json_real(summary, "jobs.rate")).text);
}

static bool had_results_since(const struct fg_report *report, fg_time time)
{
	return fg_json_time(report->summary, "last_run.time") > time;
}

static void add_rates(struct fg_buf *out, const struct fg_digest_changes *changes)
{
	const cJSON *week = tally_as_of(changes, changes->to);
	const cJSON *before = tally_as_of(changes, changes->from);

	if (!had_results_since(&changes->now, changes->from)) {
		fg_buf_addf(out, "**No results came this week**; the last are from %s.\n",
			    fg_date_text(fg_json_time(changes->now.summary, "last_run.time")).text);
	} else if (week) {
		fg_buf_adds(out, "This week ");
		add_tally(out, week);
		fg_buf_adds(out, ".\n");
	}
	if (before) {
		fg_buf_adds(out, "The week before, ");
		add_tally(out, before);
		fg_buf_adds(out, ".\n");
	} else if (!changes->before.summary) {
		fg_buf_adds(out, "There is no earlier history to compare with.\n");
	}
}

static void add_count(struct fg_buf *out, const struct fg_digest_changes *changes,
		      enum fg_report_section section, const char *noun)
{
	long now = changes->now.entries_in[section], before = changes->before.entries_in[section];
	fg_time period = changes->to - changes->from;

	fg_buf_addf(out, "%ld %s%s", now, noun, fg_plural(now));
	if (now != before && had_results_since(&changes->before, changes->from - period))
		fg_buf_addf(out, " (%s from %ld)", now > before ? "up" : "down", before);
}

/* Without results every test turns dormant, and "0 breaks" would pass for good news. */
static void add_totals(struct fg_buf *out, const struct fg_digest_changes *changes)
{
	long dormant = changes->now.entries_in[FG_SECTION_DORMANT];

	if (!had_results_since(&changes->now, changes->from))
		return;
	fg_buf_adds(out, "It ends with ");
	add_count(out, changes, FG_SECTION_BREAKS, "break");
	fg_buf_adds(out, ", ");
	add_count(out, changes, FG_SECTION_FLAKES, "flake");
	if (dormant)
		fg_buf_addf(out, ", %ld dormant", dormant);
	fg_buf_addf(out, " and %lu in quarantine.\n",
		    (unsigned long)fg_map_count(&changes->list.tests));
}

static void add_failing(struct fg_buf *out, const struct fg_annotated_record *record)
{
	const struct fg_test_record *test = &record->test;

	fg_md_text(out, fg_describe_verdict(record));
	fg_buf_addf(out, ", failed in %ld of %ld run%s", test->failing_runs, test->runs,
		    fg_plural(test->runs));
	if (test->last_failure.time == FG_NO_TIME)
		return;
	fg_buf_adds(out, ", last on ");
	fg_sanitize_link(out, fg_date_text(test->last_failure.time).text, test->last_failure.url);
}

static void add_item(struct fg_buf *out, const struct fg_digest_changes *changes,
		     enum fg_digest_kind kind, const struct fg_digest_item *item)
{
	char *name = fg_sanitize(item->test, NAME_LIMIT);

	fg_buf_adds(out, "- ");
	fg_md_code(out, name);
	free(name);
	if (item->others)
		fg_buf_addf(out, " and %zu more", item->others);
	fg_buf_adds(out, ": ");
	if (kind == FG_DIGEST_RELEASED)
		fg_buf_addf(out, "on %s", fg_date_text(item->time).text);
	else if (kind == FG_DIGEST_OVERDUE)
		fg_buf_addf(out, "%ld days%s", (long)((changes->to - item->time) / FG_DAY),
			    item->record ? "; " : "");
	else if (kind == FG_DIGEST_RELAPSED && item->time != FG_NO_TIME)
		fg_buf_addf(out, "cleared on %s; ", fg_date_text(item->time).text);
	if (item->record)
		add_failing(out, item->record);
	fg_buf_addc(out, '\n');
}

void fg_digest_markdown(struct fg_buf *out, const struct fg_digest_changes *changes)
{
	bool quiet = true;

	fg_buf_addf(out, "## Flaky tests, %s to %s\n\n", fg_date_text(changes->from).text,
		    fg_date_text(changes->to).text);
	add_rates(out, changes);
	add_totals(out, changes);
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++) {
		size_t count = changes->found[kind].count;

		if (count)
			fg_buf_addf(out, "\n### %s (%zu)\n\n", headings[kind], count);
		for (size_t i = 0; i < FG_MIN(count, MAX_LISTED); i++)
			add_item(out, changes, kind, &changes->found[kind].items[i]);
		if (count > MAX_LISTED)
			fg_buf_addf(out, "- and %zu more\n", count - MAX_LISTED);
		quiet &= !count;
	}
	if (quiet)
		fg_buf_adds(out, "\nNothing is new, relapsed, fixed, released or overdue.\n");
}
