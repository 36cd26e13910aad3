/* TestNG's testng-results.xml, which alone of its reports tells retries; see flakeguard-reports(5).
 */
#include "base/map.h"
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/result_builder.h"
#include "formats/common/xml.h"
#include "reports/fields.h"

#include <stdlib.h>
#include <string.h>

/* What is known of a result besides its row. */
struct invocation {
	uint64_t call; /* a hash of its class, instance, method and arguments */
	bool retried;  /* it failed, and was run again */
	bool threw;    /* the method itself threw, and not in order to be skipped */
};

struct testng {
	struct fg_results *report;
	struct fg_result_builder builder;
	FG_ARRAY(struct invocation) invocations; /* one for each result */
	struct invocation invocation;
	struct fg_buf classname, name, exception, arguments, value, *text;
	int method_depth; /* or 0 */
	bool is_config, marks_retries, run_failed;
	double declared;
};

static bool is_true(struct testng *testng, const struct fg_xml_element *element, const char *name)
{
	return fg_equal(fg_xml_get(element, name, &testng->value), "true");
}

static double number_in(struct testng *testng, const struct fg_xml_element *element,
			const char *name)
{
	return strtod(fg_xml_get(element, name, &testng->value), NULL);
}

static void open_class(struct testng *testng, const struct fg_xml_element *element)
{
	if (fg_equal(fg_xml_get(element, "package", &testng->classname), "[default]"))
		fg_buf_cut(&testng->classname, 0);
	fg_buf_addf(&testng->classname, "%s%s", testng->classname.length ? "." : "",
		    fg_xml_get(element, "name", &testng->value));
}

static void open_method(struct testng *testng, const struct fg_xml_element *element)
{
	/* The last is a failure that the test's successPercentage allows. */
	static const struct fg_status_word words[] = { { "PASS", FG_PASS },
						       { "FAIL", FG_FAIL },
						       { "SKIP", FG_SKIP },
						       { "SUCCESS_PERCENTAGE_FAILURE", FG_SKIP },
						       { NULL, FG_ERROR } };
	enum fg_status status = fg_status_of(words, fg_xml_get(element, "status", &testng->value));
	int64_t thousandfold =
		fg_parse_duration(fg_xml_get(element, "duration-ms", &testng->value));

	if (testng->method_depth)
		fg_results_refuse(testng->report, "a test-method inside a test-method; was the "
						  "report written by two runs at once?");
	testng->method_depth = element->depth;
	testng->is_config = is_true(testng, element, "is-config");
	testng->invocation = (struct invocation){ .retried = is_true(testng, element, "retried") };
	testng->marks_retries |= testng->invocation.retried;
	fg_result_builder_start(&testng->builder, status,
				thousandfold < 0 ? FG_NO_DURATION : thousandfold / 1000);
	fg_xml_get(element, "name", &testng->name);
	fg_xml_get(element, "signature", &testng->arguments);
	fg_buf_cut(&testng->exception, 0);
	fg_results_saw_time(testng->report, fg_xml_get(element, "started-at", &testng->value));
}

static void close_method(struct testng *testng)
{
	struct fg_result_builder *builder = &testng->builder;
	struct invocation *invocation = &testng->invocation;
	const char *name = fg_buf_text(&testng->name), *exception = fg_buf_text(&testng->exception);

	testng->method_depth = 0;
	if (testng->is_config && !fg_result_failed(&builder->result))
		return;
	fg_result_builder_set_id(builder, testng->report, fg_buf_text(&testng->classname), name);
	if (testng->is_config) {
		builder->result.status = FG_ERROR;
		fg_warn_outside_tests(testng->report, builder->id.data);
	}
	fg_buf_set(&testng->value, "");
	fg_buf_addf(&testng->value, ".%s(", name);
	invocation->threw = !strstr(exception, "Skip") &&
			    strstr(fg_buf_text(&builder->body), testng->value.data);
	invocation->call = fg_hash(fg_hash(0, builder->id.data, builder->id.length),
				   fg_buf_text(&testng->arguments), testng->arguments.length);
	if (!builder->message.length && !builder->body.length)
		fg_buf_set(&builder->message, exception);
	fg_result_builder_emit(builder, testng->report);
	FG_PUSH(testng->invocations, *invocation);
}

static void open_in_method(struct testng *testng, const struct fg_xml_element *element)
{
	const char *name = element->name;

	if (fg_equal(name, "exception"))
		fg_xml_get(element, "class", &testng->exception);
	else if (fg_equal(name, "message"))
		testng->text = &testng->builder.message;
	else if (fg_ends_with(name, "-stacktrace") && !testng->builder.body.length)
		testng->text = &testng->builder.body;
	else if (fg_equal(name, "value"))
		testng->text = &testng->arguments;
}

