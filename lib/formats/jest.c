/* The JSON of Jest, and of Vitest, which took over its shape; see flakeguard-reports(5). */
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/result_builder.h"
#include "formats/junit_title.h"
#include "formats/vitest_root.h"
#include "reports/fields.h"
#include "reports/test_id.h"

#include <string.h>

struct jest {
	struct fg_results *report;
	bool vitest;
	struct fg_result_builder builder;
	struct fg_buf title;

	/* Of the object being read. */
	size_t first_row, tests, files;
};

static const struct fg_status_word statuses[] = {
	{ "passed", FG_PASS },	{ "failed", FG_FAIL }, { "pending", FG_SKIP },
	{ "skipped", FG_SKIP }, { "todo", FG_SKIP },   { "disabled", FG_SKIP },
	{ NULL, FG_ERROR },
};

static const char *title_of(struct jest *jest, const cJSON *test)
{
	const cJSON *groups = fg_json_get(test, "ancestorTitles"), *group;

	fg_buf_cut(&jest->title, 0);
	cJSON_ArrayForEach (group, groups)
		fg_buf_addf(&jest->title, "%s%s", fg_json_string(group),
			    jest->vitest ? " > " : " ");
	fg_buf_adds(&jest->title, fg_json_text(test, "title"));
	return fg_junit_title(&jest->title, jest->vitest ? FG_VITEST_XML : FG_JEST_XML);
}

static void add_error(struct jest *jest, const cJSON *error)
{
	struct fg_result_builder another = { 0 };
	struct fg_result_builder *builder = jest->builder.body.length ? &another : &jest->builder;

	/* Vitest's JUnit report gives the bare message, and Jest's only the stack. */
	if (jest->vitest)
		fg_result_builder_set_js_error(builder, fg_json_string(error));
	fg_result_builder_add_body(builder, fg_json_string(error));
	fg_add_another_failure(&jest->builder.more_failures, &another.message, &another.body);
	fg_result_builder_release(&another);
}

/* Vitest keeps the errors of a test that passed in the end. Jest does if told to log them. */
static double add_known_retries(struct jest *jest, const cJSON *test, enum fg_status status)
{
	const char *key = jest->vitest && status == FG_PASS ? "failureMessages" : "retryReasons";
	const cJSON *errors = fg_json_get(test, key), *error;
	double left =
		jest->vitest ? cJSON_GetArraySize(errors) : fg_json_real(test, "invocations") - 1;

	cJSON_ArrayForEach (error, errors) {
		if (left < 1)
			break;
		add_error(jest, error);
		fg_result_builder_emit_try(&jest->builder, jest->report, FG_FAIL, FG_NO_DURATION);
		left--;
	}
	return left;
}

static enum fg_status add_test(struct jest *jest, const cJSON *test, fg_text_offset file)
{
	struct fg_result_builder *builder = &jest->builder;
	enum fg_status status = fg_status_of(statuses, fg_json_text(test, "status"));
	const char *title = title_of(jest, test);
	const cJSON *errors = status == FG_PASS ? NULL : fg_json_get(test, "failureMessages"),
		    *error;

	fg_result_builder_start(builder, status, FG_NO_DURATION);
	/* jest-junit writes the title twice. Vitest's file is added once all paths are known. */
	fg_result_builder_set_id(builder, jest->report, jest->vitest ? "" : title, title);
	if (jest->vitest)
		builder->result.test = fg_results_keep(jest->report, title, strlen(title));
	builder->result.file = file;
	double retries = add_known_retries(jest, test, status);

	cJSON_ArrayForEach (error, errors)
		add_error(jest, error);
	fg_result_builder_emit_retries(builder, jest->report, retries);
	fg_result_builder_emit_try(builder, jest->report, status,
				   fg_json_duration(test, "duration", 1e3));
	if (jest->vitest && fg_json_is(test, "status", "pending"))
		fg_results_warn(jest->report, "'%.200s' never ended; did its run finish?", title);
	jest->tests++;
	return status;
}

