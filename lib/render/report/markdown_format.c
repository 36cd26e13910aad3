/* The report in Markdown: a table for each section, and the evidence in a collapsed block below. */
#include "records/mainline.h"
#include "render/report/formats.h"

#include "render/record/describe.h"
#include "render/record/strip.h"
#include "render/report/entry_text.h"
#include "render/report/headline.h"
#include "render/text/markdown.h"

#include <stdlib.h>

enum { DEFAULT_ENTRIES = 10, NAMED_MEMBERS = 10, TABLE_RUNS = 20 };

/* `before` and `after` are our own Markdown; all is left out when `text` is empty. */
static void put_text(struct fg_buf *out, const char *before, const char *text, const char *after)
{
	if (!*text)
		return;
	fg_buf_adds(out, before);
	fg_md_text(out, text);
	fg_buf_adds(out, after);
}

static void put_name(struct fg_buf *out, const struct fg_entry_text *entry)
{
	fg_md_code(out, entry->name);
	if (entry->others + entry->source->omitted)
		fg_buf_addf(out, " and %zu more", entry->others + entry->source->omitted);
}

static void put_place(struct fg_buf *out, const struct fg_record_place *place)
{
	fg_time time = place->time;
	const char *url = place->url;
	char *label = time != FG_NO_TIME && fg_is_web_url(url) ? fg_strdup(fg_date_text(time).text)
							       : fg_format("run %s", place->run);

	fg_md_link(out, label, url);
	free(label);
}

static void put_row(struct fg_buf *out, const struct fg_entry_text *entry, size_t rank)
{
	struct fg_buf cell = { 0 };

	fg_buf_addf(out, "| %zu ", rank);
	put_name(&cell, entry);
	fg_md_end_cell(out, &cell);
	fg_md_text(&cell, entry->verdict);
	fg_md_end_cell(out, &cell);
	fg_buf_addf(out, "| %ld ", entry->red_runs);
	fg_md_code(&cell, fg_strip_text(entry->strip, TABLE_RUNS).text);
	fg_md_end_cell(out, &cell);
	fg_md_text(&cell, fg_buf_text(&entry->advice));
	if (*entry->ticket) {
		fg_buf_addc(&cell, ' ');
		fg_md_link(&cell, "Ticket", entry->ticket);
	}
	fg_md_end_cell(out, &cell);
	if (entry->place_count)
		put_place(&cell, &entry->places[0]);
	fg_md_end_cell(out, &cell);
	fg_buf_adds(out, "|\n");
}

static void put_tables(struct fg_buf *out, const struct fg_report *report, size_t shown)
{
	enum fg_report_section section = FG_SECTIONS;

	for (size_t i = 0; i < shown; i++) {
		struct fg_entry_text entry;

		fg_entry_text_make(&entry, &report->entries.items[i]);
		if (entry.section != section) {
			section = entry.section;
			fg_buf_addf(out, "\n### %s\n\n", fg_headline_section_title(section));
			fg_buf_adds(
				out,
				"| | Test | Verdict | Red runs | History | To do | Last failed |\n"
				"|--:|---|---|--:|---|---|---|\n");
		}
		put_row(out, &entry, i + 1);
		fg_entry_text_release(&entry);
	}
	fg_buf_adds(out, "\nHistory has a mark for each run, newest last");
	for (const struct fg_strip_mark *mark = fg_strip_marks; mark->mark; mark++)
		fg_buf_addf(out, "%s`%c` %s", mark == fg_strip_marks ? ": " : ", ", mark->mark,
			    mark->meaning);
	fg_buf_adds(out, ".\n");
}

static void put_members(struct fg_buf *out, const struct fg_entry_text *entry, size_t most)
{
	for (size_t i = 1; i <= FG_MIN(entry->others, most); i++) {
		const struct fg_annotated_record *record = &entry->source->members.items[i]->record;

		fg_buf_adds(out, "- With ");
		fg_md_code(out, record->test.test);
		put_text(out, " (", fg_describe_verdict(record), ")");
		fg_buf_addc(out, ' ');
		fg_md_code(out, fg_strip_text(record->test.strip, TABLE_RUNS).text);
		fg_buf_addc(out, '\n');
	}
	if (entry->others > most)
		fg_buf_addf(out, "- With %zu more, which `--all` names\n", entry->others - most);
}

static void put_finding(struct fg_buf *out, const struct fg_finding_text *finding)
{
	for (size_t i = 0; i < FG_FINDING_FACTS; i++) {
		struct fg_finding_fact fact = fg_finding_text_fact(finding, i);

		if (*fact.text)
			fg_buf_addf(out, "- %s: ", fact.label);
		put_text(out, "", fact.text, "\n");
	}
	if (*finding->reproduce) {
		fg_buf_adds(out, "- Reproduce: ");
		fg_md_code(out, finding->reproduce);
		fg_buf_addc(out, '\n');
	}
}

