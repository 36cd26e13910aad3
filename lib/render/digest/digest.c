#include "render/digest/digest.h"

#include "base/number.h"
#include "base/text.h"
#include "render/record/describe.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"

#include <stdlib.h>

enum { MAX_LISTED = 8, QUOTE_LIMIT = 200 };

static const struct {
	const char *heading, *in_headline;
} kinds[FG_DIGEST_KINDS] = {
	[FG_DIGEST_NEW] = { "New", "new" },
	[FG_DIGEST_RELAPSED] = { "Relapsed", "relapsed" },
	[FG_DIGEST_WAITING] = { "Still needs a person", "still waiting for a person" },
	[FG_DIGEST_FIXED] = { "Fixed", "fixed" },
	[FG_DIGEST_RELEASED] = { "Released", "released" },
	[FG_DIGEST_OVERDUE] = { "Too long in quarantine", "too long in quarantine" },
};

/* The line lasts until the next is added. */
static fg_digest_line *add_line(fg_digest_lines *lines)
{
	FG_PUSH(*lines, (fg_digest_line){ 0 });
	return &lines->items[lines->count - 1];
}

/* Adds words of our own. They join any just before them, which keeps the JSON formats small. */
FG_PRINTF(2, 3) static void say(fg_digest_line *line, const char *format, ...)
{
	struct fg_buf text = { 0 };

	if (line->count && line->items[line->count - 1].style == FG_SPAN_PLAIN) {
		line->count--;
		fg_buf_adds(&text, line->items[line->count].text);
		free(line->items[line->count].text);
	}
	FG_BUF_ADD_VARARGS(&text, format);
	FG_PUSH(*line,
		(struct fg_digest_span){ .style = FG_SPAN_PLAIN, .text = fg_buf_take(&text) });
}

static void add_span(fg_digest_line *line, enum fg_digest_style style, const char *text)
{
	FG_PUSH(*line,
		(struct fg_digest_span){ .style = style, .text = fg_sanitize(text, QUOTE_LIMIT) });
}

static bool can_link(const char *url)
{
	return url && fg_is_web_url(url) && fg_sanitize_is_intact(url);
}

static void add_link(fg_digest_line *line, const char *label, const char *url)
{
	if (can_link(url))
		FG_PUSH(*line,
			(struct fg_digest_span){ FG_SPAN_LINK, fg_strdup(label), fg_strdup(url) });
	else
		say(line, "%s", label);
}

static const cJSON *tally_as_of(const struct fg_digest_changes *changes, fg_time time)
{
	for (size_t i = 0; i < changes->tallies.count; i++)
		if (fg_json_is(changes->tallies.items[i], "kind", "summary") &&
		    fg_json_time(changes->tallies.items[i], "as_of") == time &&
		    fg_json_count(changes->tallies.items[i], "runs.total"))
			return changes->tallies.items[i];
	return NULL;
}

static void add_tally(fg_digest_line *line, const char *when, const cJSON *summary)
{
	long runs = fg_json_count(summary, "runs.total");

	say(line, "%s %ld of %ld run%s passed (%s)", when, fg_json_count(summary, "runs.passed"),
	    runs, fg_plural(runs), fg_percent(fg_json_real(summary, "runs.rate")).text);
	if (fg_json_count(summary, "jobs.total") > runs)
		say(line, ", and %s of the jobs",
		    fg_percent(fg_json_real(summary, "jobs.rate")).text);
	say(line, ".");
}

static bool had_results_since(const struct fg_report *report, fg_time time)
{
	return fg_json_time(report->summary, "last_run.time") > time;
}

static void add_rates(fg_digest_lines *lines, const struct fg_digest_changes *changes)
{
	const cJSON *week = tally_as_of(changes, changes->to);
	const cJSON *before = tally_as_of(changes, changes->from);

	if (!had_results_since(&changes->now, changes->from)) {
		fg_digest_line *line = add_line(lines);

		add_span(line, FG_SPAN_BOLD, "No results came this week");
		say(line, "; the last are from %s.",
		    fg_date_text(fg_json_time(changes->now.summary, "last_run.time")).text);
	} else if (week) {
		add_tally(add_line(lines), "This week", week);
	}
	if (before)
		add_tally(add_line(lines), "The week before,", before);
	else if (!changes->before.summary)
		say(add_line(lines), "There is no earlier history to compare with.");
}

static void add_count(fg_digest_line *line, const struct fg_digest_changes *changes,
		      enum fg_report_section section, const char *noun)
{
	long now = changes->now.entries_in[section], before = changes->before.entries_in[section];
	fg_time period = changes->to - changes->from;

	say(line, "%ld %s%s", now, noun, fg_plural(now));
	if (now != before && had_results_since(&changes->before, changes->from - period))
		say(line, " (%s from %ld)", now > before ? "up" : "down", before);
}

static void add_totals(fg_digest_line *line, const struct fg_digest_changes *changes)
{
	long dormant = changes->now.entries_in[FG_SECTION_DORMANT];

	say(line, "It ends with ");
	add_count(line, changes, FG_SECTION_BREAKS, "break");
	say(line, ", ");
	add_count(line, changes, FG_SECTION_FLAKES, "flake");
	if (dormant)
		say(line, ", %ld dormant", dormant);
	say(line, " and %lu in quarantine.", (unsigned long)fg_map_count(&changes->list.tests));
}

