/* Mocha's json reporter, with the ids of its xunit reporter; see flakeguard-reports(5). */
#include "base/map.h"
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/result_builder.h"
#include "formats/junit_dialect.h"
#include "formats/junit_title.h"

#include <stdlib.h>
#include <string.h>

struct placed_row {
	struct fg_reported_result row;
	size_t place, arrival;
};

struct mocha {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_buf groups, title;
	struct fg_map order; /* the ids, in the order of the run */
	size_t first_row, tests;
};

static void name_test(struct mocha *mocha, const cJSON *test)
{
	const char *full = fg_json_text(test, "fullTitle"), *title = fg_json_text(test, "title");

	fg_buf_cut(&mocha->groups, 0);
	fg_buf_add(&mocha->groups, full,
		   fg_ends_with(full, title) ? strlen(full) - strlen(title) : 0);
	fg_buf_set(&mocha->title, title);
	fg_buf_adds(&mocha->builder.file, fg_json_text(test, "file"));
	fg_result_builder_set_id(&mocha->builder, mocha->report,
				 fg_junit_title(&mocha->groups, FG_MOCHA_XML),
				 fg_junit_title(&mocha->title, FG_MOCHA_XML));
}

/* The list "tests" has the order, but only the other lists have the outcomes and the hooks. */
static void on_test(void *reader, const char *list, const cJSON *test)
{
	static const struct fg_status_word statuses[] = { { "passes", FG_PASS },
							  { "failures", FG_FAIL },
							  { "pending", FG_SKIP },
							  { NULL, FG_ERROR } };
	struct mocha *mocha = reader;
	struct fg_result_builder *builder = &mocha->builder;
	enum fg_status status = fg_status_of(statuses, list);

	fg_result_builder_start(builder, status, FG_NO_DURATION);
	name_test(mocha, test);
	fg_map_adds(&mocha->order, builder->id.data);
	fg_results_check_names(mocha->report, fg_map_count(&mocha->order));
	if (fg_equal(list, "tests"))
		return;
	if (status == FG_FAIL) {
		fg_result_builder_add_body(builder, fg_json_text(test, "err.message"));
		fg_result_builder_add_body(builder, fg_json_text(test, "err.stack"));
		if (fg_stands_for_missing_tests(mocha->groups.data, mocha->title.data,
						FG_ANY_RUNNER))
			fg_warn_outside_tests(mocha->report, builder->id.data);
	}
	fg_result_builder_emit_retries(builder, mocha->report, fg_json_real(test, "currentRetry"));
	fg_result_builder_emit_try(builder, mocha->report, status,
				   fg_json_duration(test, "duration", 1e3));
	mocha->tests++;
}

static int by_place(const void *one, const void *other)
{
	const struct placed_row *a = one, *b = other;

	return a->place != b->place ? FG_COMPARE(a->place, b->place)
				    : FG_COMPARE(a->arrival, b->arrival);
}

static void put_in_order(struct mocha *mocha)
{
	struct fg_results *report = mocha->report;
	FG_ARRAY(struct placed_row) rows = { 0 };

	for (size_t i = mocha->first_row; i < report->results.count; i++) {
		struct fg_reported_result row = report->results.items[i];

		FG_PUSH(rows,
			(struct placed_row){
				row, fg_map_finds(&mocha->order, fg_results_text(report, row.test)),
				i });
	}
	FG_SORT(rows, by_place);
	for (size_t i = 0; i < rows.count; i++)
		report->results.items[mocha->first_row + i] = rows.items[i].row;
	free(rows.items);
}

static void on_end(void *reader, const cJSON *summary)
{
	struct mocha *mocha = reader;

	put_in_order(mocha);
	fg_results_saw_time(mocha->report, fg_json_text(summary, "stats.start"));
	fg_check_totals(mocha->report, fg_json_real(summary, "stats.tests"), mocha->tests,
			fg_json_real(summary, "stats.failures") > 0);
	mocha->first_row = mocha->report->results.count;
	mocha->tests = 0;
}

/* Mochawesome has the same totals, and its tests elsewhere. */
static bool has_keys(const fg_strings *keys)
{
	return fg_strings_have(keys, "stats.suites") && fg_strings_have(keys, "stats.passes") &&
	       !fg_strings_have(keys, "stats.testsRegistered") && !fg_strings_have(keys, "results");
}

static const struct fg_json_report_format format = {
	.has_keys = has_keys,
	.lists = { "tests", "pending", "failures", "passes" },
	.summary = { "stats" },
	.item = on_test,
	.end = on_end,
};

static void read_mocha(struct fg_stream *in, struct fg_results *report)
{
	struct mocha mocha = { .report = report };

	fg_json_report_read(in, &format, &mocha, report);
	fg_result_builder_release(&mocha.builder);
	fg_buf_release(&mocha.groups);
	fg_buf_release(&mocha.title);
	fg_map_release(&mocha.order);
}

static bool is_mocha(const struct fg_stream *in)
{
	return fg_json_report_in_view(in, &format);
}

const struct fg_report_format fg_mocha_format = {
	.name = "mocha",
	.recognises = is_mocha,
	.read = read_mocha,
};
