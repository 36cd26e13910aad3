#include "render/html_data.h"

#include "base/map.h"
#include "render/card.h"
#include "render/formats.h"
#include "render/headline.h"
#include "render/tame.h"

#include <stdlib.h>

/* The bounds of a page, which --all lifts. The rooms are in bytes. */
enum {
	MOST_ENTRIES = 500,
	MOST_MEMBERS = 25, /* of one group */
	MOST_TESTS = 800,  /* past which no further member is named */
	MOST_QUARANTINED = 200,
	MOST_INCIDENTS = 200,
	EVIDENCE_ROOM = 1500000,
};
enum { MOST_SIGNATURES = 8 };

struct page {
	cJSON *data, *tests;
	struct fg_map names; /* numbered as `tests` is */
	size_t test_count, evidence;
	bool bounded;
};

static size_t at_most(const struct page *page, size_t count, size_t bound)
{
	return page->bounded ? FG_MIN(count, bound) : count;
}

static void set_tamed(cJSON *parent, const char *key, const char *text, size_t limit)
{
	char *tamed = fg_tame(text, limit);

	fg_json_set_known(parent, key, tamed);
	free(tamed);
}

static void set_strings(cJSON *parent, const char *key, const fg_strings *strings)
{
	cJSON *list = fg_json_set_array(parent, key);

	for (size_t i = 0; i < strings->count; i++)
		fg_json_set_text(list, NULL, strings->items[i]);
}

static void add_headline(cJSON *out, const struct fg_report *report, size_t shown)
{
	struct fg_report without_incidents = *report; /* which have a table of their own */
	struct fg_headline headline;
	struct fg_buf not_shown = { 0 };

	without_incidents.incidents.count = 0;
	fg_headline_make(&headline, &without_incidents);
	fg_say_not_shown(&not_shown, report, shown);
	fg_json_set_known(out, "findings", fg_buf_text(&headline.findings));
	fg_json_set_known(out, "pass_rates", fg_buf_text(&headline.pass_rates));
	fg_json_set_known(out, "scope", fg_buf_text(&headline.scope));
	fg_json_set_known(out, "unstable", fg_buf_text(&headline.unstable));
	fg_json_set_known(out, "not_shown", fg_buf_text(&not_shown));
	set_strings(out, "notes", &headline.notes);
	set_strings(out, "id_rules", &headline.id_rules);
	fg_buf_release(&not_shown);
	fg_headline_release(&headline);
}

static void add_card(cJSON *out, struct fg_ranked ranked, bool in_full)
{
	struct fg_entry alone = { .members = { .items = &ranked, .count = 1 } };
	struct fg_failing there = fg_failing_in_cells(ranked.test);
	struct fg_card card;

	fg_card_make(&card, &alone);
	fg_json_set_count(out, "failures", there.failures);
	fg_json_set_count(out, "executions", there.executions);
	fg_json_set_count(out, "red_runs", card.red_runs);
	fg_json_set_count(out, "recent_red_runs", ranked.recent_red_runs);
	const struct {
		const char *key, *text;
		bool is_evidence;
	} sentences[] = {
		{ "verdict", card.verdict, false },
		{ "step", card.step, false },
		{ "advice", fg_buf_text(&card.advice), false },
		{ "failing", fg_buf_text(&card.failing), false },
		{ "cost", fg_buf_text(&card.cost), false },
		{ "hold", fg_buf_text(&card.hold), false },
		{ "ticket", card.ticket, false },
		{ "why", card.why, true },
		{ "decision", card.decision, true },
		{ "suspect", fg_buf_text(&card.suspect), true },
		{ "suspect_url", card.suspect_url, true },
		{ "notes", fg_buf_text(&card.notes), true },
		{ "cause", fg_buf_text(&card.cause), true },
		{ "mitigation", card.mitigation, true },
	};

	for (size_t i = 0; i < FG_LENGTH(sentences); i++)
		if (in_full || !sentences[i].is_evidence)
			fg_json_set_known(out, sentences[i].key, sentences[i].text);
	set_tamed(out, "message", card.message, FG_PHRASE / 3);
	fg_card_release(&card);
}

static void add_signatures(cJSON *out, const cJSON *test)
{
	const cJSON *signatures = fg_json_get(test, "signatures"), *signature;
	cJSON *list = fg_json_set_array(out, "signatures");
	int count = 0;

	cJSON_ArrayForEach (signature, signatures) {
		if (count++ >= MOST_SIGNATURES)
			continue;
		cJSON *copy = fg_json_set(list, NULL, cJSON_Duplicate(signature, true));

		set_tamed(copy, "message", fg_json_text(signature, "message"), FG_PHRASE);
		set_tamed(copy, "detail", fg_json_text(signature, "detail"), FG_TRACEBACK);
	}
	fg_json_set_count(out, "signature_count", count);
}

