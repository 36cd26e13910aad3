/*
 * The report for a terminal. By default it fits one screen: the first entries get a few lines each,
 * and the rest one row each. With a limit, every entry is given in full.
 */
#include "render/report/formats.h"

#include "render/record/describe.h"
#include "render/record/strip.h"
#include "render/report/entry_text.h"
#include "render/report/headline.h"
#include "render/text/markdown.h"
#include "render/text/terminal.h"

#include <stdlib.h>
#include <string.h>

enum { INDENT = 4, FIELD_INDENT = 13, NAMED_MEMBERS = 5, MIN_ROWS = 4, DEFAULT_RULES = 3 };

struct layout {
	struct fg_terminal terminal;
	const struct fg_report *report;
	struct fg_headline headline;
	size_t limit;
	size_t expanded, shown;		    /* entries that get several lines, and entries in all */
	size_t longest_strip, shortest_cut; /* in runs; the second is 0 if no strip was cut */
	bool marks_seen[128];
};

static enum fg_style style_of(enum fg_report_section section)
{
	if (section == FG_SECTION_BREAKS)
		return FG_STYLE_RED;
	if (section == FG_SECTION_FLAKES)
		return FG_STYLE_YELLOW;
	return section == FG_SECTION_UNCLEAR ? FG_STYLE_BOLD : FG_STYLE_GREEN;
}

static enum fg_style style_of_mark(char mark)
{
	if (mark == 'F' || mark == 'x')
		return FG_STYLE_RED;
	return mark == 'f' || mark == 'i' ? FG_STYLE_YELLOW : FG_STYLE_DIM;
}

static void put_strip(struct layout *layout, const char *strip, size_t runs)
{
	struct fg_strip_text marks = fg_strip_text(strip, runs);
	size_t shown = strlen(marks.text);

	layout->longest_strip = FG_MAX(layout->longest_strip, shown);
	if (shown < strlen(strip) && (!layout->shortest_cut || shown < layout->shortest_cut))
		layout->shortest_cut = shown;
	for (const char *at = marks.text; *at;) {
		int length = (int)strspn(at, (char[]){ *at, '\0' });

		layout->marks_seen[(unsigned char)*at] = true;
		fg_terminal_putf(&layout->terminal, style_of_mark(*at), "%.*s", length, at);
		at += length;
	}
}

/* A strip in a column of its own, so that the newest runs line up. */
static void put_strip_column(struct layout *layout, const char *strip)
{
	size_t runs = FG_MIN((layout->terminal.columns - 44) / 3, 60);

	fg_terminal_putf(&layout->terminal, FG_STYLE_PLAIN, "%*s",
			 (int)(runs - strnlen(strip, runs)), "");
	put_strip(layout, strip, runs);
}

static void put_name(struct layout *layout, const struct fg_entry_text *entry, enum fg_style style)
{
	size_t more = entry->others + entry->source->omitted;
	char *others = more ? fg_format(" and %zu more", more) : fg_strdup("");

	if (layout->limit == FG_REPORT_DEFAULT)
		fg_terminal_put_tail(&layout->terminal, style, entry->name, strlen(others));
	else
		fg_terminal_put(&layout->terminal, style, entry->name);
	fg_terminal_put(&layout->terminal, style, others);
	fg_terminal_end_line(&layout->terminal);
	free(others);
}

static void put_row(struct layout *layout, const struct fg_entry_text *entry, size_t rank)
{
	fg_terminal_putf(&layout->terminal, FG_STYLE_PLAIN, "%2zu. ", rank);
	put_strip_column(layout, entry->strip);
	fg_terminal_putf(&layout->terminal, FG_STYLE_PLAIN, " %3ld red ", entry->red_runs);
	fg_terminal_putf(&layout->terminal, style_of(entry->section), "%-10s ", entry->step);
	put_name(layout, entry, FG_STYLE_PLAIN);
}

static void put_brief_line(struct fg_terminal *terminal, enum fg_style style, const char *label,
			   const char *text)
{
	fg_terminal_putf(terminal, FG_STYLE_PLAIN, "%*s%s", INDENT, "", label);
	fg_terminal_put_head(terminal, style, text);
	fg_terminal_end_line(terminal);
}

