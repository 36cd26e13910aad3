/* The digest's wording. It has no tables, so that it also reads well as plain mail. */
#include "base/number.h"
#include "base/text.h"
#include "render/report/card.h"
#include "render/report/changes.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"

#include <stdlib.h>

enum { MOST_LISTED = 8, NAME_LIMIT = 200 };

static const char *const headings[FG_CHANGE_KINDS] = { "New", "Relapsed", "Fixed", "Released",
						       "Too long in quarantine" };

static const cJSON *tally_as_of(const struct fg_changes *changes, fg_time time)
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

static void add_rates(struct fg_buf *out, const struct fg_changes *changes)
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

static void add_count(struct fg_buf *out, const struct fg_changes *changes, enum fg_section section,
		      const char *noun)
{
	long now = changes->now.entries_in[section], before = changes->before.entries_in[section];
	fg_time span = changes->to - changes->from;

	fg_buf_addf(out, "%ld %s%s", now, noun, fg_plural(now));
	if (now != before && had_results_since(&changes->before, changes->from - span))
		fg_buf_addf(out, " (%s from %ld)", now > before ? "up" : "down", before);
}

/* Without results every test turns dormant, and "0 breaks" would pass for good news. */
static void add_standing(struct fg_buf *out, const struct fg_changes *changes)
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

static void add_failing(struct fg_buf *out, const cJSON *record)
{
	fg_time last = fg_json_time(record, "last_failure.time");
	long runs = fg_json_count(record, "runs");

	fg_md_text(out, fg_verdict_words(record));
	fg_buf_addf(out, ", failed in %ld of %ld run%s", fg_json_count(record, "failing_runs"),
		    runs, fg_plural(runs));
	if (last == FG_NO_TIME)
		return;
	fg_buf_adds(out, ", last on ");
	fg_sanitize_link(out, fg_date_text(last).text, fg_json_text(record, "last_failure.url"));
}

static void add_news(struct fg_buf *out, const struct fg_changes *changes, enum fg_change_kind kind,
		     const struct fg_news *news)
{
	char *name = fg_sanitize(news->test, NAME_LIMIT);

	fg_buf_adds(out, "- ");
	fg_md_code(out, name);
	free(name);
	if (news->others)
		fg_buf_addf(out, " and %zu more", news->others);
	fg_buf_adds(out, ": ");
	if (kind == FG_CHANGE_RELEASED)
		fg_buf_addf(out, "on %s", fg_date_text(news->time).text);
	else if (kind == FG_CHANGE_OVERDUE)
		fg_buf_addf(out, "%ld days%s", (long)((changes->to - news->time) / FG_DAY),
			    news->record ? "; " : "");
	else if (kind == FG_CHANGE_RELAPSED && news->time != FG_NO_TIME)
		fg_buf_addf(out, "cleared on %s; ", fg_date_text(news->time).text);
	if (news->record)
		add_failing(out, news->record);
	fg_buf_addc(out, '\n');
}

void fg_render_digest(struct fg_buf *out, const struct fg_changes *changes)
{
	bool quiet = true;

	fg_buf_addf(out, "## Flaky tests, %s to %s\n\n", fg_date_text(changes->from).text,
		    fg_date_text(changes->to).text);
	add_rates(out, changes);
	add_standing(out, changes);
	for (int kind = 0; kind < FG_CHANGE_KINDS; kind++) {
		size_t count = changes->news[kind].count;

		if (count)
			fg_buf_addf(out, "\n### %s (%zu)\n\n", headings[kind], count);
		for (size_t i = 0; i < FG_MIN(count, MOST_LISTED); i++)
			add_news(out, changes, kind, &changes->news[kind].items[i]);
		if (count > MOST_LISTED)
			fg_buf_addf(out, "- and %zu more\n", count - MOST_LISTED);
		quiet &= !count;
	}
	if (quiet)
		fg_buf_adds(out, "\nNothing is new, relapsed, fixed, released or overdue.\n");
}
