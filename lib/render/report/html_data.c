#include "render/report/html_data.h"

#include "base/map.h"
#include "render/report/card.h"
#include "render/report/formats.h"
#include "render/report/headline.h"
#include "render/report/what_if.h"
#include "render/text/sanitize.h"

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
enum { MOST_SIGNATURES = 8, MOST_MENDED = 50 };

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
	char *tamed = fg_sanitize(text, limit);

	fg_json_set_nonempty(parent, key, tamed);
	free(tamed);
}

static void set_strings(cJSON *parent, const char *key, const fg_strings *strings)
{
	cJSON *list = fg_json_set_array(parent, key);

	for (size_t i = 0; i < strings->count; i++)
		fg_json_set_text(list, NULL, strings->items[i]);
}

static void copy_keys(cJSON *to, const cJSON *from, const char *const *keys, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fg_json_copy(to, keys[i], from, keys[i]);
}

static void set_sentence(cJSON *parent, const char *key, const struct fg_buf *sentence)
{
	fg_json_set_nonempty(parent, key, fg_buf_text(sentence));
}

static void add_headline(cJSON *out, const struct fg_report *report, size_t shown)
{
	struct fg_report without_incidents = *report; /* which have a table of their own */
	struct fg_headline headline;
	struct fg_buf not_shown = { 0 };

	without_incidents.incidents.count = 0;
	fg_headline_make(&headline, &without_incidents);
	fg_say_not_shown(&not_shown, report, shown);
	fg_json_set_nonempty(out, "notice", fg_buf_text(&headline.notice));
	set_sentence(out, "findings", &headline.findings);
	set_sentence(out, "pass_rates", &headline.pass_rates);
	set_sentence(out, "scope", &headline.scope);
	set_sentence(out, "unstable", &headline.unstable);
	set_sentence(out, "not_shown", &not_shown);
	set_strings(out, "notes", &headline.notes);
	set_strings(out, "id_rules", &headline.id_rules);
	fg_buf_release(&not_shown);
	fg_headline_release(&headline);
}

static void add_card(cJSON *out, const struct fg_card *card, const struct fg_ranked *ranked)
{
	struct fg_failing there = fg_failing_in_cells(ranked->test);

	fg_json_set_count(out, "section", card->section);
	fg_json_set_count(out, "failures", there.failures);
	fg_json_set_count(out, "executions", there.executions);
	fg_json_set_count(out, "red_runs", card->red_runs);
	fg_json_set_count(out, "recent_red_runs", ranked->recent_red_runs);
	set_tamed(out, "verdict", card->verdict, FG_MAX_PHRASE / 3);
	fg_json_set_text(out, "step", card->step);
	fg_json_set_nonempty(out, "ticket", card->ticket);
	set_sentence(out, "advice", &card->advice);
	set_sentence(out, "failing", &card->failing);
	set_sentence(out, "cost", &card->cost);
	set_sentence(out, "hold", &card->hold);
	set_tamed(out, "message", card->message, FG_MAX_PHRASE / 3);
}

static void add_signatures(cJSON *out, const cJSON *test)
{
	const cJSON *signature;
	cJSON *list = fg_json_set_array(out, "signatures");
	int count = 0;

	cJSON_ArrayForEach (signature, fg_json_get(test, "signatures")) {
		static const char *const keys[] = { "failures", "first", "last" };

		if (count++ >= MOST_SIGNATURES)
			continue;
		cJSON *copy = fg_json_set_object(list, NULL);
		const char *cause = fg_json_text(fg_json_get(test, "cause.by_signature"),
						 fg_json_text(signature, "signature"));

		copy_keys(copy, signature, keys, FG_LENGTH(keys));
		if (fg_cause_name_is_worth_telling(cause))
			fg_json_set_text(copy, "cause", cause);
		set_tamed(copy, "message", fg_json_text(signature, "message"), FG_MAX_PHRASE);
		set_tamed(copy, "detail", fg_json_text(signature, "detail"), FG_MAX_TRACEBACK);
	}
	fg_json_set_count(out, "signature_count", count);
}

/* For a test that is on no grid: it has not run of late, or its record is from the first release.
 */