/* A series as rows of numbers takes a third of the room. */
static void add_rows(cJSON *out, const cJSON *test, const char *key, const char *label)
{
	cJSON *rows = fg_json_set_array(out, key);
	const cJSON *item;

	cJSON_ArrayForEach (item, fg_json_get(test, key)) {
		cJSON *row = fg_json_set_array(rows, NULL);

		fg_json_set_text(row, NULL, fg_json_text(item, label));
		fg_json_set_count(row, NULL, fg_json_count(item, "failures"));
		fg_json_set_count(row, NULL, fg_json_count(item, "executions"));
		fg_json_copy(row, NULL, item, "interval");
	}
}

static void add_evidence(struct page *page, cJSON *out, const cJSON *test)
{
	static const char *const keys[] = { "file",	"confidence",	"onset", "cells",
					    "red_runs", "last_failure", "grid",	 "outcome" };
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < FG_LENGTH(keys); i++)
		fg_json_copy(out, keys[i], test, keys[i]);
	fg_json_copy(out, "similar", test, "cause.similar");
	set_tamed(out, "cause_line", fg_json_text(test, "cause.line.text"), FG_PHRASE);
	add_signatures(out, test);
	add_rows(out, test, "by_week", "time");
	if (!fg_json_get(test, "grid"))
		add_rows(out, test, "by_cell", "cell");
	fg_buf_add_json(&text, out);
	page->evidence += text.length;
	fg_buf_release(&text);
}

/* Adds the test's number to `members`, and the test to the page unless it is there. */
static void add_member(struct page *page, cJSON *members, struct fg_ranked ranked)
{
	static const char *const keys[] = { "test", "strip", "quarantined", "quarantine" };
	uint32_t number = fg_map_adds(&page->names, fg_json_text(ranked.test, "test"));
	bool in_full = !page->bounded || page->evidence < EVIDENCE_ROOM;

	fg_json_set_count(members, NULL, number);
	if (number < page->test_count)
		return;
	cJSON *out = fg_json_set_object(page->tests, NULL);

	page->test_count++;
	for (size_t i = 0; i < FG_LENGTH(keys); i++)
		fg_json_copy(out, keys[i], ranked.test, keys[i]);
	add_card(fg_json_set_object(out, "card"), ranked, in_full);
	if (in_full)
		add_evidence(page, out, ranked.test);
	else
		fg_json_set_flag(out, "brief", true);
}

/* Every entry's first member comes before any other, so that one group cannot use up the room. */
static void add_entries(struct page *page, const struct fg_report *report, size_t shown)
{
	cJSON *entries = fg_json_set_array(page->data, "entries"), *out;
	const struct fg_entry *entry = report->entries.items;

	for (size_t i = 0; i < shown; i++) {
		out = fg_json_set_object(entries, NULL);
		fg_json_set_count(out, "section", entry[i].members.items[0].section);
		fg_json_set_count(out, "size", (long)entry[i].members.count);
		add_member(page, fg_json_set_array(out, "members"), entry[i].members.items[0]);
	}
	cJSON_ArrayForEach (out, entries) {
		for (size_t i = 1; i < at_most(page, entry->members.count, MOST_MEMBERS); i++)
			if (!page->bounded || page->test_count < MOST_TESTS)
				add_member(page, fg_json_get(out, "members"),
					   entry->members.items[i]);
		entry++;
	}
}

static void add_quarantine(struct page *page, const fg_record_list *tests)
{
	cJSON *out = fg_json_set_object(page->data, "quarantine");
	cJSON *members = fg_json_set_array(out, "members");
	long total = 0;

	for (size_t i = 0; i < tests->count; i++)
		if (fg_json_flag(tests->items[i], "quarantined") &&
		    (++total <= MOST_QUARANTINED || !page->bounded))
			add_member(page, members, fg_rank_test(tests->items[i]));
	fg_json_set_count(out, "total", total);
}

static void add_records(cJSON *list, const fg_record_list *records, size_t count)
{
	for (size_t i = 0; i < count; i++)
		cJSON_AddItemReferenceToArray(list, records->items[i]);
}

cJSON *fg_page_data(const struct fg_report *report, size_t limit)
{
	struct page page = { .data = fg_json_object(), .bounded = limit == FG_ONE_SCREEN };
	size_t shown = FG_MIN(report->entries.count, page.bounded ? MOST_ENTRIES : limit);
	cJSON *sections = fg_json_set_array(page.data, "sections");

	for (int section = 0; section < FG_SECTION_HEALTHY; section++) {
		cJSON *out = fg_json_set_object(sections, NULL);

		fg_json_set_text(out, "title", fg_section_title(section));
		fg_json_set_count(out, "entries", report->entries_in[section]);
	}
	add_headline(fg_json_set_object(page.data, "headline"), report, shown);
	if (report->summary)
		cJSON_AddItemReferenceToObject(page.data, "summary", report->summary);
	page.tests = fg_json_set_array(page.data, "tests");
	add_entries(&page, report, shown);
	add_quarantine(&page, &report->tests);
	fg_json_set_count(page.data, "incident_count", (long)report->incidents.count);
	add_records(fg_json_set_array(page.data, "incidents"), &report->incidents,
		    at_most(&page, report->incidents.count, MOST_INCIDENTS));
	add_records(fg_json_set_array(page.data, "records"), &report->others, report->others.count);
	fg_map_release(&page.names);
	return page.data;
}
