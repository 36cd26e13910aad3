/* JUnit XML in all its dialects; flakeguard-reports(5) lists their oddities. */
#include "base/number.h"
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/result_builder.h"
#include "formats/go_output.h"
#include "formats/junit_dialect.h"
#include "reports/fields.h"
#include "reports/retries.h"
#include "reports/test_id.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { NOWHERE = -1, ATTEMPT_LIMIT = 100000 };

struct suite {
	struct fg_buf name, file, project;
	enum fg_dialect dialect;
	int depth;
	long declared, cases;
	long failures_due; /* what `failures` must have reached at its end, by its totals */
	long failures_before;
	bool counts_flakes;  /* it has Flank's attribute `flakes` */
	size_t first_result; /* of those whose tries are not numbered yet */
};

/* Where an element's execution stands among those of its testcase. */
enum position {
	OWN,	 /* it is the testcase's own outcome */
	EARLIER, /* a failed try before that: Surefire's flakyFailure */
	LATER,	 /* a failed try after that: rerunFailure */
	SAME,	 /* one more failure within its own */
};

struct attempt {
	struct fg_reported_result result;
	enum position position;
};

struct junit {
	struct fg_results *report;
	struct suite suites[FG_XML_DEPTH_LIMIT + 1]; /* the first stands for the document */
	struct suite *suite, *deepest;
	struct fg_buf spec_file; /* Cypress names it once, on a suite before those that it covers */
	long failures;		 /* the failures and errors so far, of every attempt */
	bool lacks_failure;
	FG_ARRAY(size_t) implied_passes; /* the results that only a mark `flaky` stands for */
	struct fg_buf unrun;		 /* the first test that Playwright skipped unasked */
	struct fg_buf suite_output;

	int case_depth;
	uint32_t entries; /* the testcase elements so far */
	long case_failures;
	struct fg_buf name, classname, file;
	bool has_name, has_classname, asks_to_skip, marked_flaky, is_verdict;
	struct fg_reported_result own;
	FG_ARRAY(struct attempt) others;
	struct fg_buf message, type, body; /* of `own` */
	struct fg_buf more_failures, log;

	int outcome_depth, text_depth; /* of the elements being read, or NOWHERE */
	struct fg_buf *text;
	struct attempt other;
	struct fg_buf other_message, other_type, other_body;

	struct fg_buf value, id;
};

static bool is(const char *name, const char *wanted)
{
	return *name == *wanted && !strcmp(name, wanted);
}

static long count_in(struct junit *junit, const struct fg_xml_element *element, const char *name)
{
	long count;

	return fg_parse_count(fg_xml_get(element, name, &junit->value), &count) ? count : NOWHERE;
}

/*
 * Flank leaves a test that passed on a rerun out of its count of failures. If a suite does count
 * it, the mark may only mean that the test is known to be flaky, so it did not pass.
 */
static void check_implied_passes(struct junit *junit)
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

