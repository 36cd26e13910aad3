/* JUnit XML in all its dialects; flakeguard-reports(5) lists their oddities. */
#include "base/number.h"
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/result_builder.h"
#include "formats/junit_reader.h"
#include "reports/fields.h"
#include "reports/retries.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static long count_in(struct fg_junit *junit, const struct fg_xml_element *element, const char *name)
{
	long count;

	return fg_parse_count(fg_xml_get(element, name, &junit->value), &count) ? count
										: FG_NOWHERE;
}

/*
 * Flank leaves a test that passed on a rerun out of its count of failures. If a suite does count
 * it, the mark may only mean that the test is known to be flaky, so it did not pass.
 */
static void check_implied_passes(struct fg_junit *junit)
{
	struct fg_results *report = junit->report;
	size_t count = junit->implied_passes.count, next = 0;

	junit->implied_passes.count = 0;
	if (!count || report->problem || junit->failures >= junit->suite->failures_due)
		return;
	junit->failures += (long)count;
	if (junit->suite->counts_flakes)
		return;
	for (size_t i = junit->implied_passes.items[0]; i < report->results.count; i++)
		if (next < count && i == junit->implied_passes.items[next])
			next++;
		else
			report->results.items[i - next] = report->results.items[i];
	report->results.count -= count;
}

static void number_tries(struct fg_junit *junit)
{
	struct fg_junit_suite *suite = junit->suite;
	enum fg_retry_style style;

	if (suite->dialect == FG_PYTEST)
		style = suite->declared >= 0 && suite->declared < suite->cases
				? FG_RETRIES_PYTEST_UNMARKED
				: FG_RETRIES_PYTEST;
	else if (suite->dialect == FG_GRADLE || suite->dialect == FG_XCODE)
		style = FG_RETRIES_OF_METHODS;
	else if (suite->dialect == FG_GO)
		style = FG_RETRIES_ALWAYS;
	else
		return;
	fg_retries_number(junit->report, suite->first_result, style);
}

static void open_suite(struct fg_junit *junit, const struct fg_xml_element *element)
{
	check_implied_passes(junit);
	number_tries(junit);
	const struct fg_junit_suite *outer = junit->suite;
	struct fg_junit_suite *suite = ++junit->suite;
	const char *name = fg_xml_get(element, "name", &suite->name);

	junit->deepest = FG_MAX(junit->deepest, suite);
	suite->dialect = fg_dialect_of(element, name, outer->dialect);
	suite->depth = element->depth;
	suite->declared = count_in(junit, element, "tests");
	suite->cases = 0;
	suite->counts_flakes = count_in(junit, element, "flakes") > 0;
	suite->first_result = junit->report->results.count;
	fg_xml_get(element, "hostname", &suite->project);
	if (!*fg_xml_get(element, "file", &suite->file))
		fg_xml_get(element, "filepath", &suite->file);
	if (is(name, "Root Suite"))
		fg_buf_set(&junit->spec_file, fg_buf_text(&suite->file));
	if (!suite->file.length)
		fg_buf_set(&suite->file, fg_buf_text(&junit->spec_file));
	fg_results_saw_time(junit->report, fg_xml_get(element, "timestamp", &junit->value));
	long failures = count_in(junit, element, "failures"),
	     errors = count_in(junit, element, "errors");

	suite->failures_before = junit->failures;
	suite->failures_due = junit->failures + FG_MIN(FG_MAX(failures, 0), INT_MAX) +
			      FG_MIN(FG_MAX(errors, 0), INT_MAX);
	fg_buf_cut(&junit->suite_output, 0);
}

static void close_suite(struct fg_junit *junit)
{
	check_implied_passes(junit);
	number_tries(junit);
	junit->lacks_failure |= junit->failures < junit->suite->failures_due;
	if (junit->suite->cases)
		junit->report->suite =
			junit->suite->first_result
				? 0
				: fg_results_keep(junit->report, fg_buf_text(&junit->suite->name),
						  junit->suite->name.length);
	junit->suite--;
	junit->suite->first_result = junit->report->results.count;
}

static void open_suite_error(struct fg_junit *junit, const struct fg_xml_element *element)
{
	const char *message = fg_xml_get(element, "message", &junit->value);
	const struct fg_buf *output = &junit->suite_output;

	if (!fg_perl_status_is_explained(message,
					 junit->failures - junit->suite->failures_before) ||
	    (output->length && !fg_quotes_tap_plan(output->data)))
		fg_warn_outside_tests(junit->report, *message ? message : "no message");
	junit->failures++;
}