static void put_expanded(struct layout *layout, const struct fg_entry_text *entry, size_t rank)
{
	struct fg_terminal *terminal = &layout->terminal;
	const char *url = entry->place_count ? entry->places[0].url : "";
	char *facts =
		fg_format(" %3ld red %s%s%s", entry->red_runs, entry->verdict,
			  entry->failing.length ? ", failed " : "", fg_buf_text(&entry->failing));

	fg_terminal_putf(terminal, FG_STYLE_PLAIN, "%2zu. ", rank);
	put_name(layout, entry, FG_STYLE_BOLD);
	fg_terminal_putf(terminal, FG_STYLE_PLAIN, "%*s", INDENT, "");
	put_strip_column(layout, entry->strip);
	fg_terminal_put_head(terminal, FG_STYLE_PLAIN, facts);
	fg_terminal_end_line(terminal);
	if (entry->message.length)
		put_brief_line(terminal, FG_STYLE_PLAIN, "> ", fg_buf_text(&entry->message));
	put_brief_line(terminal, style_of(entry->section), "", fg_buf_text(&entry->advice));
	if (*entry->finding.cause)
		put_brief_line(terminal, FG_STYLE_PLAIN, "Finding: ", entry->finding.cause);
	else if (entry->cause.length)
		put_brief_line(terminal, FG_STYLE_PLAIN, "Cause: ", fg_buf_text(&entry->cause));
	if (entry->suspect.length)
		put_brief_line(terminal, FG_STYLE_PLAIN, "Suspect: ", fg_buf_text(&entry->suspect));
	if (entry->hold.length)
		put_brief_line(terminal, FG_STYLE_BOLD, "", entry->hold.data);
	/* One link is enough, since a ticket leads on to the failed runs. */
	if (*entry->ticket || fg_is_web_url(url)) {
		fg_terminal_putf(terminal, FG_STYLE_DIM, "%*s%s%s", INDENT, "",
				 *entry->ticket ? "Ticket: " : "",
				 *entry->ticket ? entry->ticket : url);
		fg_terminal_end_line(terminal);
	}
	free(facts);
}

static void put_label(struct fg_terminal *terminal, const char *label)
{
	fg_terminal_putf(terminal, FG_STYLE_DIM, "%*s%-*s", INDENT, "", FIELD_INDENT - INDENT,
			 label);
}

static void put_field(struct fg_terminal *terminal, const char *label, enum fg_style style,
		      const char *text)
{
	if (!*text)
		return;
	put_label(terminal, label);
	fg_terminal_wrap(terminal, style, text, FIELD_INDENT);
}

static void put_finding(struct fg_terminal *terminal, const struct fg_finding_text *finding)
{
	for (size_t i = 0; i < FG_FINDING_FACTS; i++) {
		struct fg_finding_fact fact = fg_finding_text_fact(finding, i);

		put_field(terminal, fact.label, FG_STYLE_PLAIN, fact.text);
	}
	if (!*finding->reproduce)
		return;
	/* A command that was wrapped could not be pasted. */
	put_label(terminal, "Run");
	fg_terminal_put(terminal, FG_STYLE_PLAIN, finding->reproduce);
	fg_terminal_end_line(terminal);
}

static void put_place(struct fg_terminal *terminal, const struct fg_record_place *place)
{
	const char *url = place->url, *cell = place->cell;
	struct fg_time_text date = fg_date_text(place->time);
	char *text = fg_format("%s%s%s%s%s%s", date.text, *date.text ? " " : "",
			       fg_is_web_url(url) ? "" : "run ",
			       fg_is_web_url(url) ? url : place->run, *cell ? " in " : "", cell);

	put_label(terminal, "Run");
	fg_terminal_put(terminal, FG_STYLE_PLAIN, text);
	fg_terminal_end_line(terminal);
	free(text);
}

static void put_members(struct layout *layout, const struct fg_entry_text *entry)
{
	size_t named = layout->limit == FG_REPORT_ALL ? entry->others
						      : FG_MIN(entry->others, NAMED_MEMBERS);

	for (size_t i = 1; i <= named; i++) {
		const struct fg_annotated_record *record = &entry->source->members.items[i]->record;

		put_label(&layout->terminal, "With");
		put_strip_column(layout, record->test.strip);
		fg_terminal_putf(&layout->terminal, FG_STYLE_PLAIN, " %s", record->test.test);
		if (!fg_equal(fg_describe_verdict(record), entry->verdict))
			fg_terminal_putf(&layout->terminal, FG_STYLE_PLAIN, " (%s)",
					 fg_describe_verdict(record));
		fg_terminal_end_line(&layout->terminal);
	}
	if (named < entry->others) {
		put_label(&layout->terminal, "With");
		fg_terminal_putf(&layout->terminal, FG_STYLE_PLAIN, "%zu more, which --all names",
				 entry->others - named);
		fg_terminal_end_line(&layout->terminal);
	}
}

