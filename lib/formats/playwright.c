/* Playwright's json reporter; see flakeguard-reports(5). */
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/result_builder.h"
#include "formats/junit_title.h"
#include "reports/fields.h"

#include <string.h>

#define SEPARATOR " \xe2\x80\xba "

struct playwright {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_buf file, groups, title, name;
	size_t tests;
};

/* A test that is marked to fail passes by failing. */
static enum fg_status status_of(const cJSON *test, const cJSON *result)
{
	static const struct fg_status_word statuses[] = {
		{ "passed", FG_FAIL },	{ "failed", FG_FAIL },	    { "timedOut", FG_FAIL },
		{ "skipped", FG_SKIP }, { "interrupted", FG_SKIP }, { NULL, FG_ERROR },
	};
	const char *word = fg_json_text(result, "status");
	enum fg_status status = fg_status_of(statuses, word);

	return status == FG_FAIL && fg_json_is(test, "expectedStatus", word) ? FG_PASS : status;
}

static void add_try(struct playwright *playwright, const cJSON *test, const cJSON *result)
{
	struct fg_result_builder *builder = &playwright->builder;
	const cJSON *errors = fg_json_get(result, "errors"), *error;
	enum fg_status status = status_of(test, result);

	fg_result_builder_set_js_error(builder, fg_json_text(result, "error.message"));
	fg_buf_cut(&builder->message, strcspn(fg_buf_text(&builder->message), "\n"));
	cJSON_ArrayForEach (error, errors)
		fg_result_builder_add_body(builder, fg_json_text(error, "message"));
	if (status == FG_FAIL && fg_json_is(result, "status", "passed"))
		fg_result_builder_add_body(builder, "Expected to fail, but passed.");
	fg_result_builder_emit_try(builder, playwright->report, status,
				   fg_json_duration(result, "duration", 1e3));
}

static void name_test(struct playwright *playwright, const cJSON *spec, const cJSON *test)
{
	const char *project = fg_json_text(test, "projectName");
	struct fg_buf *name = &playwright->name;

	fg_buf_cut(&playwright->title, 0);
	fg_buf_addf(&playwright->title, "%s%s", fg_buf_text(&playwright->groups),
		    fg_json_text(spec, "title"));
	const char *title = fg_junit_title(&playwright->title, FG_PLAYWRIGHT_XML);

	fg_buf_cut(name, 0);
	if (*project)
		fg_buf_addf(name, "[%s] ", project);
	/* The JUnit reader takes such a title to have its project already. */
	if (fg_starts_with(title, fg_buf_text(name)))
		fg_buf_cut(name, 0);
	fg_buf_adds(name, title);
	fg_result_builder_set_id(&playwright->builder, playwright->report, playwright->file.data,
				 name->data);
}

static void add_test(struct playwright *playwright, const cJSON *spec, const cJSON *test)
{
	const cJSON *results = fg_json_get(test, "results"), *result;
	bool ran = false;

	fg_result_builder_start(&playwright->builder, FG_SKIP, FG_NO_DURATION);
	name_test(playwright, spec, test);
	/* In a serial group, a test has a skip for each try on which an earlier one failed. */
	cJSON_ArrayForEach (result, results)
		if (status_of(test, result) != FG_SKIP) {
			add_try(playwright, test, result);
			ran = true;
		}
	if (!ran)
		fg_result_builder_emit(&playwright->builder, playwright->report);
	if (!ran && !fg_json_is(test, "expectedStatus", "skipped"))
		fg_warn_did_not_run(playwright->report, playwright->builder.id.data);
	playwright->tests++;
}

static void add_suite(struct playwright *playwright, const cJSON *suite)
{
	const cJSON *specs = fg_json_get(suite, "specs"), *suites = fg_json_get(suite, "suites");
	const cJSON *spec, *test, *inner;
	size_t length = playwright->groups.length;

	cJSON_ArrayForEach (spec, specs) {
		const cJSON *tests = fg_json_get(spec, "tests");

		cJSON_ArrayForEach (test, tests)
			add_test(playwright, spec, test);
	}
	cJSON_ArrayForEach (inner, suites) {
		if (*fg_json_text(inner, "title") && length < FG_DETAIL_LIMIT)
			fg_buf_addf(&playwright->groups, "%s" SEPARATOR,
				    fg_json_text(inner, "title"));
		add_suite(playwright, inner);
		fg_buf_cut(&playwright->groups, length);
	}
}

static void on_item(void *reader, const char *list, const cJSON *item)
{
	struct playwright *playwright = reader;

	if (fg_equal(list, "errors")) {
		fg_warn_outside_tests(playwright->report, fg_json_text(item, "message"));
		return;
	}
	fg_buf_set(&playwright->file, fg_json_text(item, "title"));
	fg_junit_title(&playwright->file, FG_PLAYWRIGHT_XML);
	add_suite(playwright, item);
}

static void on_end(void *reader, const cJSON *summary)
{
	struct playwright *playwright = reader;
	const cJSON *stats = fg_json_get(summary, "stats");
	double failed = fg_json_real(stats, "unexpected");

	fg_results_saw_time(playwright->report, fg_json_text(stats, "startTime"));
	fg_check_totals(playwright->report,
			failed + fg_json_real(stats, "expected") + fg_json_real(stats, "flaky") +
				fg_json_real(stats, "skipped"),
			playwright->tests, failed > 0);
	playwright->tests = 0;
}

static bool has_keys(const fg_strings *keys)
{
	return fg_strings_have(keys, "config.rootDir") &&
	       fg_strings_have(keys, "config.forbidOnly");
}

static const struct fg_json_report_format format = {
	.has_keys = has_keys,
	.lists = { "suites", "errors" },
	.summary = { "stats" },
	.item = on_item,
	.end = on_end,
};

static void read_playwright(struct fg_stream *in, struct fg_results *report)
{
	struct playwright playwright = { .report = report };

	fg_json_report_read(in, &format, &playwright, report);
	fg_result_builder_release(&playwright.builder);
	fg_buf_release(&playwright.file);
	fg_buf_release(&playwright.groups);
	fg_buf_release(&playwright.title);
	fg_buf_release(&playwright.name);
}

static bool is_playwright(const struct fg_stream *in)
{
	return fg_json_report_in_view(in, &format);
}

const struct fg_report_format fg_playwright_format = {
	.name = "playwright",
	.recognises = is_playwright,
	.read = read_playwright,
};
