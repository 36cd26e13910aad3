/* What Jenkins answers at BUILD/testReport/api/json; see flakeguard-reports(5). */
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/result_builder.h"
#include "formats/junit_dialect.h"
#include "reports/fields.h"

#include <string.h>

struct jenkins {
	struct fg_results *report;
	struct fg_result_builder builder;
	size_t cases;
};

/* Jenkins makes up a failed test for a file that it cannot read, and for a suite's own error. */
static bool is_no_test(const char *classname, const char *name)
{
	return FG_EQUALS_ANY(name, "[empty]", "[failed-to-read]", "<init>") ||
	       (fg_equal(classname, FG_VERDICT_CLASS) && fg_equal(name, FG_VERDICT_NAME));
}

static void describe(struct fg_result_builder *builder, const char *message, const char *trace)
{
	fg_body_add(&builder->message, message, strlen(message));
	fg_result_builder_add_body(builder, trace);
}

/* Surefire's other tries. Jenkins may give each as an empty object. */
static void add_retries(struct jenkins *jenkins, const cJSON *test, const char *key)
{
	const cJSON *retry;

	cJSON_ArrayForEach (retry, fg_json_get(test, key)) {
		if (fg_json_get(retry, "message") || fg_json_get(retry, "stackTrace"))
			describe(&jenkins->builder, fg_json_text(retry, "message"),
				 fg_json_text(retry, "stackTrace"));
		else if (fg_json_get(test, "errorDetails") || fg_json_get(test, "errorStackTrace"))
			describe(&jenkins->builder, fg_json_text(test, "errorDetails"),
				 fg_json_text(test, "errorStackTrace"));
		else
			describe(&jenkins->builder, "Jenkins gives no message for this try", "");
		fg_result_builder_emit_try(&jenkins->builder, jenkins->report, FG_FAIL,
					   FG_NO_DURATION);
	}
}

static void add_case(struct jenkins *jenkins, const cJSON *test, enum fg_dialect dialect)
{
	static const struct fg_status_word statuses[] = {
		{ "PASSED", FG_PASS },	   { "FIXED", FG_PASS },   { "FAILED", FG_FAIL },
		{ "REGRESSION", FG_FAIL }, { "SKIPPED", FG_SKIP }, { NULL, FG_ERROR }
	};
	struct fg_result_builder *builder = &jenkins->builder;
	const char *classname = fg_json_text(test, "className"), *name = fg_json_text(test, "name");
	const char *reason = fg_json_text(test, "skippedMessage");
	enum fg_status status = fg_status_of(statuses, fg_json_text(test, "status"));
	bool failed = status == FG_FAIL || status == FG_ERROR;

	jenkins->cases++;
	if (!fg_json_get(test, "status") || !fg_json_get(test, "name")) {
		fg_results_refuse(jenkins->report, "a test has no name or no status; ask Jenkins "
						   "for both in 'tree'");
		return;
	}
	fg_result_builder_start(builder, status, FG_NO_DURATION);
	fg_result_builder_set_id(builder, jenkins->report, classname, name);
	if (failed &&
	    (is_no_test(classname, name) || fg_stands_for_missing_tests(classname, name, dialect)))
		fg_warn_outside_tests(jenkins->report, builder->id.data);
	if (failed && is_no_test(classname, name))
		return;
	add_retries(jenkins, test, "flakyFailures");
	/* As a skip, a quarantined test's failure would be unseen, and its passes would release it.
	 */
	if (status == FG_SKIP && fg_starts_with(reason, FG_EXCUSED_MESSAGE)) {
		status = FG_FAIL;
		describe(builder, FG_EXCUSED_MESSAGE, "");
	} else {
		describe(builder, failed ? fg_json_text(test, "errorDetails") : reason,
			 fg_json_text(test, "errorStackTrace"));
	}
	fg_result_builder_emit_try(builder, jenkins->report, status,
				   fg_json_duration(test, "duration", 1e6));
	add_retries(jenkins, test, "rerunFailures");
}

static void add_suite(struct jenkins *jenkins, const cJSON *suite)
{
	enum fg_dialect dialect = fg_json_is(suite, "name", "pytest") ? FG_PYTEST : FG_ANY_RUNNER;
	const cJSON *test;

	fg_results_saw_time(jenkins->report, fg_json_text(suite, "timestamp"));
	cJSON_ArrayForEach (test, fg_json_get(suite, "cases"))
		if (!jenkins->report->problem)
			add_case(jenkins, test, dialect);
}

/* The children are a Maven project's modules, or a matrix project's configurations. */
static void on_item(void *reader, const char *list, const cJSON *item)
{
	struct jenkins *jenkins = reader;
	const cJSON *suite;

	if (fg_equal(list, "suites"))
		add_suite(jenkins, item);
	else if (fg_ends_with(fg_json_text(item, "child._class"), ".MatrixRun"))
		fg_results_refuse(jenkins->report,
				  "it mixes a matrix's cells, perhaps of several builds; save the "
				  "report of each configuration");
	cJSON_ArrayForEach (suite, fg_json_get(item, "result.suites"))
		add_suite(jenkins, suite);
}

static void on_end(void *reader, const cJSON *summary)
{
	struct jenkins *jenkins = reader;
	double failed = fg_json_real(summary, "failCount");

	fg_check_totals(jenkins->report,
			failed + fg_json_real(summary, "passCount") +
				fg_json_real(summary, "skipCount"),
			jenkins->cases, failed > 0);
	jenkins->cases = 0;
}

static bool has_keys(const fg_strings *keys)
{
	return fg_strings_have(keys, "_class")
		       ? fg_strings_have(keys, "suites") || fg_strings_have(keys, "childReports")
		       : fg_strings_have(keys, "failCount") &&
				 fg_strings_have(keys, "suites.cases");
}

static const struct fg_json_report_format format = {
	.has_keys = has_keys,
	.lists = { "suites", "childReports" },
	.summary = { "failCount", "passCount", "skipCount" },
	.item = on_item,
	.end = on_end,
};

static void read_jenkins(struct fg_stream *in, struct fg_results *report)
{
	struct jenkins jenkins = { .report = report };

	fg_json_report_read(in, &format, &jenkins, report);
	fg_result_builder_release(&jenkins.builder);
}

static bool is_jenkins(const struct fg_stream *in)
{
	return fg_json_report_in_view(in, &format);
}

const struct fg_report_format fg_jenkins_format = {
	.name = "jenkins",
	.recognises = is_jenkins,
	.read = read_jenkins,
};