static void put_full(struct layout *layout, const struct fg_entry_text *entry, size_t rank)
{
	struct fg_terminal *terminal = &layout->terminal;
	char *verdict = fg_format("%s%s%s", entry->verdict, *entry->why ? ". " : "", entry->why);

	fg_terminal_putf(terminal, FG_STYLE_PLAIN, "%2zu. ", rank);
	put_name(layout, entry, FG_STYLE_BOLD);
	put_field(terminal, "To do", style_of(entry->section), fg_buf_text(&entry->advice));
	put_finding(terminal, &entry->finding);
	put_field(terminal, "Cause", FG_STYLE_PLAIN, fg_buf_text(&entry->cause));
	put_field(terminal, "Remedy", FG_STYLE_PLAIN, entry->mitigation);
	put_field(terminal, "Suspect", FG_STYLE_PLAIN, fg_buf_text(&entry->suspect));
	put_field(terminal, "From", FG_STYLE_PLAIN, entry->suspect_url);
	put_field(terminal, "Gate", FG_STYLE_PLAIN, entry->decision);
	put_field(terminal, "Held", FG_STYLE_BOLD, fg_buf_text(&entry->hold));
	put_field(terminal, "Model", FG_STYLE_PLAIN, fg_buf_text(&entry->notes));
	put_field(terminal, "Ticket", FG_STYLE_PLAIN, entry->ticket);
	put_field(terminal, "Verdict", FG_STYLE_PLAIN, verdict);
	if (*entry->strip) {
		put_label(terminal, "History");
		put_strip(layout, entry->strip, terminal->columns - FIELD_INDENT);
		fg_terminal_end_line(terminal);
	}

	put_field(terminal, "Cost", FG_STYLE_PLAIN, fg_buf_text(&entry->cost));
	put_field(terminal, "Message", FG_STYLE_PLAIN, fg_buf_text(&entry->message));
	for (size_t i = 0; i < entry->place_count; i++)
		put_place(terminal, &entry->places[i]);
	put_members(layout, entry);
	free(verdict);
}

static void put_entries(struct layout *layout)
{
	enum fg_report_section section = FG_SECTIONS;

	for (size_t i = 0; i < layout->shown; i++) {
		struct fg_entry_text entry;

		fg_entry_text_make(&entry, &layout->report->entries.items[i]);
		if (!i || layout->limit != FG_REPORT_DEFAULT)
			fg_terminal_end_line(&layout->terminal);
		if (entry.section != section) {
			section = entry.section;
			fg_terminal_put(&layout->terminal, style_of(section),
					fg_headline_section_title(section));
			if (!i)
				fg_terminal_put(&layout->terminal, FG_STYLE_DIM,
						", ranked by the runs that each turned red");
			fg_terminal_end_line(&layout->terminal);
		}
		if (layout->limit != FG_REPORT_DEFAULT)
			put_full(layout, &entry, i + 1);
		else if (i < layout->expanded)
			put_expanded(layout, &entry, i + 1);
		else
			put_row(layout, &entry, i + 1);
		fg_entry_text_release(&entry);
	}
}

/* A line of the head or foot, which one screen cuts short and a longer report wraps. */
static void put_note(struct layout *layout, enum fg_style style, const char *text)
{
	if (layout->limit != FG_REPORT_DEFAULT) {
		fg_terminal_wrap(&layout->terminal, style, text, 2);
		return;
	}
	fg_terminal_put_head(&layout->terminal, style, text);
	fg_terminal_end_line(&layout->terminal);
}

static void put_head(struct layout *layout)
{
	const struct fg_headline *headline = &layout->headline;

	if (headline->notice.length) {
		fg_terminal_wrap(&layout->terminal, FG_STYLE_YELLOW, headline->notice.data, 0);
		fg_terminal_end_line(&layout->terminal);
	}
	for (size_t i = 0; i < layout->report->problems.count; i++) {
		const struct fg_problem *problem = &layout->report->problems.items[i];

		if (*problem->message)
			fg_terminal_wrap(&layout->terminal, FG_STYLE_YELLOW, problem->message, 2);
		if (fg_is_web_url(problem->url))
			fg_terminal_wrap(&layout->terminal, FG_STYLE_PLAIN, problem->url, 0);
	}
	if (layout->report->problems.count)
		fg_terminal_end_line(&layout->terminal);
	if (headline->pass_rates.length)
		fg_terminal_wrap(&layout->terminal, FG_STYLE_BOLD, headline->pass_rates.data, 2);
	fg_terminal_wrap(&layout->terminal, FG_STYLE_BOLD, headline->findings.data, 2);
	if (headline->scope.length) {
		fg_terminal_put(&layout->terminal, FG_STYLE_DIM, "From ");
		put_note(layout, FG_STYLE_DIM, headline->scope.data);
	}
}

