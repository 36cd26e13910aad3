#include "render/report/report.h"

#include "base/map.h"
#include "base/text.h"
#include "records/untyped.h"
#include "secrets/redact.h"

#include <stdlib.h>

struct fg_tally fg_report_tally(const struct fg_annotated_record *record)
{
	const struct fg_test_record *test = &record->test;
	struct fg_tally sum = { 0 };

	for (size_t i = 0; i < test->by_cell.count; i++) {
		const struct fg_record_cell *cell = &test->by_cell.items[i];

		if (fg_text_list_has(test->scope.cells, cell->cell))
			fg_tally_add(&sum, (struct fg_tally){ cell->executions, cell->failures });
	}
	if (sum.executions)
		return sum;
	/* The verdict rests on the counts that leave incidents out. */
	if (record->has_counted)
		return (struct fg_tally){ test->counted.executions, test->counted.failures };
	return (struct fg_tally){ test->executions, test->failures };
}

enum fg_report_section fg_report_section_of_verdict(const struct fg_annotated_record *record)
{
	struct fg_tally tally;

	switch (record->test.verdict) {
	case FG_VERDICT_REGRESSION:
	case FG_VERDICT_ENVIRONMENT_BREAK:
	case FG_VERDICT_BROKEN:
		return FG_SECTION_BREAKS;
	case FG_VERDICT_PLATFORM_SPECIFIC:
		tally = fg_report_tally(record);
		return tally.failures > tally.executions / 2 ? FG_SECTION_BREAKS
							     : FG_SECTION_FLAKES;
	case FG_VERDICT_CHRONIC:
	case FG_VERDICT_FLAKY:
		return FG_SECTION_FLAKES;
	case FG_VERDICT_RECOVERED:
		return FG_SECTION_RECOVERED;
	case FG_VERDICT_HEALTHY:
		return FG_SECTION_HEALTHY;
	case FG_VERDICT_UNCLEAR:
	case FG_NO_VERDICT:
	case FG_VERDICTS:
		break;
	}
	return FG_SECTION_UNCLEAR;
}

static enum fg_report_section section_of(const struct fg_annotated_record *record)
{
	const struct fg_decision *decision = &record->test.decision;
	enum fg_report_section section = fg_report_section_of_verdict(record);

	if (section <= FG_SECTION_FLAKES)
		return decision->reason == FG_REASON_STALE ? FG_SECTION_DORMANT : section;
	if (decision->action == FG_ACTION_RELEASE || decision->action == FG_ACTION_CLOSE)
		return FG_SECTION_RELEASES;
	return section;
}

static int by_rank(const void *left, const void *right)
{
	const struct fg_report_test *first = *(const struct fg_report_test *const *)left;
	const struct fg_report_test *second = *(const struct fg_report_test *const *)right;
	const struct fg_test_record *a = &first->record.test, *b = &second->record.test;

	if (first->section != second->section)
		return FG_COMPARE(first->section, second->section);
	if (fg_test_record_cost(a) != fg_test_record_cost(b))
		return FG_COMPARE(fg_test_record_cost(b), fg_test_record_cost(a));
	if (a->red_runs.recent != b->red_runs.recent)
		return FG_COMPARE(b->red_runs.recent, a->red_runs.recent);
	if (a->failures != b->failures)
		return FG_COMPARE(b->failures, a->failures);
	return fg_natural_compare(a->test, b->test);
}

/* Tests arrive in order of rank, so a group stands where its first member would. */
static void add_to_entry(struct fg_report *report, struct fg_map *names,
			 const struct fg_report_test *member)
{
	const struct fg_test_record *test = &member->record.test;
	char *name = *test->group   ? fg_format("group %s", test->group)
		     : *test->alike ? fg_format("alike %d %s", member->section, test->alike)
				    : fg_format("entry %zu", report->entries.count);
	uint32_t number = fg_map_adds(names, name);

	if (number >= report->entries.count) {
		FG_PUSH(report->entries, (struct fg_report_entry){ 0 });
		report->entries_in[member->section]++;
		report->actionable += member->section < FG_SECTION_RECOVERED;
	}
	struct fg_report_entry *entry = &report->entries.items[number];

	FG_PUSH(entry->members, member);
	entry->omitted += (size_t)test->more_tests;
	report->tests_in[entry->members.items[0]->section] += 1 + test->more_tests;
	free(name);
}

static void rank(struct fg_report *report)
{
	fg_report_tests ranked = { 0 };
	struct fg_map names = { 0 };

	for (size_t i = 0; i < report->tests.count; i++) {
		const struct fg_report_test *test = report->tests.items[i];

		report->omitted += test->record.test.more_tests;
		if (test->section == FG_SECTION_HEALTHY)
			report->tests_in[FG_SECTION_HEALTHY] += 1 + test->record.test.more_tests;
		else
			FG_PUSH(ranked, test);
	}
	FG_SORT(ranked, by_rank);
	for (size_t i = 0; i < ranked.count; i++)
		add_to_entry(report, &names, ranked.items[i]);
	fg_map_release(&names);
	free((void *)ranked.items);
}

