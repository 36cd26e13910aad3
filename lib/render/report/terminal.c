#include "render/report/formats.h"

#include "render/report/card.h"
#include "render/report/headline.h"
#include "render/text/markdown.h"
#include "render/text/terminal.h"

#include <stdlib.h>
#include <string.h>

enum { INDENT = 4, FIELD_INDENT = 13, NAMED_MEMBERS = 5, LEAST_ROWS = 4, USUAL_RULES = 3 };

struct page {
	struct fg_terminal screen;
	const struct fg_report *report;
	struct fg_headline headline;
	size_t limit;
	size_t cards, shown; /* on one screen: entries of several lines, and entries in all */
	size_t longest_strip, shortest_cut; /* in runs; the second is 0 if no strip was cut */
	bool marks_seen[128];
};

static enum fg_style style_of(enum fg_section section)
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

static void put_strip(struct page *page, const char *strip, size_t runs)
{
	struct fg_strip_text marks = fg_strip_text(strip, runs);
	size_t shown = strlen(marks.text);

	page->longest_strip = FG_MAX(page->longest_strip, shown);
	if (shown < strlen(strip) && (!page->shortest_cut || shown < page->shortest_cut))
		page->shortest_cut = shown;
	for (const char *at = marks.text; *at;) {
		int length = (int)strspn(at, (char[]){ *at, '\0' });

		page->marks_seen[(unsigned char)*at] = true;
		fg_terminal_putf(&page->screen, style_of_mark(*at), "%.*s", length, at);
		at += length;
	}
}

/* A strip in a column of its own, so that the newest runs line up. */
static void put_strip_column(struct page *page, const char *strip)
{
	size_t runs = FG_MIN((page->screen.columns - 44) / 3, 60);

	fg_terminal_putf(&page->screen, FG_STYLE_PLAIN, "%*s", (int)(runs - strnlen(strip, runs)),
			 "");
	put_strip(page, strip, runs);
}

static void put_name(struct page *page, const struct fg_card *card, enum fg_style style)
{
	size_t more = card->others + card->entry->omitted;
	char *others = more ? fg_format(" and %zu more", more) : fg_strdup("");

	if (page->limit == FG_ONE_SCREEN)
		fg_terminal_put_tail(&page->screen, style, card->name, strlen(others));
	else
		fg_terminal_put(&page->screen, style, card->name);
	fg_terminal_put(&page->screen, style, others);
	fg_terminal_end_line(&page->screen);
	free(others);
}

static void put_row(struct page *page, const struct fg_card *card, size_t rank)
{
	fg_terminal_putf(&page->screen, FG_STYLE_PLAIN, "%2zu. ", rank);
	put_strip_column(page, card->strip);
	fg_terminal_putf(&page->screen, FG_STYLE_PLAIN, " %3ld red ", card->red_runs);
	fg_terminal_putf(&page->screen, style_of(card->section), "%-10s ", card->step);
	put_name(page, card, FG_STYLE_PLAIN);
}

static void put_brief_line(struct fg_terminal *screen, enum fg_style style, const char *label,
			   const char *text)
{
	fg_terminal_putf(screen, FG_STYLE_PLAIN, "%*s%s", INDENT, "", label);
	fg_terminal_put_head(screen, style, text);
	fg_terminal_end_line(screen);
}

