/* Visual Studio's TRX, which `dotnet test` writes; see flakeguard-reports(5). */
#include "base/map.h"
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/result_builder.h"
#include "formats/common/xml.h"
#include "reports/fields.h"

#include <stdlib.h>
#include <string.h>

/* A UnitTestResult that is open. One with others inside it only sums them up. */
struct open_result {
	int depth;
	uint32_t test;
	size_t failures_before;
	bool failed, has_rows;
};

/* A result's class is in its test's definition, which usually comes later in the file. */
struct owner {
	uint32_t test, parent_test;
};

struct trx {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_buf name, value, notice, *text;
	FG_ARRAY(struct open_result) open;
	FG_ARRAY(struct owner) owners; /* by row */
	struct fg_map tests;
	FG_ARRAY(fg_text_offset) classes; /* by test */
	uint32_t defining;
	int error_depth, notice_depth; /* of the open ErrorInfo and RunInfo, or 0 */
	size_t entries, failures;
	double declared;
	bool run_failed;
};

static const struct fg_status_word outcomes[] = {
	{ "Passed", FG_PASS },	     { "PassedButRunAborted", FG_PASS },
	{ "Warning", FG_PASS },	     { "Completed", FG_PASS },
	{ "Failed", FG_FAIL },	     { "NotExecuted", FG_SKIP },
	{ "Inconclusive", FG_SKIP }, { NULL, FG_ERROR },
};

/* A TimeSpan: [days.]hh:mm:ss[.fffffff] */
static int64_t parse_span(const char *text)
{
	char *rest;
	double days = 0, hours = (double)strtol(text, &rest, 10);

	if (*rest == '.') {
		days = hours;
		hours = (double)strtol(rest + 1, &rest, 10);
	}
	if (*rest != ':' || *text == '-')
		return FG_NO_DURATION;
	double minutes = (days * 24 + hours) * 60 + (double)strtol(rest + 1, &rest, 10);
	int64_t seconds = *rest == ':' ? fg_parse_duration(rest + 1) : FG_NO_DURATION;

	return seconds < 0 || minutes < 0 || minutes > 1e7 ? FG_NO_DURATION
							   : (int64_t)minutes * 60000000 + seconds;
}

static uint32_t test_named_by(struct trx *trx, const struct fg_xml_element *element,
			      const char *attribute)
{
	uint32_t test = fg_map_adds(&trx->tests, fg_xml_get(element, attribute, &trx->value));

	if (test == trx->classes.count)
		FG_PUSH(trx->classes, 0);
	fg_results_check_names(trx->report, trx->classes.count);
	return test;
}

static void open_result(struct trx *trx, const struct fg_xml_element *element)
{
	int64_t duration = parse_span(fg_xml_get(element, "duration", &trx->value));
	const char *outcome = fg_xml_get(element, "outcome", &trx->value);

	if (strstr(outcome, "Aborted") || FG_EQUALS_ANY(outcome, "InProgress", "Pending"))
		fg_results_warn(trx->report, "the run was aborted; some tests may not have run");
	fg_result_builder_start(&trx->builder, fg_status_of(outcomes, outcome), duration);
	fg_xml_get(element, "testName", &trx->name);
	if (trx->open.count)
		trx->open.items[trx->open.count - 1].has_rows = true;
	FG_PUSH(trx->open,
		(struct open_result){ .depth = element->depth,
				      .test = test_named_by(trx, element, "testId"),
				      .failures_before = trx->failures,
				      .failed = fg_result_failed(&trx->builder.result) });
	trx->entries++;
}

static void close_result(struct trx *trx)
{
	struct open_result result = trx->open.items[--trx->open.count];

	if (result.has_rows) {
		if (result.failed && result.failures_before == trx->failures)
			fg_warn_outside_tests(trx->report,
					      "a test failed and none of its rows did");
		return;
	}
	trx->failures += result.failed;
	trx->builder.result.test = fg_results_keep(trx->report, trx->name.data, trx->name.length);
	FG_PUSH(trx->owners, (struct owner){ result.test, trx->open.items[0].test });
	fg_result_builder_emit(&trx->builder, trx->report);
}

/* MSTest may add ", Assembly, Version=...", which changes with each release. */
static void define_class(struct trx *trx, const char *name)
{
	size_t length = 0;

	for (int depth = 0; name[length] && (depth || name[length] != ','); length++)
		depth += !!strchr("([<", name[length]) - !!strchr(")]>", name[length]);
	if (trx->defining != FG_NONE)
		trx->classes.items[trx->defining] = fg_results_keep(trx->report, name, length);
}