static int newest_first(const void *left, const void *right)
{
	const cJSON *a = *(cJSON *const *)left, *b = *(cJSON *const *)right;
	int order = fg_natural_compare(fg_json_text(b, "start"), fg_json_text(a, "start"));

	return order ? order : fg_natural_compare(fg_json_text(b, "id"), fg_json_text(a, "id"));
}

/* A report goes to job summaries and to mail. */
static void redact(cJSON *record)
{
	static const char *const keys[] = { "message", "detail" };

	for (size_t i = 0; i < FG_LENGTH(keys); i++) {
		char *text = fg_redacted(fg_json_text(record, keys[i]));

		fg_json_set_nonempty(record, keys[i], text);
		free(text);
	}
}

/* As text, they take a fraction of the memory, and few tests will be on the page. */
static const char *keys_as_text(cJSON *json, const char *const *keys, struct fg_arena *arena)
{
	cJSON *kept = fg_json_object();
	struct fg_buf text = { 0 };

	for (; *keys; keys++)
		cJSON_AddItemReferenceToObject(kept, *keys, fg_json_get(json, *keys));
	fg_buf_add_json(&text, kept);
	const char *copy = fg_arena_strdup(arena, text.data);

	fg_buf_release(&text);
	cJSON_Delete(kept);
	return copy;
}

static void add_test(struct fg_report *report, cJSON *json, const char *const *page_keys)
{
	struct fg_report_test *test = fg_arena_alloc(&report->arena, 1, sizeof(*test));

	test->page_json = page_keys ? keys_as_text(json, page_keys, &report->arena) : NULL;
	/* Every test is held until all are ranked, so long lists that nothing shows are dropped. */
	cJSON_DeleteItemFromObjectCaseSensitive(json, "by_commit");
	cJSON_DeleteItemFromObjectCaseSensitive(json, "grid");
	if (!page_keys && !fg_json_get(json, "cells"))
		cJSON_DeleteItemFromObjectCaseSensitive(json, "by_cell");
	fg_annotated_record_read(&test->record, json, &report->arena);
	test->section = section_of(&test->record);
	FG_PUSH(report->tests, test);
}

static bool has_own_view(const cJSON *record)
{
	return FG_EQUALS_ANY(fg_json_text(record, "kind"), "backtest", "probe", "bisect", "patch",
			     "verify", "hunt");
}

/* One refusal often meets several pull requests, which then differ only in their links. */
static void add_problem(struct fg_report *report, const cJSON *record)
{
	enum { MOST_PROBLEMS = 10 };
	struct fg_problem problem;

	fg_schema_read(&fg_problem_schema, record, &problem, &report->arena);
	if (fg_equal(problem.message, report->last_problem))
		problem.message = "";
	else
		report->last_problem = problem.message;
	if ((*problem.message || *problem.url) && report->problems.count < MOST_PROBLEMS)
		FG_LIST_ADD(&report->arena, report->problems, problem);
}

/* Takes ownership of `record`. */
static void add_record(struct fg_report *report, const struct fg_jsonl *in, cJSON *record,
		       const char *const *page_keys)
{
	redact(record);
	if (fg_json_is(record, "kind", "test")) {
		fg_jsonl_require(in, record, "test", "fg-stats");
		fg_jsonl_require(in, record, "verdict", "fg-classify");
		add_test(report, record, page_keys);
		cJSON_Delete(record);
	} else if (fg_json_is(record, "kind", "incident")) {
		FG_PUSH(report->incidents, record);
	} else if (fg_json_is(record, "kind", "problem")) {
		add_problem(report, record);
		cJSON_Delete(record);
	} else if (page_keys && has_own_view(record)) {
		/* A backtest's list of actions is long, and the page does not draw it. */
		cJSON_DeleteItemFromObjectCaseSensitive(record, "actions");
		FG_PUSH(report->others, record);
	} else if (!fg_json_is(record, "kind", "summary")) {
		cJSON_Delete(record);
	} else if (report->summary) {
		fg_lines_die(&in->lines, "a second summary; report on one sweep at a time");
	} else {
		report->summary = record;
	}
}

void fg_report_read(struct fg_report *report, const char *const *paths,
		    const char *const *page_keys)
{
	struct fg_jsonl in;
	bool drawable = false;
	cJSON *record;

	*report = (struct fg_report){ .notice = "", .last_problem = "" };
	fg_jsonl_open(&in, paths);
	while ((record = fg_jsonl_next(&in))) {
		drawable |= has_own_view(record);
		if (fg_record_is_screened(record))
			cJSON_Delete(record);
		else
			add_record(report, &in, record, page_keys);
	}
	if (!report->summary && !report->tests.count && !report->others.count)
		fg_die("nothing to report on: the input holds no summary and no test record; %s",
		       drawable ? "a backtest, a search or a hunt needs --format html"
				: "check that the stage before this one succeeded");
	FG_SORT(report->incidents, newest_first);
	rank(report);
}

void fg_report_release(struct fg_report *report)
{
	for (size_t i = 0; i < report->entries.count; i++)
		free((void *)report->entries.items[i].members.items);
	free(report->entries.items);
	free((void *)report->tests.items);
	fg_arena_release(&report->arena);
	fg_record_list_release(&report->incidents);
	fg_record_list_release(&report->others);
	cJSON_Delete(report->summary);
}