static void number_tries(struct junit *junit)
{
	struct suite *suite = junit->suite;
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

static void open_suite(struct junit *junit, const struct fg_xml_element *element)
{
	check_implied_passes(junit);
	number_tries(junit);
	const struct suite *outer = junit->suite;
	struct suite *suite = ++junit->suite;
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

static void close_suite(struct junit *junit)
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

static void open_case(struct junit *junit, const struct fg_xml_element *element)
{
	struct fg_reported_result *own = &junit->own;

	junit->case_depth = element->depth;
	junit->others.count = 0;
	junit->has_name = junit->has_classname = junit->asks_to_skip = junit->marked_flaky = false;
	junit->is_verdict = false;
	junit->case_failures = 0;
	junit->entries++;
	*own = (struct fg_reported_result){ .microseconds = FG_NO_DURATION };
	fg_buf_cut(&junit->name, 0);
	fg_buf_cut(&junit->classname, 0);
	fg_buf_cut(&junit->file, 0);
	for (int i = 0; i < element->attribute_count; i++) {
		const char *name = fg_xml_attribute_name(element, i);

		if (is(name, "name"))
			junit->has_name = fg_xml_value(element, i, &junit->name);
		else if (is(name, "classname") || (is(name, "class") && !junit->has_classname))
			junit->has_classname = fg_xml_value(element, i, &junit->classname);
		else if (is(name, "time"))
			own->microseconds =
				fg_parse_duration(fg_xml_value(element, i, &junit->value));
		else if (is(name, "file") || is(name, "filepath"))
			fg_xml_value(element, i, &junit->file);
		else if (is(name, FG_VERDICT_ATTRIBUTE))
			junit->is_verdict = true;
		else if (is(name, "flaky"))
			junit->marked_flaky = is(fg_xml_value(element, i, &junit->value), "true");
		else if (is(name, "status") || is(name, "result"))
			own->status = fg_case_status(fg_xml_value(element, i, &junit->value),
						     own->status);
	}
}

/* Node and Playwright leave part of a test's name on the suites around it. */
static const char *full_name(struct junit *junit)
{
	const struct suite *suite = junit->suite;
	struct fg_buf *name = &junit->value;

	fg_buf_cut(name, 0);
	if (suite->dialect == FG_NODE && is(junit->classname.data, "test")) {
		for (const struct suite *outer = junit->suites; outer <= suite; outer++)
			if (outer->dialect == FG_NODE && name->length < FG_DETAIL_LIMIT)
				fg_buf_addf(name, "%s > ", fg_buf_text(&outer->name));
	} else if (suite->dialect == FG_PLAYWRIGHT && suite->project.length &&
		   fg_equal(junit->classname.data, fg_buf_text(&suite->name)) &&
		   strchr(junit->classname.data, '.')) {
		fg_buf_addf(name, "[%s] ", suite->project.data);
		if (fg_starts_with(junit->name.data, name->data))
			return junit->name.data;
	} else {
		return junit->name.data;
	}
	fg_buf_adds(name, junit->name.data);
	return name->data;
}

static void identify(struct junit *junit)
{
	const struct suite *suite = junit->suite;
	const char *classname = junit->classname.data, *suite_name = fg_buf_text(&suite->name);

	if (!*classname && (!junit->has_classname || suite->dialect == FG_GO) &&
	    !fg_equal(suite_name, junit->name.data) && !fg_is_absolute_path(suite_name))
		classname = suite_name;
	if (!junit->file.length && suite->file.length)
		fg_buf_set(&junit->file, suite->file.data);
	fg_tidy_source_path(&junit->file);
	/* pytest's classname always holds the module. Xcode gives the file only on a failure. */
	bool leads = junit->file.length && suite->dialect != FG_PYTEST &&
		     !fg_ends_with(junit->file.data, ".swift");

	fg_test_id(&junit->id, leads ? junit->file.data : "", classname, full_name(junit));
	if (!junit->id.length)
		fg_buf_set(&junit->id, "(unnamed)");
	junit->own.test = fg_results_keep(junit->report, junit->id.data, junit->id.length);
	junit->own.file = fg_results_keep(junit->report, junit->file.data, junit->file.length);
}

static void describe(struct junit *junit, struct fg_reported_result *result, struct fg_buf *message,
		     struct fg_buf *type, struct fg_buf *body)
{
	fg_result_describe(result, junit->report, message, body);
	if (!result->message && fg_result_failed(result))
		result->message =
			fg_results_keep(junit->report, type->data,
					fg_utf8_clip(type->data, type->length, FG_MESSAGE_LIMIT));
	fg_buf_cut(message, 0);
	fg_buf_cut(type, 0);
	fg_buf_cut(body, 0);
}

static void add_result(struct junit *junit, struct fg_reported_result result, uint32_t *tries)
{
	result.test = junit->own.test;
	result.file = junit->own.file;
	result.entry = junit->entries - 1;
	result.try = ++*tries;
	fg_results_add(junit->report, &result);
}

static void add_others(struct junit *junit, enum position position, uint32_t *tries)
{
	for (size_t i = 0; i < junit->others.count; i++)
		if (junit->others.items[i].position == position)
			add_result(junit, junit->others.items[i].result, tries);
}

/* Call it before the body is tidied away. */
static void check_for_missing_tests(struct junit *junit)
{
	const struct suite *suite = junit->suite;
	const char *classname = junit->classname.data, *name = junit->name.data;
	/* For a file that did not load, Vitest gives the file's name in all three places. */
	bool whole_file = fg_equal(name, classname) && fg_equal(name, fg_buf_text(&suite->name)) &&
			  strchr(name, '.');

	if (junit->own.status == FG_SKIP && suite->dialect == FG_PLAYWRIGHT &&
	    !junit->asks_to_skip && !junit->unrun.length)
		fg_buf_set(&junit->unrun, junit->id.data);
	if (!fg_result_failed(&junit->own))
		return;
	if (whole_file || fg_stands_for_missing_tests(classname, name, suite->dialect))
		fg_warn_outside_tests(junit->report, junit->id.data);
	if (suite->dialect == FG_GO && fg_go_panic_in(fg_buf_text(&junit->body)))
		fg_warn_go_abort(junit->report, junit->id.data, "panicked");
}

static void close_case(struct junit *junit)
{
	struct fg_reported_result *own = &junit->own;
	uint32_t tries = 0;

	junit->case_depth = NOWHERE;
	if (junit->is_verdict) {
		describe(junit, own, &junit->message, &junit->type, &junit->body);
		fg_results_warn(junit->report, "fg-test found a problem with the run as a whole");
		return;
	}
	/* What pytest writes for the test that was running when it was interrupted. */
	if (!junit->name.length && !junit->classname.length && own->status == FG_PASS &&
	    (!junit->has_name || junit->suite->dialect == FG_PYTEST)) {
		fg_results_warn(junit->report, "a test has no name and no result; the run was "
					       "probably interrupted");
		return;
	}
	/* Flank shows the failed try of a test that passed on a rerun, and marks it. */
	bool passed_later = junit->marked_flaky && fg_result_failed(own) && !junit->others.count;

	junit->suite->cases++;
	if (!passed_later)
		junit->failures += FG_MAX(junit->case_failures, (long)fg_result_failed(own));
	identify(junit);
	check_for_missing_tests(junit);
	if (own->status != FG_PASS)
		describe(junit, own, &junit->message, &junit->type, &junit->body);
	fg_result_add_failures(own, junit->report, &junit->more_failures);
	add_others(junit, EARLIER, &tries);
	add_result(junit, *own, &tries);
	add_others(junit, LATER, &tries);
	if (passed_later) {
		FG_PUSH(junit->implied_passes, junit->report->results.count);
		add_result(junit,
			   (struct fg_reported_result){ .status = FG_PASS,
							.microseconds = FG_NO_DURATION },
			   &tries);
	}
}

static void capture_text(struct junit *junit, struct fg_buf *text, int depth)
{
	junit->text = text;
	junit->text_depth = depth;
}

static void open_other_outcome(struct junit *junit, const struct fg_xml_element *element,
			       enum fg_status status, enum position position)
{
	int64_t duration = fg_parse_duration(fg_xml_get(element, "time", &junit->value));

	junit->other = (struct attempt){ { .status = status, .microseconds = duration }, position };
	junit->outcome_depth = element->depth;
	fg_xml_get(element, "message", &junit->other_message);
	fg_xml_get(element, "type", &junit->other_type);
	capture_text(junit, &junit->other_body, element->depth);
}

/* A failure outranks an error, and that a skip. Of several alike, the first has the message. */
static void open_own_outcome(struct junit *junit, const struct fg_xml_element *element,
			     enum fg_status status)
{
	static const int rank[] = { [FG_PASS] = 0, [FG_SKIP] = 1, [FG_ERROR] = 2, [FG_FAIL] = 3 };
	bool described = junit->message.length || junit->body.length;
	int rise = rank[status] - rank[junit->own.status];

	if (rise < 0 || (!rise && described)) {
		if (status != FG_SKIP)
			open_other_outcome(junit, element, status, SAME);
		return;
	}
	if (fg_result_failed(&junit->own))
		fg_add_another_failure(&junit->more_failures, &junit->message, &junit->body);
	fg_xml_get(element, "message", &junit->message);
	fg_xml_get(element, "type", &junit->type);
	fg_buf_cut(&junit->body, 0);
	junit->own.status = status;
	capture_text(junit, &junit->body, element->depth);
}

static void close_other_outcome(struct junit *junit)
{
	junit->outcome_depth = NOWHERE;
	if (junit->other.position == SAME) {
		fg_add_another_failure(&junit->more_failures, &junit->other_message,
				       &junit->other_body);
		fg_buf_cut(&junit->other_body, 0);
		return;
	}
	describe(junit, &junit->other.result, &junit->other_message, &junit->other_type,
		 &junit->other_body);
	if (junit->others.count == ATTEMPT_LIMIT)
		fg_results_refuse(junit->report, "over %d attempts at one test", ATTEMPT_LIMIT);
	FG_PUSH(junit->others, junit->other);
}

static void open_in_case(struct junit *junit, const struct fg_xml_element *element)
{
	static const struct {
		const char *name;
		enum fg_status status;
		enum position position;
	} outcomes[] = {
		{ "failure", FG_FAIL, OWN },	     { "error", FG_ERROR, OWN },
		{ "skipped", FG_SKIP, OWN },	     { "flakyFailure", FG_FAIL, EARLIER },
		{ "flakyError", FG_ERROR, EARLIER }, { "rerunFailure", FG_FAIL, LATER },
		{ "rerunError", FG_ERROR, LATER },   { FG_EXCUSED_FAILURE, FG_FAIL, OWN },
		{ FG_EXCUSED_ERROR, FG_ERROR, OWN },
	};

	if (element->depth > junit->case_depth + 1) {
		const char *property = is(element->name, "property")
					       ? fg_xml_get(element, "name", &junit->value)
					       : "";

		junit->asks_to_skip |= is(property, "skip") || is(property, "fixme");
		/* An attempt's trace comes before its output, which is no part of it. */
		if (fg_starts_with(element->name, "system-"))
			capture_text(junit, NULL, NOWHERE);
		else if (junit->outcome_depth != NOWHERE && is(element->name, "stackTrace"))
			capture_text(junit, &junit->other_body, element->depth);
		return;
	}
	/* CTest's failure is empty, and the output is all there is. */
	if (is(element->name, "system-out") && fg_result_failed(&junit->own) &&
	    !junit->body.length && fg_is_only_an_outcome(fg_buf_text(&junit->message)))
		capture_text(junit, junit->message.length ? &junit->log : &junit->body,
			     element->depth);
	for (size_t i = 0; i < FG_LENGTH(outcomes); i++) {
		if (!is(element->name, outcomes[i].name))
			continue;
		junit->case_failures += outcomes[i].status != FG_SKIP;
		if (outcomes[i].position == OWN)
			open_own_outcome(junit, element, outcomes[i].status);
		else
			open_other_outcome(junit, element, outcomes[i].status,
					   outcomes[i].position);
	}
}

static void open_suite_error(struct junit *junit, const struct fg_xml_element *element)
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
	struct junit *junit = reader;
	const char *name = element->name;

	if (is(name, "testcase")) {
		if (junit->case_depth != NOWHERE)
			fg_results_refuse(junit->report, "a testcase inside a testcase; was the "
							 "report written by two runs at once?");
		open_case(junit, element);
	} else if (junit->case_depth != NOWHERE) {
		open_in_case(junit, element);
	} else if (is(name, "testsuite") || is(name, "testsuites")) {
		open_suite(junit, element);
	} else if (is(name, "property")) {
		if (is(fg_xml_get(element, "name", &junit->value), "go.version"))
			junit->suite->dialect = FG_GO;
	} else if (is(name, "error") || is(name, "failure")) {
		open_suite_error(junit, element);
	} else if (is(name, "system-out") && junit->failures + 1 == junit->suite->failures_due) {
		capture_text(junit, &junit->suite_output, element->depth);
	} else if (is(name, "system-out") && junit->suite->cases == 1) {
		/* Bazel gives a script a suite of its own, and the suite its output. */
		if (fg_last_result_needs_log(junit->report))
			capture_text(junit, &junit->log, element->depth);
	}
}

static void on_close(void *reader, int depth)
{
	struct junit *junit = reader;

	if (depth == junit->text_depth)
		capture_text(junit, NULL, NOWHERE);
	if (depth == junit->outcome_depth) {
		close_other_outcome(junit);
	} else if (depth == junit->case_depth) {
		close_case(junit);
	} else if (depth == junit->suite->depth) {
		close_suite(junit);
	}
	if (junit->log.length && junit->case_depth == NOWHERE)
		fg_give_last_result_log(junit->report, &junit->log);
}

static void release(struct junit *junit)
{
	struct fg_buf *bufs[] = { &junit->spec_file,	&junit->name,	    &junit->classname,
				  &junit->file,		&junit->message,    &junit->type,
				  &junit->body,		&junit->value,	    &junit->other_message,
				  &junit->other_type,	&junit->other_body, &junit->id,
				  &junit->suite_output, &junit->unrun,	    &junit->more_failures,
				  &junit->log };

	for (size_t i = 0; i < FG_LENGTH(bufs); i++)
		fg_buf_release(bufs[i]);
	for (struct suite *suite = junit->suites; suite <= junit->deepest; suite++) {
		free(suite->name.data);
		free(suite->file.data);
		free(suite->project.data);
	}
	free(junit->others.items);
	free(junit->implied_passes.items);
}

static void read_junit(struct fg_stream *in, struct fg_results *report)
{
	struct junit junit = { .report = report,
			       .suites[0].depth = NOWHERE,
			       .case_depth = NOWHERE,
			       .outcome_depth = NOWHERE,
			       .text_depth = NOWHERE };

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