static void on_open(void *reader, const struct fg_xml_element *element)
{
	struct testng *testng = reader;

	if (!element->depth) {
		/* Its `total` also counts disabled tests, which have no entry. */
		testng->declared = number_in(testng, element, "passed") +
				   number_in(testng, element, "failed") +
				   number_in(testng, element, "skipped");
		testng->run_failed = number_in(testng, element, "failed") > 0;
	} else if (fg_equal(element->name, "test-method")) {
		open_method(testng, element);
	} else if (testng->method_depth) {
		open_in_method(testng, element);
	} else if (fg_equal(element->name, "class")) {
		open_class(testng, element);
	} else if (fg_equal(element->name, "suite")) {
		fg_results_saw_time(testng->report,
				    fg_xml_get(element, "started-at", &testng->value));
	}
}

static void on_close(void *reader, int depth)
{
	struct testng *testng = reader;

	testng->text = NULL;
	if (depth && depth == testng->method_depth)
		close_method(testng);
}

/* Before version 7 a retried try has no mark. It is a skip that threw, and the same call ran again.
 */
static void find_unmarked_retries(struct testng *testng)
{
	const struct fg_reported_result *results = testng->report->results.items;
	struct invocation *invocations = testng->invocations.items;
	struct fg_map ran = { 0 };

	for (size_t i = 0; i < testng->invocations.count; i++)
		if (results[i].status != FG_SKIP)
			fg_map_add(&ran, &invocations[i].call, sizeof(invocations[i].call));
	for (size_t i = 0; i < testng->invocations.count; i++)
		invocations[i].retried = results[i].status == FG_SKIP && invocations[i].threw &&
					 fg_map_find(&ran, &invocations[i].call,
						     sizeof(invocations[i].call)) != FG_NONE;
	fg_map_release(&ran);
}

struct method {
	uint32_t retries;
	struct fg_reported_result *worst; /* of its results that were not retried */
};

struct placed_result {
	size_t method, place;
	struct fg_reported_result result;
};

static int by_method_and_try(const void *left, const void *right)
{
	const struct placed_result *a = left, *b = right;

	if (a->method != b->method)
		return FG_COMPARE(a->method, b->method);
	return a->result.try != b->result.try ? FG_COMPARE(a->result.try, b->result.try)
					      : FG_COMPARE(a->place, b->place);
}

/*
 * The file's order is not that of the tries, and the rows of a data provider share one id. The
 * worst of them becomes the last try, so that one row's pass on retry cannot hide another's
 * failure.
 */
static void number_tries(struct testng *testng)
{
	static const int rank[] = { [FG_SKIP] = 0, [FG_PASS] = 1, [FG_ERROR] = 2, [FG_FAIL] = 2 };
	struct fg_reported_result *results = testng->report->results.items;
	size_t count = testng->invocations.count;
	struct placed_result *placed = fg_alloc(count, sizeof(*placed));
	struct method *methods = fg_alloc(count, sizeof(*methods));
	struct fg_map ids = { 0 };

	for (size_t i = 0; i < count; i++) {
		uint32_t number =
			fg_map_adds(&ids, fg_results_text(testng->report, results[i].test));
		struct method *method = &methods[number];

		placed[i] = (struct placed_result){ .method = number, .place = i };
		if (testng->invocations.items[i].retried) {
			results[i].status = FG_FAIL;
			results[i].try = ++method->retries;
		} else if (!method->worst ||
			   rank[results[i].status] > rank[method->worst->status]) {
			method->worst = &results[i];
		}
	}
	for (size_t i = 0; i < count; i++)
		if (methods[i].worst)
			methods[i].worst->try = methods[i].retries + 1;
	for (size_t i = 0; i < count; i++)
		placed[i].result = results[i];
	fg_sort(placed, count, sizeof(*placed), by_method_and_try);
	for (size_t i = 0; i < count; i++)
		results[i] = placed[i].result;
	fg_map_release(&ids);
	free(methods);
	free(placed);
}

static void read_testng(struct fg_stream *in, struct fg_results *report)
{
	struct testng testng = { .report = report };

	report->is_primary = true;
	fg_xml_read(in, &(struct fg_xml_handler){ on_open, on_close, &testng.text }, &testng,
		    report);
	fg_check_totals(report, testng.declared, report->results.count, testng.run_failed);
	if (!report->problem && !testng.marks_retries)
		find_unmarked_retries(&testng);
	if (!report->problem)
		number_tries(&testng);
	fg_result_builder_release(&testng.builder);
	free(testng.invocations.items);
	fg_buf_release(&testng.classname);
	fg_buf_release(&testng.name);
	fg_buf_release(&testng.exception);
	fg_buf_release(&testng.arguments);
	fg_buf_release(&testng.value);
}

static bool is_testng(const struct fg_stream *in)
{
	return fg_equal(fg_xml_root(in).text, "testng-results");
}

const struct fg_report_format fg_testng_format = {
	.name = "testng",
	.recognises = is_testng,
	.read = read_testng,
};