static void put_card(struct page *page, const struct fg_card *card, size_t rank)
{
	struct fg_terminal *screen = &page->screen;
	const char *url = card->place_count ? fg_json_text(card->places[0], "url") : "";
	char *facts =
		fg_format(" %3ld red %s%s%s", card->red_runs, card->verdict,
			  card->failing.length ? ", failed " : "", fg_buf_text(&card->failing));

	fg_terminal_putf(screen, FG_STYLE_PLAIN, "%2zu. ", rank);
	put_name(page, card, FG_STYLE_BOLD);
	fg_terminal_putf(screen, FG_STYLE_PLAIN, "%*s", INDENT, "");
	put_strip_column(page, card->strip);
	fg_terminal_put_head(screen, FG_STYLE_PLAIN, facts);
	fg_terminal_end_line(screen);
	if (*card->message)
		put_brief_line(screen, FG_STYLE_PLAIN, "> ", card->message);
	put_brief_line(screen, style_of(card->section), "", fg_buf_text(&card->advice));
	if (card->cause.length)
		put_brief_line(screen, FG_STYLE_PLAIN, "Cause: ", fg_buf_text(&card->cause));
	if (card->suspect.length)
		put_brief_line(screen, FG_STYLE_PLAIN, "Suspect: ", fg_buf_text(&card->suspect));
	if (card->hold.length)
		put_brief_line(screen, FG_STYLE_BOLD, "", card->hold.data);
	/* One link to a card: a ticket leads on to the failed runs. */
	if (*card->ticket || fg_is_web_url(url)) {
		fg_terminal_putf(screen, FG_STYLE_DIM, "%*s%s%s", INDENT, "",
				 *card->ticket ? "Ticket: " : "",
				 *card->ticket ? card->ticket : url);
		fg_terminal_end_line(screen);
	}
	free(facts);
}

static void put_label(struct fg_terminal *screen, const char *label)
{
	fg_terminal_putf(screen, FG_STYLE_DIM, "%*s%-*s", INDENT, "", FIELD_INDENT - INDENT, label);
}

static void put_field(struct fg_terminal *screen, const char *label, enum fg_style style,
		      const char *text)
{
	if (!*text)
		return;
	put_label(screen, label);
	fg_terminal_wrap(screen, style, text, FIELD_INDENT);
}

static void put_place(struct fg_terminal *screen, const cJSON *place)
{
	const char *url = fg_json_text(place, "url"), *cell = fg_json_text(place, "cell");
	struct fg_time_text date = fg_date_text(fg_json_time(place, "time"));
	char *text = fg_format(
		"%s%s%s%s%s%s", date.text, *date.text ? " " : "", fg_is_web_url(url) ? "" : "run ",
		fg_is_web_url(url) ? url : fg_json_text(place, "run"), *cell ? " in " : "", cell);

	put_label(screen, "Run");
	fg_terminal_put(screen, FG_STYLE_PLAIN, text);
	fg_terminal_end_line(screen);
	free(text);
}

static void put_members(struct page *page, const struct fg_card *card)
{
	size_t named =
		page->limit == FG_EVERYTHING ? card->others : FG_MIN(card->others, NAMED_MEMBERS);

	for (size_t i = 1; i <= named; i++) {
		const cJSON *test = card->entry->members.items[i].test;

		put_label(&page->screen, "With");
		put_strip_column(page, fg_json_text(test, "strip"));
		fg_terminal_putf(&page->screen, FG_STYLE_PLAIN, " %s", fg_json_text(test, "test"));
		if (!fg_equal(fg_verdict_words(test), card->verdict))
			fg_terminal_putf(&page->screen, FG_STYLE_PLAIN, " (%s)",
					 fg_verdict_words(test));
		fg_terminal_end_line(&page->screen);
	}
	if (named < card->others) {
		put_label(&page->screen, "With");
		fg_terminal_putf(&page->screen, FG_STYLE_PLAIN, "%zu more, which --all names",
				 card->others - named);
		fg_terminal_end_line(&page->screen);
	}
}

