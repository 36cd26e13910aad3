#include "render/report/report.h"

#include "base/map.h"
#include "base/text.h"
#include "secrets/redact.h"

#include <stdlib.h>

struct fg_failing fg_failing_in_cells(const cJSON *test)
{
	const cJSON *cells = fg_json_get(test, "cells"), *cell;
	struct fg_failing sum = { 0 };

	cJSON_ArrayForEach (cell, fg_json_get(test, "by_cell"))
		if (fg_json_has_string(cells, fg_json_text(cell, "cell"))) {
			sum.failures += fg_json_count(cell, "failures");
			sum.executions += fg_json_count(cell, "executions");
		}
	if (sum.executions)
		return sum;
	/* The verdict rests on the counts with incidents set aside. */
	const cJSON *counts = fg_json_get(test, "counted") ? fg_json_get(test, "counted") : test;

	return (struct fg_failing){ fg_json_count(counts, "failures"),
				    fg_json_count(counts, "executions") };
}

enum fg_section fg_section_of_verdict(const cJSON *test)
{
	const char *verdict = fg_json_text(test, "verdict");

	if (fg_equal(verdict, "regression") || fg_equal(verdict, "environment_break") ||
	    fg_equal(verdict, "broken"))
		return FG_SECTION_BREAKS;
	if (fg_equal(verdict, "platform_specific")) {
		struct fg_failing there = fg_failing_in_cells(test);

		return there.failures * 2 > there.executions ? FG_SECTION_BREAKS
							     : FG_SECTION_FLAKES;
	}
	if (fg_equal(verdict, "flaky") || fg_equal(verdict, "chronic"))
		return FG_SECTION_FLAKES;
	if (fg_equal(verdict, "recovered"))
		return FG_SECTION_RECOVERED;
	return fg_equal(verdict, "healthy") ? FG_SECTION_HEALTHY : FG_SECTION_UNCLEAR;
}

static enum fg_section section_of(const cJSON *test)
{
	enum fg_section section = fg_section_of_verdict(test);

	if (section <= FG_SECTION_FLAKES)
		return fg_json_is(test, "reason", "stale") ? FG_SECTION_DORMANT : section;
	if (fg_json_is(test, "action", "release") || fg_json_is(test, "action", "close"))
		return FG_SECTION_RELEASES;
	return section;
}

struct fg_ranked fg_rank_test(const cJSON *test)
{
	return (struct fg_ranked){ test, section_of(test), fg_json_count(test, "red_runs.total"),
				   fg_json_count(test, "red_runs.recent") };
}

static int by_rank(const void *left, const void *right)
{
	const struct fg_ranked *a = left, *b = right;

	if (a->section != b->section)
		return FG_COMPARE(a->section, b->section);
	if (a->red_runs != b->red_runs)
		return FG_COMPARE(b->red_runs, a->red_runs);
	if (a->recent_red_runs != b->recent_red_runs)
		return FG_COMPARE(b->recent_red_runs, a->recent_red_runs);
	long a_failures = fg_json_count(a->test, "failures");
	long b_failures = fg_json_count(b->test, "failures");

	if (a_failures != b_failures)
		return FG_COMPARE(b_failures, a_failures);
	return fg_natural_compare(fg_json_text(a->test, "test"), fg_json_text(b->test, "test"));
}

/* Tests arrive in order of rank, so a group stands where its first member would. */
static void place(struct fg_report *report, struct fg_map *names, const struct fg_ranked *ranked)
{
	const char *group = fg_json_text(ranked->test, "group");
	const char *alike = fg_json_text(ranked->test, "alike");
	char *name = *group   ? fg_format("group %s", group)
		     : *alike ? fg_format("alike %d %s", ranked->section, alike)
			      : fg_format("entry %zu", report->entries.count);
	uint32_t number = fg_map_adds(names, name);

	if (number >= report->entries.count) {
		FG_PUSH(report->entries, (struct fg_entry){ 0 });
		report->entries_in[ranked->section]++;
		report->pressing += ranked->section < FG_SECTION_RECOVERED;
	}
	struct fg_entry *entry = &report->entries.items[number];
	long more = fg_record_more_tests(ranked->test);

	FG_PUSH(entry->members, *ranked);
	entry->omitted += (size_t)more;
	report->tests_in[entry->members.items[0].section] += 1 + more;
	free(name);
}

static void rank(struct fg_report *report)
{
	FG_ARRAY(struct fg_ranked) ranked = { 0 };
	struct fg_map names = { 0 };

	for (size_t i = 0; i < report->tests.count; i++) {
		FG_PUSH(ranked, fg_rank_test(report->tests.items[i]));
		report->omitted += fg_record_more_tests(report->tests.items[i]);
	}
	FG_SORT(ranked, by_rank);
	for (size_t i = 0; i < ranked.count; i++)
		if (ranked.items[i].section == FG_SECTION_HEALTHY)
			report->tests_in[FG_SECTION_HEALTHY] +=
				1 + fg_record_more_tests(ranked.items[i].test);
		else
			place(report, &names, &ranked.items[i]);
	fg_map_release(&names);
	free(ranked.items);
}

