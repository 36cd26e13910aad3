#include "render/html/data.h"

#include "base/map.h"
#include "render/html/what_if.h"
#include "render/record/describe.h"
#include "render/report/entry_text.h"
#include "render/report/headline.h"
#include "render/text/sanitize.h"

#include <string.h>

/* The bounds on a page's size, which --all lifts. */
enum {
	MAX_ENTRIES = 500,
	MAX_MEMBERS = 25, /* of one group */
	MAX_TESTS = 800,  /* past which no further member is named */
	MAX_QUARANTINED = 200,
	MAX_INCIDENTS = 200,
	MAX_EVIDENCE_BYTES = 1500000,
};
enum { MAX_SIGNATURES = 8, MAX_WHAT_IF_FLAKES = 50 };

const char *const fg_html_page_keys[] = {
	"test",	    "strip",	    "quarantined", "quarantine", "file",  "confidence", "onset",
	"red_runs", "last_failure", "grid",	   "by_week",	 "cause", NULL
};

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

static void copy_keys(cJSON *to, const cJSON *from, const char *const *keys)
{
	for (; *keys; keys++)
		fg_json_copy(to, *keys, from, *keys);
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
	fg_headline_add_not_shown(&not_shown, report, shown);
	fg_json_set_nonempty(out, "notice", fg_buf_text(&headline.notice));
	cJSON *problems = report->problems.count ? fg_json_set_array(out, "problems") : NULL;

	for (size_t i = 0; i < report->problems.count; i++)
		fg_schema_write(&fg_problem_schema, &report->problems.items[i],
				fg_json_set_object(problems, NULL));
	set_sentence(out, "findings", &headline.findings);
	set_sentence(out, "pass_rates", &headline.pass_rates);
	set_sentence(out, "scope", &headline.scope);
	set_sentence(out, "unstable", &headline.unstable);
	set_sentence(out, "not_shown", &not_shown);
	fg_json_set_strings(out, "notes", &headline.notes);
	fg_json_set_strings(out, "id_rules", &headline.id_rules);
	fg_buf_release(&not_shown);
	fg_headline_release(&headline);
}

/* What the page's list shows of a test. */
static void add_summary(cJSON *out, const struct fg_entry_text *text,
			const struct fg_annotated_record *record)
{
	struct fg_tally tally = fg_report_tally(record);

	fg_json_set_count(out, "section", text->section);
	fg_json_set_count(out, "failures", tally.failures);
	fg_json_set_count(out, "executions", tally.executions);
	fg_json_set_count(out, "red_runs", text->red_runs);
	fg_json_set_count(out, "recent_red_runs", record->test.red_runs.recent);
	fg_sanitize_set(out, "verdict", text->verdict, FG_MAX_PHRASE / 3);
	fg_json_set_text(out, "step", text->step);
	fg_json_set_nonempty(out, "ticket", text->ticket);
	set_sentence(out, "advice", &text->advice);
	set_sentence(out, "failing", &text->failing);
	set_sentence(out, "cost", &text->cost);
	set_sentence(out, "hold", &text->hold);
	fg_sanitize_set(out, "message", fg_buf_text(&text->message), FG_MAX_PHRASE / 3);
}

/* `causes` maps each signature to the name of its cause. */
static void add_signatures(cJSON *out, const struct fg_test_record *test, const cJSON *causes)
{
	cJSON *list = fg_json_set_array(out, "signatures");

	for (size_t i = 0; i < FG_MIN(test->signatures.count, MAX_SIGNATURES); i++) {
		const struct fg_record_signature *signature = &test->signatures.items[i];
		const char *cause = fg_json_text(causes, signature->signature);
		cJSON *item = fg_json_set_object(list, NULL);

		fg_json_set_count(item, "failures", signature->failures);
		fg_json_set_time(item, "first", signature->first);
		fg_json_set_time(item, "last", signature->last);
		if (fg_describe_cause_is_useful(cause))
			fg_json_set_text(item, "cause", cause);
		fg_sanitize_set(item, "message", signature->message, FG_MAX_PHRASE);
		fg_sanitize_set(item, "detail", signature->detail, FG_MAX_TRACEBACK);
	}
	fg_json_set_count(out, "signature_count", (long)test->signatures.count);
}

/* For a test that has no grid: it has not run lately, or its record is from the first release. */
static void add_cells(cJSON *out, const struct fg_test_record *test)
{
	cJSON *list = fg_json_set_array(out, "by_cell");

	for (size_t i = 0; i < test->by_cell.count; i++) {
		cJSON *item = fg_json_set_object(list, NULL);

		fg_json_set_text(item, "cell", test->by_cell.items[i].cell);
		fg_json_set_count(item, "failures", test->by_cell.items[i].failures);
		fg_json_set_count(item, "executions", test->by_cell.items[i].executions);
	}
}

static void add_finding(cJSON *out, const struct fg_finding_text *finding)
{
	cJSON *facts = fg_json_set_array(out, "facts");

	for (size_t i = 0; i < FG_FINDING_FACTS; i++) {
		struct fg_finding_fact fact = fg_finding_text_fact(finding, i);
		cJSON *pair = fg_json_set_array(facts, NULL);

		fg_json_set_text(pair, NULL, fact.label);
		fg_json_set_text(pair, NULL, fact.text);
	}
	fg_json_set_nonempty(out, "reproduce", finding->reproduce);
}