static void put_legend(struct layout *layout)
{
	struct fg_buf legend = { 0 };

	if (!layout->longest_strip)
		return;
	if (layout->shortest_cut == layout->longest_strip)
		fg_buf_addf(&legend, "Last %zu runs, newest last:", layout->longest_strip);
	else
		fg_buf_adds(&legend, "Latest runs, newest last:");
	for (const struct fg_strip_mark *mark = fg_strip_marks; mark->mark; mark++)
		if (layout->marks_seen[(unsigned char)mark->mark])
			fg_buf_addf(&legend, "  %c %s", mark->mark, mark->meaning);
	fg_terminal_wrap(&layout->terminal, FG_STYLE_DIM, legend.data, 2);
	fg_buf_release(&legend);
}

/* A rule is left for the terminal to fold, so that it can be copied whole. */
static void put_id_rules(struct layout *layout)
{
	const fg_strings *rules = &layout->headline.id_rules;
	size_t shown = layout->limit == FG_REPORT_DEFAULT ? FG_MIN(rules->count, DEFAULT_RULES)
							  : rules->count;
	struct fg_terminal *terminal = &layout->terminal;

	if (!layout->headline.unstable.length)
		return;
	fg_terminal_end_line(terminal);
	fg_terminal_wrap(terminal, FG_STYLE_PLAIN, layout->headline.unstable.data, 2);
	for (size_t i = 0; i < shown; i++) {
		fg_buf_adds(&terminal->text, "  ");
		fg_buf_add_printable(&terminal->text, rules->items[i]);
		fg_buf_addc(&terminal->text, '\n');
		terminal->lines += 1 + (int)(strlen(rules->items[i]) + 1) / terminal->columns;
	}
	if (shown < rules->count)
		fg_terminal_wrap(terminal, FG_STYLE_PLAIN, "More rules with --all.", 2);
}

static void put_foot(struct layout *layout)
{
	bool brief = layout->limit == FG_REPORT_DEFAULT;
	const fg_strings *notes = brief ? &layout->headline.brief_notes : &layout->headline.notes;
	struct fg_buf more = { 0 };

	fg_headline_add_not_shown(&more, layout->report, layout->shown);
	if (more.length || (brief && (layout->shown || notes->count)))
		fg_buf_addf(&more, "%sMore with --all.", more.length ? " " : "");
	if (more.length || layout->shown || notes->count)
		fg_terminal_end_line(&layout->terminal);
	put_legend(layout);
	for (size_t i = 0; i < notes->count; i++)
		put_note(layout, FG_STYLE_DIM, notes->items[i]);
	if (more.length)
		fg_terminal_wrap(&layout->terminal, FG_STYLE_PLAIN, more.data, 2);
	put_id_rules(layout);
	fg_buf_release(&more);
}

/* Draws the report afresh, and returns whether it fits with a row left for the prompt. */
static bool draw(struct layout *layout, size_t expanded, size_t shown)
{
	fg_buf_cut(&layout->terminal.text, 0);
	layout->terminal.lines = 0;
	memset(layout->marks_seen, 0, sizeof(layout->marks_seen));
	layout->expanded = expanded;
	layout->shown = shown;
	put_head(layout);
	put_entries(layout);
	put_foot(layout);
	return layout->terminal.lines < layout->terminal.rows;
}

/*
 * Expands as many entries as leaves room to name every break, or to fill a third of the screen with
 * names. Then it fills the rest of the screen with rows.
 */
static void draw_one_screen(struct layout *layout)
{
	size_t all = layout->report->actionable, expanded = 0, shown = FG_MIN(all, 1);
	size_t breaks = (size_t)layout->report->entries_in[FG_SECTION_BREAKS];
	size_t named = FG_MAX(breaks, layout->terminal.rows / 3);

	while (expanded < all &&
	       draw(layout, expanded + 1, FG_MIN(all, FG_MAX(named, expanded + 1))))
		expanded++;
	if (!expanded && draw(layout, 1, FG_MIN(all, MIN_ROWS)))
		expanded = 1;
	while (shown < all && draw(layout, expanded, shown + 1))
		shown++;
	draw(layout, expanded, shown);
}

void fg_report_text(struct fg_buf *out, const struct fg_report *report, size_t limit)
{
	struct layout layout = { .terminal = fg_terminal_for_stdout(),
				 .report = report,
				 .limit = limit };

	fg_headline_make(&layout.headline, report);
	if (limit == FG_REPORT_DEFAULT)
		draw_one_screen(&layout);
	else
		draw(&layout, 0, FG_MIN(limit, report->entries.count));
	fg_buf_adds(out, fg_buf_text(&layout.terminal.text));
	fg_buf_release(&layout.terminal.text);
	fg_headline_release(&layout.headline);
}