static int newest_first(const void *left, const void *right)
{
	const cJSON *a = *(cJSON *const *)left, *b = *(cJSON *const *)right;
	int order = fg_natural_compare(fg_json_text(b, "start"), fg_json_text(a, "start"));

	return order ? order : fg_natural_compare(fg_json_text(b, "id"), fg_json_text(a, "id"));
}

static void clear_secrets(cJSON *failure)
{
	static const char *const keys[] = { "message", "detail" };

	for (size_t i = 0; i < FG_LENGTH(keys); i++) {
		struct fg_buf text = { 0 };

		fg_buf_add_redacted(&text, fg_json_text(failure, keys[i]));
		fg_json_set_nonempty(failure, keys[i], fg_buf_text(&text));
		fg_buf_release(&text);
	}
}

/* Every test is held until all are ranked, and most of a record is evidence that no report shows.
 */
static void drop_unshown(cJSON *test, bool for_page)
{
	static const char *const keys[] = { "by_commit",     "readings",     "change",
					    "concentration", "flake",	     "same_code",
					    "clean",	     "streak",	     "together",
					    "last_run",	     "first_failure" };

	for (size_t i = 0; i < FG_LENGTH(keys); i++)
		cJSON_DeleteItemFromObjectCaseSensitive(test, keys[i]);
	if (for_page) {
		fg_json_fold(test);
		return;
	}
	cJSON_DeleteItemFromObjectCaseSensitive(test, "grid");
	cJSON_DeleteItemFromObjectCaseSensitive(test, "by_week");
	if (fg_json_get(test, "by_cell") && !fg_json_get(test, "cells"))
		fg_json_set_array(test, "by_cell");
}

static bool has_own_view(const cJSON *record)
{
	static const char *const kinds[] = { "backtest", "probe",  "bisect",
					     "patch",	 "verify", "hunt" };

	for (size_t i = 0; i < FG_LENGTH(kinds); i++)
		if (fg_json_is(record, "kind", kinds[i]))
			return true;
	return false;
}

static void take(struct fg_report *report, const struct fg_jsonl *in, cJSON *record)
{
	cJSON *signature;

	/* A report goes to step summaries and to mail. */
	clear_secrets(record);
	cJSON_ArrayForEach (signature, fg_json_get(record, "signatures"))
		clear_secrets(signature);
	if (fg_json_is(record, "kind", "test")) {
		fg_jsonl_require(in, record, "test", "fg-stats");
		fg_jsonl_require(in, record, "verdict", "fg-classify");
		drop_unshown(record, report->for_page);
		FG_PUSH(report->tests, record);
	} else if (fg_json_is(record, "kind", "incident")) {
		FG_PUSH(report->incidents, record);
	} else if (report->for_page && has_own_view(record)) {
		cJSON_DeleteItemFromObjectCaseSensitive(record,
							"actions"); /* long, and not drawn */
		FG_PUSH(report->others, record);
	} else if (!fg_json_is(record, "kind", "summary")) {
		cJSON_Delete(record);
	} else if (report->summary) {
		fg_lines_die(&in->lines, "a second summary; report on one sweep at a time");
	} else {
		report->summary = record;
	}
}

static void read_and_rank(struct fg_report *report, const char *const *paths)
{
	struct fg_jsonl in;
	bool drawable = false;
	cJSON *record;

	fg_jsonl_open(&in, paths);
	while ((record = fg_jsonl_next(&in))) {
		drawable |= has_own_view(record);
		if (fg_record_is_screened(record))
			cJSON_Delete(record);
		else
			take(report, &in, record);
	}
	if (!report->summary && !report->tests.count && !report->others.count)
		fg_die("nothing to report on: the input holds no summary and no test record; %s",
		       drawable ? "a backtest, a search or a hunt needs --format html"
				: "check that the stage before this one succeeded");
	FG_SORT(report->incidents, newest_first);
	rank(report);
}

void fg_report_read(struct fg_report *report, const char *const *paths)
{
	*report = (struct fg_report){ .notice = "" };
	read_and_rank(report, paths);
}

void fg_report_read_for_page(struct fg_report *report, const char *const *paths)
{
	*report = (struct fg_report){ .notice = "", .for_page = true };
	read_and_rank(report, paths);
}

void fg_report_release(struct fg_report *report)
{
	for (size_t i = 0; i < report->entries.count; i++)
		free(report->entries.items[i].members.items);
	free(report->entries.items);
	fg_record_list_release(&report->tests);
	fg_record_list_release(&report->incidents);
	fg_record_list_release(&report->others);
	cJSON_Delete(report->summary);
}