/* What the test's own view shows. `kept` holds its page keys. */
static void add_evidence(cJSON *out, const struct fg_entry_text *text,
			 const struct fg_test_record *test, const cJSON *kept)
{
	copy_keys(out, kept,
		  FG_WORDS("file", "confidence", "onset", "red_runs", "last_failure", "grid",
			   "by_week"));
	fg_json_copy(out, "similar", kept, "cause.similar");
	fg_json_set_nonempty(out, "why", text->why);
	fg_json_set_nonempty(out, "decision", text->decision);
	fg_json_set_nonempty(out, "suspect_url", text->suspect_url);
	fg_json_set_nonempty(out, "mitigation", text->mitigation);
	set_sentence(out, "suspect", &text->suspect);
	set_sentence(out, "notes", &text->notes);
	set_sentence(out, "cause", &text->cause);
	if (*text->finding.cause)
		add_finding(fg_json_set_object(out, "finding"), &text->finding);
	add_signatures(out, test, fg_json_get(kept, "cause.by_signature"));
	if (!cJSON_GetArraySize(fg_json_get(kept, "grid.rows")))
		add_cells(out, test);
}

static size_t size_of(const cJSON *value)
{
	struct fg_buf text = { 0 };

	fg_html_add_json(&text, value);
	size_t size = text.length;

	fg_buf_release(&text);
	return size;
}

/* Adds the test's number to `members`, and the test to the page unless it is there. */
static void add_member(struct page *page, cJSON *members, const struct fg_report_test *test)
{
	uint32_t number = fg_map_adds(&page->names, test->record.test.test);
	struct fg_report_entry alone = { .members = { .items = &test, .count = 1 } };
	struct fg_entry_text text;

	fg_json_set_count(members, NULL, number);
	if (number < page->test_count)
		return;
	cJSON *out = fg_json_set_object(page->tests, NULL);
	cJSON *kept = fg_json_parse(test->page_json, strlen(test->page_json));

	page->test_count++;
	fg_entry_text_make(&text, &alone);
	copy_keys(out, kept, FG_WORDS("test", "strip", "quarantined", "quarantine"));
	add_summary(fg_json_set_object(out, "card"), &text, &test->record);
	if (!page->bounded || page->evidence < MAX_EVIDENCE_BYTES) {
		cJSON *evidence = fg_json_set_object(out, "evidence");

		add_evidence(evidence, &text, &test->record.test, kept);
		page->evidence += size_of(evidence);
	}
	fg_entry_text_release(&text);
	cJSON_Delete(kept);
}

/* Every entry's first member comes before any other, so that one group cannot use up the room. */
static void add_entries(struct page *page, const struct fg_report *report, size_t shown)
{
	cJSON *entries = fg_json_set_array(page->data, "entries"), *out;
	const struct fg_report_entry *entry = report->entries.items;

	for (size_t i = 0; i < shown; i++) {
		out = fg_json_set_object(entries, NULL);
		fg_json_set_count(out, "section", entry[i].members.items[0]->section);
		fg_json_set_count(out, "size", (long)(entry[i].members.count + entry[i].omitted));
		add_member(page, fg_json_set_array(out, "members"), entry[i].members.items[0]);
	}
	cJSON_ArrayForEach (out, entries) {
		for (size_t i = 1; i < at_most(page, entry->members.count, MAX_MEMBERS); i++)
			if (!page->bounded || page->test_count < MAX_TESTS)
				add_member(page, fg_json_get(out, "members"),
					   entry->members.items[i]);
		entry++;
	}
}

static void add_quarantine(struct page *page, const fg_report_tests *tests)
{
	cJSON *out = fg_json_set_object(page->data, "quarantine");
	cJSON *members = fg_json_set_array(out, "members");
	long total = 0;

	for (size_t i = 0; i < tests->count; i++)
		if (tests->items[i]->record.test.decision.quarantined &&
		    (++total <= MAX_QUARANTINED || !page->bounded))
			add_member(page, members, tests->items[i]);
	fg_json_set_count(out, "total", total);
}

static void add_records(cJSON *list, const fg_record_list *records, size_t count)
{
	for (size_t i = 0; i < count; i++)
		cJSON_AddItemReferenceToArray(list, records->items[i]);
}

cJSON *fg_html_data(const struct fg_report *report, size_t limit)
{
	struct page page = { .data = fg_json_object(), .bounded = limit == FG_REPORT_DEFAULT };
	size_t shown = FG_MIN(report->entries.count, page.bounded ? MAX_ENTRIES : limit);
	cJSON *sections = fg_json_set_array(page.data, "sections");

	for (int section = 0; section < FG_SECTION_HEALTHY; section++) {
		cJSON *out = fg_json_set_object(sections, NULL);

		fg_json_set_text(out, "title", fg_headline_section_title(section));
		fg_json_set_count(out, "entries", report->entries_in[section]);
		fg_json_set_flag(out, "pressing", section < FG_SECTION_RECOVERED);
	}
	add_headline(fg_json_set_object(page.data, "headline"), report, shown);
	if (report->summary) {
		cJSON *summary = cJSON_Duplicate(report->summary, true);

		cJSON_DeleteItemFromObjectCaseSensitive(summary, "red_jobs");
		fg_json_set(page.data, "summary", summary);
	}
	fg_what_if_set(page.data, "without", report, MAX_WHAT_IF_FLAKES);
	page.tests = fg_json_set_array(page.data, "tests");
	add_entries(&page, report, shown);
	add_quarantine(&page, &report->tests);
	fg_json_set_count(page.data, "incident_count", (long)report->incidents.count);
	add_records(fg_json_set_array(page.data, "incidents"), &report->incidents,
		    at_most(&page, report->incidents.count, MAX_INCIDENTS));
	add_records(fg_json_set_array(page.data, "records"), &report->others, report->others.count);
	fg_map_release(&page.names);
	return page.data;
}

void fg_html_add_json(struct fg_buf *out, const cJSON *value)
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