static void put_full(struct page *page, const struct fg_card *card, size_t rank)
{
	struct fg_terminal *screen = &page->screen;
	char *verdict = fg_format("%s%s%s", card->verdict, *card->why ? ". " : "", card->why);

	fg_terminal_putf(screen, FG_STYLE_PLAIN, "%2zu. ", rank);
	put_name(page, card, FG_STYLE_BOLD);
	put_field(screen, "To do", style_of(card->section), fg_buf_text(&card->advice));
	put_field(screen, "Cause", FG_STYLE_PLAIN, fg_buf_text(&card->cause));
	put_field(screen, "Remedy", FG_STYLE_PLAIN, card->mitigation);
	put_field(screen, "Suspect", FG_STYLE_PLAIN, fg_buf_text(&card->suspect));
	put_field(screen, "From", FG_STYLE_PLAIN, card->suspect_url);
	put_field(screen, "Gate", FG_STYLE_PLAIN, card->decision);
	put_field(screen, "Held", FG_STYLE_BOLD, fg_buf_text(&card->hold));
	put_field(screen, "Model", FG_STYLE_PLAIN, fg_buf_text(&card->notes));
	put_field(screen, "Ticket", FG_STYLE_PLAIN, card->ticket);
	put_field(screen, "Verdict", FG_STYLE_PLAIN, verdict);
	if (*card->strip) {
		put_label(screen, "History");
		put_strip(page, card->strip, screen->columns - FIELD_INDENT);
		fg_terminal_end_line(screen);
	}

	put_field(screen, "Cost", FG_STYLE_PLAIN, fg_buf_text(&card->cost));
	put_field(screen, "Message", FG_STYLE_PLAIN, card->message);
	for (size_t i = 0; i < card->place_count; i++)
		put_place(screen, card->places[i]);
	put_members(page, card);
	free(verdict);
}

static void put_entries(struct page *page)
{
	enum fg_section section = FG_SECTIONS;

	for (size_t i = 0; i < page->shown; i++) {
		struct fg_card card;

		fg_card_make(&card, &page->report->entries.items[i]);
		if (!i || page->limit != FG_ONE_SCREEN)
			fg_terminal_end_line(&page->screen);
		if (card.section != section) {
			section = card.section;
			fg_terminal_put(&page->screen, style_of(section),
					fg_section_title(section));
			if (!i)
				fg_terminal_put(&page->screen, FG_STYLE_DIM,
						", ranked by the runs that each turned red");
			fg_terminal_end_line(&page->screen);
		}
		if (page->limit != FG_ONE_SCREEN)
			put_full(page, &card, i + 1);
		else if (i < page->cards)
			put_card(page, &card, i + 1);
		else
			put_row(page, &card, i + 1);
		fg_card_release(&card);
	}
}

/* A line of the head or foot, which one screen cuts short and a longer report wraps. */
static void put_remark(struct page *page, enum fg_style style, const char *text)
{
	if (page->limit != FG_ONE_SCREEN) {
		fg_terminal_wrap(&page->screen, style, text, 2);
		return;
	}
	fg_terminal_put_head(&page->screen, style, text);
	fg_terminal_end_line(&page->screen);
}

static void put_head(struct page *page)
{
	const struct fg_headline *headline = &page->headline;

	if (headline->notice.length) {
		fg_terminal_wrap(&page->screen, FG_STYLE_YELLOW, headline->notice.data, 0);
		fg_terminal_end_line(&page->screen);
	}
	if (headline->pass_rates.length)
		fg_terminal_wrap(&page->screen, FG_STYLE_BOLD, headline->pass_rates.data, 2);
	fg_terminal_wrap(&page->screen, FG_STYLE_BOLD, headline->findings.data, 2);
	if (headline->scope.length) {
		fg_terminal_put(&page->screen, FG_STYLE_DIM, "From ");
		put_remark(page, FG_STYLE_DIM, headline->scope.data);
	}
}

static void put_legend(struct page *page)
{
	struct fg_buf legend = { 0 };

	if (!page->longest_strip)
		return;
	if (page->shortest_cut == page->longest_strip)
		fg_buf_addf(&legend, "Last %zu runs, newest last:", page->longest_strip);
	else
		fg_buf_adds(&legend, "Latest runs, newest last:");
	for (const struct fg_mark *mark = fg_marks; mark->mark; mark++)
		if (page->marks_seen[(unsigned char)mark->mark])
			fg_buf_addf(&legend, "  %c %s", mark->mark, mark->meaning);
	fg_terminal_wrap(&page->screen, FG_STYLE_DIM, legend.data, 2);
	fg_buf_release(&legend);
}