static void add_cells(cJSON *out, const cJSON *test)
{
	static const char *const keys[] = { "cell", "failures", "executions" };
	cJSON *list = fg_json_set_array(out, "by_cell");
	const cJSON *cell;

	cJSON_ArrayForEach (cell, fg_json_get(test, "by_cell"))
		copy_keys(fg_json_set_object(list, NULL), cell, keys, FG_LENGTH(keys));
}

static void add_evidence(cJSON *out, const struct fg_card *card, const cJSON *test)
{
	static const char *const keys[] = { "file",	    "confidence", "onset",  "red_runs",
					    "last_failure", "grid",	  "by_week" };

	copy_keys(out, test, keys, FG_LENGTH(keys));
	fg_json_copy(out, "similar", test, "cause.similar");
	fg_json_set_nonempty(out, "why", card->why);
	fg_json_set_nonempty(out, "decision", card->decision);
	fg_json_set_nonempty(out, "suspect_url", card->suspect_url);
	fg_json_set_nonempty(out, "mitigation", card->mitigation);
	set_sentence(out, "suspect", &card->suspect);
	set_sentence(out, "notes", &card->notes);
	set_sentence(out, "cause", &card->cause);
	add_signatures(out, test);
	if (!cJSON_GetArraySize(fg_json_get(test, "grid.rows")))
		add_cells(out, test);
}

static size_t size_of(const cJSON *value)
{
	struct fg_buf text = { 0 };

	fg_page_add_json(&text, value);
	size_t size = text.length;

	fg_buf_release(&text);
	return size;
}

/* Adds the test's number to `members`, and the test to the page unless it is there. */
static void add_member(struct page *page, cJSON *members, struct fg_ranked ranked)
{
	static const char *const keys[] = { "test", "strip", "quarantined", "quarantine" };
	uint32_t number = fg_map_adds(&page->names, fg_json_text(ranked.test, "test"));
	struct fg_entry alone = { .members = { .items = &ranked, .count = 1 } };
	struct fg_card card;

	fg_json_set_count(members, NULL, number);
	if (number < page->test_count)
		return;
	cJSON *out = fg_json_set_object(page->tests, NULL);

	page->test_count++;
	fg_card_make(&card, &alone);
	copy_keys(out, ranked.test, keys, FG_LENGTH(keys));
	add_card(fg_json_set_object(out, "card"), &card, &ranked);
	if (!page->bounded || page->evidence < EVIDENCE_ROOM) {
		cJSON *evidence = fg_json_set_object(out, "evidence");

		add_evidence(evidence, &card, ranked.test);
		page->evidence += size_of(evidence);
	}
	fg_card_release(&card);
}

/* Every entry's first member comes before any other, so that one group cannot use up the room. */
static void add_entries(struct page *page, const struct fg_report *report, size_t shown)
{
	cJSON *entries = fg_json_set_array(page->data, "entries"), *out;
	const struct fg_entry *entry = report->entries.items;

	for (size_t i = 0; i < shown; i++) {
		out = fg_json_set_object(entries, NULL);
		fg_json_set_count(out, "section", entry[i].members.items[0].section);
		fg_json_set_count(out, "size", (long)(entry[i].members.count + entry[i].omitted));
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
		fg_json_set_flag(out, "pressing", section < FG_SECTION_RECOVERED);
	}
	add_headline(fg_json_set_object(page.data, "headline"), report, shown);
	if (report->summary) {
		cJSON *summary = cJSON_Duplicate(report->summary, true);

		cJSON_DeleteItemFromObjectCaseSensitive(summary, "red_jobs");
		fg_json_set(page.data, "summary", summary);
	}
	fg_what_if_set(page.data, "without", report, MOST_MENDED);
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

void fg_page_add_json(struct fg_buf *out, const cJSON *value)
{
	struct fg_buf json = { 0 };

	fg_buf_add_json(&json, value);
	for (const char *at = fg_buf_text(&json); *at; at++)
		if (*at == '<')
			fg_buf_adds(out, "\\u003c");
		else
			fg_buf_addc(out, *at);
	fg_buf_release(&json);
}