static void add_failing(fg_digest_line *line, const struct fg_annotated_record *record)
{
	const struct fg_test_record *test = &record->test;

	add_span(line, FG_SPAN_QUOTED, fg_describe_verdict(record));
	say(line, ", failed in %ld of %ld run%s", test->failing_runs, test->runs,
	    fg_plural(test->runs));
	if (test->last_failure.time == FG_NO_TIME)
		return;
	say(line, ", last on ");
	add_link(line, fg_date_text(test->last_failure.time).text, test->last_failure.url);
}

static void add_ticket(fg_digest_line *line, const char *label, const char *url)
{
	if (!can_link(url))
		return;
	say(line, " (");
	add_link(line, label, url);
	say(line, ")");
}

static void add_tickets(fg_digest_line *line, const struct fg_digest_changes *changes,
			const char *test)
{
	struct fg_test_tickets found = fg_ticket_index_find(&changes->tickets, test, "");
	const struct fg_ticket *issue = found.open[FG_TICKET_ISSUE]
						? found.open[FG_TICKET_ISSUE]
						: found.open[FG_TICKET_TRACKING];
	const struct fg_quarantine_line *listed = fg_quarantine_first(&changes->list, test);

	if (issue && can_link(issue->url))
		add_ticket(line, "issue", issue->url);
	else if (listed)
		add_ticket(line, "issue", listed->issue);
	if (found.open[FG_TICKET_QUARANTINE])
		add_ticket(line, "proposed quarantine", found.open[FG_TICKET_QUARANTINE]->url);
	if (found.open[FG_TICKET_RELEASE])
		add_ticket(line, "proposed release", found.open[FG_TICKET_RELEASE]->url);
}

static void add_item(fg_digest_line *line, const struct fg_digest_changes *changes,
		     enum fg_digest_kind kind, const struct fg_digest_item *item)
{
	char *task = item->now ? fg_digest_task(changes, item->now) : NULL;

	add_span(line, FG_SPAN_NAME, item->test);
	if (item->others)
		say(line, " and %zu more", item->others);
	say(line, ": ");
	if (kind == FG_DIGEST_RELEASED)
		say(line, "on %s", fg_date_text(item->time).text);
	else if (kind == FG_DIGEST_OVERDUE)
		say(line, "%ld days%s", (long)((changes->to - item->time) / FG_DAY),
		    item->now ? "; " : "");
	else if (kind == FG_DIGEST_RELAPSED && item->time != FG_NO_TIME)
		say(line, "cleared on %s; ", fg_date_text(item->time).text);
	if (item->now)
		add_failing(line, &item->now->record);
	add_tickets(line, changes, item->test);
	if (task && kind != FG_DIGEST_OVERDUE) {
		say(line, ". ");
		add_span(line, FG_SPAN_QUOTED, task);
	}
	free(task);
}

static char *make_headline(const struct fg_digest_changes *changes)
{
	const cJSON *week = tally_as_of(changes, changes->to);
	struct fg_buf out = { 0 };
	const char *separator = " ";

	fg_buf_adds(&out, "Flaky tests:");
	if (!had_results_since(&changes->now, changes->from))
		fg_buf_adds(&out, " no results came this week.");
	else if (week)
		fg_buf_addf(&out, " %s of this week's runs passed.",
			    fg_percent(fg_json_real(week, "runs.rate")).text);
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++)
		if (changes->found[kind].count) {
			fg_buf_addf(&out, "%s%zu %s", separator, changes->found[kind].count,
				    kinds[kind].in_headline);
			separator = ", ";
		}
	if (*separator == ',')
		fg_buf_addc(&out, '.');
	else if (had_results_since(&changes->now, changes->from))
		fg_buf_adds(&out, " Nothing is new.");
	return fg_buf_take(&out);
}

void fg_digest_make(struct fg_digest *digest, const struct fg_digest_changes *changes)
{
	*digest = (struct fg_digest){
		.title = fg_format("Flaky tests, %s to %s", fg_date_text(changes->from).text,
				   fg_date_text(changes->to).text),
		.headline = make_headline(changes),
		.closing = "Nothing is new, relapsed, fixed, released or overdue.",
	};
	add_rates(&digest->opening, changes);
	/* Without results every test turns dormant, and "0 breaks" would pass for good news. */
	if (had_results_since(&changes->now, changes->from))
		add_totals(add_line(&digest->opening), changes);
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++) {
		struct fg_digest_list *list = &digest->lists[kind];

		list->total = changes->found[kind].count;
		list->heading = fg_format("%s (%zu)", kinds[kind].heading, list->total);
		for (size_t i = 0; i < FG_MIN(list->total, MAX_LISTED); i++)
			add_item(add_line(&list->lines), changes, kind,
				 &changes->found[kind].items[i]);
		if (list->total && kind != FG_DIGEST_WAITING)
			digest->closing = "";
	}
}

static void release_lines(fg_digest_lines *lines)
{
	for (size_t i = 0; i < lines->count; i++) {
		for (size_t k = 0; k < lines->items[i].count; k++) {
			free(lines->items[i].items[k].text);
			free(lines->items[i].items[k].url);
		}
		free(lines->items[i].items);
	}
	free(lines->items);
}

void fg_digest_release(struct fg_digest *digest)
{
	free(digest->title);
	free(digest->headline);
	release_lines(&digest->opening);
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++) {
		free(digest->lists[kind].heading);
		release_lines(&digest->lists[kind].lines);
	}
}