static void on_open(void *reader, const struct fg_xml_element *element)
{
	struct fg_junit *junit = reader;
	const char *name = element->name;

	if (is(name, "testcase")) {
		if (junit->case_depth != FG_NOWHERE)
			fg_results_refuse(junit->report, "a testcase inside a testcase; was the "
							 "report written by two runs at once?");
		fg_junit_open_case(junit, element);
	} else if (junit->case_depth != FG_NOWHERE) {
		fg_junit_open_in_case(junit, element);
	} else if (is(name, "testsuite") || is(name, "testsuites")) {
		open_suite(junit, element);
	} else if (is(name, "property")) {
		if (is(fg_xml_get(element, "name", &junit->value), "go.version"))
			junit->suite->dialect = FG_GO;
	} else if (is(name, "error") || is(name, "failure")) {
		open_suite_error(junit, element);
	} else if (is(name, "system-out") && junit->failures + 1 == junit->suite->failures_due) {
		fg_junit_capture_text(junit, &junit->suite_output, element->depth);
	} else if (is(name, "system-out") && junit->suite->cases == 1) {
		/* Bazel gives a script a suite of its own, and the suite its output. */
		if (fg_last_result_needs_log(junit->report))
			fg_junit_capture_text(junit, &junit->log, element->depth);
	}
}

static void on_close(void *reader, int depth)
{
	struct fg_junit *junit = reader;

	if (depth == junit->text_depth)
		fg_junit_capture_text(junit, NULL, FG_NOWHERE);
	if (depth == junit->outcome_depth) {
		fg_junit_close_other_outcome(junit);
	} else if (depth == junit->case_depth) {
		fg_junit_close_case(junit);
	} else if (depth == junit->suite->depth) {
		close_suite(junit);
	}
	if (junit->log.length && junit->case_depth == FG_NOWHERE)
		fg_give_last_result_log(junit->report, &junit->log);
}

static void release(struct fg_junit *junit)
{
	struct fg_buf *bufs[] = { &junit->spec_file,	&junit->name,	    &junit->classname,
				  &junit->file,		&junit->message,    &junit->type,
				  &junit->body,		&junit->value,	    &junit->other_message,
				  &junit->other_type,	&junit->other_body, &junit->id,
				  &junit->suite_output, &junit->unrun,	    &junit->more_failures,
				  &junit->log };

	for (size_t i = 0; i < FG_LENGTH(bufs); i++)
		fg_buf_release(bufs[i]);
	for (struct fg_junit_suite *suite = junit->suites; suite <= junit->deepest; suite++) {
		free(suite->name.data);
		free(suite->file.data);
		free(suite->project.data);
	}
	free(junit->others.items);
	free(junit->implied_passes.items);
}

static void read_junit(struct fg_stream *in, struct fg_results *report)
{
	struct fg_junit junit = { .report = report,
				  .suites[0].depth = FG_NOWHERE,
				  .case_depth = FG_NOWHERE,
				  .outcome_depth = FG_NOWHERE,
				  .text_depth = FG_NOWHERE };

	junit.suite = junit.deepest = junit.suites;
	fg_buf_set(&junit.name, "");
	fg_buf_set(&junit.classname, "");
	fg_xml_read(in, &(struct fg_xml_handler){ on_open, on_close, &junit.text }, &junit, report);
	if (junit.unrun.length && junit.failures)
		fg_warn_did_not_run(report, junit.unrun.data);
	if (junit.lacks_failure)
		fg_results_warn(report, "its totals count a failure or an error that no test has; "
					"the run may have been aborted");
	release(&junit);
}

static bool is_marked(const struct fg_stream *in)
{
	return fg_starts_with(in->next, "<?xml") &&
	       fg_starts_with(in->next + strcspn(in->next, "\n"), "\n<!--" FG_MARKED_COMMENT "-->");
}

static bool is_junit(const struct fg_stream *in)
{
	struct fg_xml_name root = fg_xml_root(in);

	return (is(root.text, "testsuites") || is(root.text, "testsuite")) && !is_marked(in);
}

const struct fg_report_format fg_junit_format = {
	.name = "junit",
	.recognises = is_junit,
	.read = read_junit,
	.extension = ".xml",
};

/* As a format of the lowest rank, fg-test's marked copy does not count beside its originals. */
const struct fg_report_format fg_marked_format = {
	.name = "marked",
	.recognises = is_marked,
	.read = read_junit,
};