static void on_file(void *reader, const char *list, const cJSON *file)
{
	struct jest *jest = reader;
	const cJSON *tests = fg_json_get(file, "assertionResults"), *test;
	const char *message = fg_json_text(file, "message");
	bool failed = false;

	(void)list;
	fg_buf_set(&jest->title, fg_json_text(file, "name"));
	fg_tidy_source_path(&jest->title);
	fg_text_offset path = fg_results_keep(jest->report, jest->title.data, jest->title.length);

	cJSON_ArrayForEach (test, tests)
		failed |= add_test(jest, test, path) == FG_FAIL;
	/* Jest's message also repeats the failures of the tests. */
	if ((fg_json_is(file, "status", "failed") && !failed) ||
	    (jest->vitest ? *message : !!strstr(message, "Test suite failed to run")))
		fg_warn_outside_tests(jest->report, fg_json_text(file, "name"));
	jest->files++;
}

static void lead_ids_with_files(struct jest *jest)
{
	struct fg_results *report = jest->report;
	struct fg_buf *id = &jest->builder.id;
	size_t root = fg_vitest_root_length(report, jest->first_row);

	for (size_t i = jest->first_row; i < report->results.count && !report->problem; i++) {
		struct fg_reported_result *row = &report->results.items[i];

		if (row->file)
			row->file += (fg_text_offset)root;
		fg_test_id(id, "", fg_results_text(report, row->file),
			   fg_results_text(report, row->test));
		if (!id->length)
			fg_buf_adds(id, "(unnamed)");
		row->test = fg_results_keep(report, id->data, id->length);
	}
}

static void on_end(void *reader, const cJSON *summary)
{
	struct jest *jest = reader;
	struct fg_results *report = jest->report;

	fg_saw_milliseconds(report, fg_json_real(summary, "startTime"));
	if (fg_json_flag(summary, "wasInterrupted") ||
	    (!jest->vitest && fg_json_real(summary, "numTotalTestSuites") > (double)jest->files))
		fg_results_warn(report, "the run stopped before its last file of tests");
	if (fg_json_real(summary, "numRuntimeErrorTestSuites") > 0)
		fg_warn_outside_tests(report, "a file of tests failed to run");
	fg_check_totals(report, fg_json_real(summary, "numTotalTests"), jest->tests,
			fg_json_real(summary, "numFailedTests") > 0);
	if (jest->vitest)
		lead_ids_with_files(jest);
	jest->first_row = report->results.count;
	jest->tests = jest->files = 0;
}

static bool has_jest_keys(const fg_strings *keys)
{
	return fg_strings_have(keys, "numRuntimeErrorTestSuites");
}

static bool has_vitest_keys(const fg_strings *keys)
{
	return fg_strings_have(keys, "numFailedTestSuites") && !has_jest_keys(keys);
}

#define JSON_FORMAT(recogniser)                                                                    \
	{                                                                                          \
		.has_keys = (recogniser), .lists = { "testResults" },                              \
		.summary = { "startTime",     "wasInterrupted", "numTotalTestSuites",              \
			     "numTotalTests", "numFailedTests", "numRuntimeErrorTestSuites" },     \
		.item = on_file, .end = on_end                                                     \
	}

static const struct fg_json_report_format jest_json = JSON_FORMAT(has_jest_keys);
static const struct fg_json_report_format vitest_json = JSON_FORMAT(has_vitest_keys);

static void read_either(struct fg_stream *in, struct fg_results *report, bool vitest)
{
	struct jest jest = { .report = report, .vitest = vitest };

	fg_json_report_read(in, vitest ? &vitest_json : &jest_json, &jest, report);
	fg_result_builder_release(&jest.builder);
	fg_buf_release(&jest.title);
}

static void read_jest(struct fg_stream *in, struct fg_results *report)
{
	read_either(in, report, false);
}

static void read_vitest(struct fg_stream *in, struct fg_results *report)
{
	read_either(in, report, true);
}

static bool is_jest(const struct fg_stream *in)
{
	return fg_json_report_in_view(in, &jest_json);
}

static bool is_vitest(const struct fg_stream *in)
{
	return fg_json_report_in_view(in, &vitest_json);
}

const struct fg_report_format fg_jest_format = {
	.name = "jest",
	.recognises = is_jest,
	.read = read_jest,
};

const struct fg_report_format fg_vitest_format = {
	.name = "vitest",
	.recognises = is_vitest,
	.read = read_vitest,
};