/* A rule is left for the terminal to fold, so that it can be copied whole. */
static void put_id_rules(struct page *page)
{
	const fg_strings *rules = &page->headline.id_rules;
	size_t shown =
		page->limit == FG_ONE_SCREEN ? FG_MIN(rules->count, USUAL_RULES) : rules->count;
	struct fg_terminal *screen = &page->screen;

	if (!page->headline.unstable.length)
		return;
	fg_terminal_end_line(screen);
	fg_terminal_wrap(screen, FG_STYLE_PLAIN, page->headline.unstable.data, 2);
	for (size_t i = 0; i < shown; i++) {
		fg_buf_adds(&screen->text, "  ");
		fg_buf_add_printable(&screen->text, rules->items[i]);
		fg_buf_addc(&screen->text, '\n');
		screen->lines += 1 + (int)(strlen(rules->items[i]) + 1) / screen->columns;
	}
	if (shown < rules->count)
		fg_terminal_wrap(screen, FG_STYLE_PLAIN, "More rules with --all.", 2);
}

static void put_foot(struct page *page)
{
	bool brief = page->limit == FG_ONE_SCREEN;
	const fg_strings *notes = brief ? &page->headline.brief_notes : &page->headline.notes;
	struct fg_buf more = { 0 };

	fg_say_not_shown(&more, page->report, page->shown);
	if (more.length || (brief && (page->shown || notes->count)))
		fg_buf_addf(&more, "%sMore with --all.", more.length ? " " : "");
	if (more.length || page->shown || notes->count)
		fg_terminal_end_line(&page->screen);
	put_legend(page);
	for (size_t i = 0; i < notes->count; i++)
		put_remark(page, FG_STYLE_DIM, notes->items[i]);
	if (more.length)
		fg_terminal_wrap(&page->screen, FG_STYLE_PLAIN, more.data, 2);
	put_id_rules(page);
	fg_buf_release(&more);
}

/* Draws the page afresh, and tells whether it fits with a row left for the prompt. */
static bool draw(struct page *page, size_t cards, size_t shown)
{
	fg_buf_cut(&page->screen.text, 0);
	page->screen.lines = 0;
	memset(page->marks_seen, 0, sizeof(page->marks_seen));
	page->cards = cards;
	page->shown = shown;
	put_head(page);
	put_entries(page);
	put_foot(page);
	return page->screen.lines < page->screen.rows;
}

/* Names as many breaks as fit, then gives cards while a few rows remain, then fills with rows. */
static void draw_one_screen(struct page *page)
{
	size_t all = page->report->pressing, cards = 0, shown = FG_MIN(all, 1);
	size_t breaks = (size_t)page->report->entries_in[FG_SECTION_BREAKS];
	size_t named = FG_MAX(breaks, page->screen.rows / 3);

	while (cards < all && draw(page, cards + 1, FG_MIN(all, FG_MAX(named, cards + 1))))
		cards++;
	if (!cards && draw(page, 1, FG_MIN(all, LEAST_ROWS)))
		cards = 1;
	while (shown < all && draw(page, cards, shown + 1))
		shown++;
	draw(page, cards, shown);
}

void fg_render_text(struct fg_buf *out, const struct fg_report *report, size_t limit)
{
	struct page page = { .screen = fg_terminal_for_stdout(), .report = report, .limit = limit };

	fg_headline_make(&page.headline, report);
	if (limit == FG_ONE_SCREEN)
		draw_one_screen(&page);
	else
		draw(&page, 0, FG_MIN(limit, report->entries.count));
	fg_buf_adds(out, fg_buf_text(&page.screen.text));
	fg_buf_release(&page.screen.text);
	fg_headline_release(&page.headline);
}