static void open_in_run(struct trx *trx, const struct fg_xml_element *element)
{
	const char *name = element->name;

	if (fg_equal(name, "UnitTest")) {
		trx->defining = test_named_by(trx, element, "id");
	} else if (fg_equal(name, "TestMethod")) {
		define_class(trx, fg_xml_get(element, "className", &trx->value));
	} else if (fg_equal(name, "Times")) {
		fg_results_saw_time(trx->report, fg_xml_get(element, "start", &trx->value));
	} else if (fg_equal(name, "Counters")) {
		trx->declared = strtod(fg_xml_get(element, "total", &trx->value), NULL);
	} else if (fg_equal(name, "ResultSummary")) {
		const char *outcome = fg_xml_get(element, "outcome", &trx->value);

		trx->run_failed = fg_equal(outcome, "Failed");
		if (*outcome &&
		    (fg_status_of(outcomes, outcome) == FG_ERROR || strstr(outcome, "Aborted")))
			fg_results_warn(trx->report,
					"the run ended as '%.40s'; some tests may not have run",
					outcome);
	} else if (fg_equal(name, "RunInfo")) {
		if (fg_status_of(outcomes, fg_xml_get(element, "outcome", &trx->value)) == FG_ERROR)
			trx->notice_depth = element->depth;
	} else if (trx->notice_depth && fg_equal(name, "Text")) {
		trx->text = &trx->notice;
	}
}

static void on_open(void *reader, const struct fg_xml_element *element)
{
	struct trx *trx = reader;

	if (fg_equal(element->name, "UnitTestResult"))
		open_result(trx, element);
	else if (!trx->open.count)
		open_in_run(trx, element);
	else if (fg_equal(element->name, "ErrorInfo"))
		trx->error_depth = element->depth;
	else if (trx->error_depth && fg_equal(element->name, "Message"))
		trx->text = &trx->builder.message;
	else if (trx->error_depth && fg_equal(element->name, "StackTrace"))
		trx->text = &trx->builder.body;
}

/* A crash of the test host shows only here. But xUnit.net also announces each failed test so. */
static void close_notice(struct trx *trx)
{
	const char *text = fg_buf_text(&trx->notice);

	if (!strstr(text, "[FAIL]") && !strstr(text, "Exit code indicates failure: '2'"))
		fg_warn_outside_tests(trx->report, text);
	fg_buf_cut(&trx->notice, 0);
	trx->notice_depth = 0;
}

static void on_close(void *reader, int depth)
{
	struct trx *trx = reader;

	trx->text = NULL;
	if (depth == trx->error_depth)
		trx->error_depth = 0;
	if (depth && depth == trx->notice_depth)
		close_notice(trx);
	if (trx->open.count && depth == trx->open.items[trx->open.count - 1].depth)
		close_result(trx);
}

static void identify_all(struct trx *trx)
{
	struct fg_results *report = trx->report;

	for (size_t i = 0; i < trx->owners.count && !report->problem; i++) {
		struct fg_reported_result *result = &report->results.items[i];
		struct owner owner = trx->owners.items[i];
		fg_text_offset own = trx->classes.items[owner.test];
		const char *classname =
			fg_results_text(report, own ? own : trx->classes.items[owner.parent_test]);

		fg_result_builder_set_id(
			&trx->builder, report, classname,
			fg_without_class(fg_results_text(report, result->test), classname));
		result->test = trx->builder.result.test;
	}
}

static void read_trx(struct fg_stream *in, struct fg_results *report)
{
	struct trx trx = { .report = report, .defining = FG_NONE };

	fg_xml_read(in, &(struct fg_xml_handler){ on_open, on_close, &trx.text }, &trx, report);
	identify_all(&trx);
	fg_check_totals(report, trx.declared, trx.entries, trx.run_failed);
	fg_result_builder_release(&trx.builder);
	fg_buf_release(&trx.name);
	fg_buf_release(&trx.value);
	fg_buf_release(&trx.notice);
	fg_map_release(&trx.tests);
	free(trx.open.items);
	free(trx.owners.items);
	free(trx.classes.items);
}

static bool is_trx(const struct fg_stream *in)
{
	return fg_equal(fg_xml_root(in).text, "TestRun");
}

const struct fg_report_format fg_trx_format = {
	.name = "trx",
	.recognises = is_trx,
	.read = read_trx,
	.extension = ".trx",
};