static void put_evidence(struct fg_buf *out, const struct fg_entry_text *entry, size_t rank,
			 size_t limit)
{
	fg_buf_addf(out, "\n#### %zu. ", rank);
	put_name(out, entry);
	fg_buf_adds(out, "\n\n");
	put_text(out, "- Why: ", entry->why, "\n");
	put_finding(out, &entry->finding);
	put_text(out, "- Cause: ", fg_buf_text(&entry->cause), "\n");
	put_text(out, "- Remedy: ", entry->mitigation, "\n");
	put_text(out, "- Suspect: ", fg_buf_text(&entry->suspect), "\n");
	if (*entry->suspect_url) {
		char *label = fg_format("The suspect's %s", fg_change_noun_at(entry->suspect_url));

		fg_buf_adds(out, "- ");
		fg_md_link(out, label, entry->suspect_url);
		free(label);
		fg_buf_addc(out, '\n');
	}
	put_text(out, "- Gate: ", entry->decision, "\n");
	put_text(out, "- Held: ", fg_buf_text(&entry->hold), "\n");
	put_text(out, "- Model: ", fg_buf_text(&entry->notes), "\n");
	put_text(out, "- Cost: ", fg_buf_text(&entry->cost), "\n");
	for (size_t i = 0; i < entry->place_count; i++) {
		fg_buf_adds(out, i ? ", " : "- Failed runs: ");
		put_place(out, &entry->places[i]);
		put_text(out, " in ", entry->places[i].cell, "");
		fg_buf_adds(out, i + 1 == entry->place_count ? "\n" : "");
	}
	if (*entry->ticket) {
		fg_buf_adds(out, "- ");
		fg_md_link(out, "Its ticket", entry->ticket);
		fg_buf_addc(out, '\n');
	}
	put_members(out, entry, limit == FG_REPORT_ALL ? limit : NAMED_MEMBERS);
	if (entry->message.length) {
		fg_buf_addc(out, '\n');
		fg_md_block(out, fg_buf_text(&entry->message));
	}
}

static void put_details(struct fg_buf *out, const struct fg_report *report, size_t shown,
			size_t limit)
{
	fg_buf_adds(out, "\n<details><summary>The evidence</summary>\n");
	for (size_t i = 0; i < shown; i++) {
		struct fg_entry_text entry;

		fg_entry_text_make(&entry, &report->entries.items[i]);
		put_evidence(out, &entry, i + 1, limit);
		fg_entry_text_release(&entry);
	}
	fg_buf_adds(out, "\n</details>\n");
}

static void put_id_rules(struct fg_buf *out, const struct fg_headline *headline)
{
	struct fg_buf lines = { 0 };

	if (!headline->unstable.length)
		return;
	put_text(out, "\n", headline->unstable.data, "\n\n");
	for (size_t i = 0; i < headline->id_rules.count; i++)
		fg_buf_addf(&lines, "%s%s", i ? "\n" : "", headline->id_rules.items[i]);
	fg_md_block(out, fg_buf_text(&lines));
	fg_buf_release(&lines);
}

void fg_report_markdown(struct fg_buf *out, const struct fg_report *report, size_t limit)
{
	size_t shown = limit == FG_REPORT_DEFAULT ? FG_MIN(report->actionable, DEFAULT_ENTRIES)
						  : FG_MIN(report->entries.count, limit);
	struct fg_headline headline;

	fg_headline_make(&headline, report);
	const fg_strings *notes =
		limit == FG_REPORT_DEFAULT ? &headline.brief_notes : &headline.notes;

	fg_buf_adds(out, "## FlakeGuard report\n\n");
	put_text(out, "> ", fg_buf_text(&headline.notice), "\n\n");
	for (size_t i = 0; i < report->problems.count; i++) {
		const struct fg_problem *problem = &report->problems.items[i];

		put_text(out, "> ", problem->message, "\n\n");
		if (*problem->url) {
			fg_buf_adds(out, "> ");
			fg_md_link(out, problem->url, problem->url);
			fg_buf_adds(out, "\n\n");
		}
	}
	put_text(out, "**", fg_buf_text(&headline.pass_rates), "**\n");
	put_text(out, "**", fg_buf_text(&headline.findings), "**\n");
	put_text(out, "\nFrom ", fg_buf_text(&headline.scope), "\n");
	if (shown) {
		put_tables(out, report, shown);
		put_details(out, report, shown, limit);
	}
	if (shown < report->entries.count) {
		fg_buf_addc(out, '\n');
		fg_headline_add_not_shown(out, report, shown);
		fg_buf_adds(out, " More with `--all`.\n");
	}
	for (size_t i = 0; i < notes->count; i++)
		put_text(out, i ? "- " : "\n- ", notes->items[i], "\n");
	put_id_rules(out, &headline);
	fg_headline_release(&headline);
}
