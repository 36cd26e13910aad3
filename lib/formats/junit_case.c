/* One testcase element of a JUnit report: its id, its outcome and its other tries. */
#include "base/text.h"
#include "formats/common/result_builder.h"
#include "formats/go_output.h"
#include "formats/junit_reader.h"
#include "reports/fields.h"
#include "reports/test_id.h"

enum { ATTEMPT_LIMIT = 100000 };

void fg_junit_open_case(struct fg_junit *junit, const struct fg_xml_element *element)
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
static const char *full_name(struct fg_junit *junit)
{
	const struct fg_junit_suite *suite = junit->suite;
	struct fg_buf *name = &junit->value;

	fg_buf_cut(name, 0);
	if (suite->dialect == FG_NODE && is(junit->classname.data, "test")) {
		for (const struct fg_junit_suite *outer = junit->suites; outer <= suite; outer++)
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

static void identify(struct fg_junit *junit)
{
	const struct fg_junit_suite *suite = junit->suite;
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

static void describe(struct fg_junit *junit, struct fg_reported_result *result,
		     struct fg_buf *message, struct fg_buf *type, struct fg_buf *body)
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

static void add_result(struct fg_junit *junit, struct fg_reported_result result, uint32_t *tries)
{
	result.test = junit->own.test;
	result.file = junit->own.file;
	result.entry = junit->entries - 1;
	result.try = ++*tries;
	fg_results_add(junit->report, &result);
}

static void add_others(struct fg_junit *junit, enum fg_junit_position position, uint32_t *tries)
{
	for (size_t i = 0; i < junit->others.count; i++)
		if (junit->others.items[i].position == position)
			add_result(junit, junit->others.items[i].result, tries);
}

/* Call it before the body is tidied away. */
static void check_for_missing_tests(struct fg_junit *junit)
{
	const struct fg_junit_suite *suite = junit->suite;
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

void fg_junit_close_case(struct fg_junit *junit)
{
	struct fg_reported_result *own = &junit->own;
	uint32_t tries = 0;

	junit->case_depth = FG_NOWHERE;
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
	add_others(junit, FG_TRY_EARLIER, &tries);
	add_result(junit, *own, &tries);
	add_others(junit, FG_TRY_LATER, &tries);
	if (passed_later) {
		FG_PUSH(junit->implied_passes, junit->report->results.count);
		add_result(junit,
			   (struct fg_reported_result){ .status = FG_PASS,
							.microseconds = FG_NO_DURATION },
			   &tries);
	}
}

void fg_junit_capture_text(struct fg_junit *junit, struct fg_buf *text, int depth)
{
	junit->text = text;
	junit->text_depth = depth;
}

static void open_other_outcome(struct fg_junit *junit, const struct fg_xml_element *element,
			       enum fg_status status, enum fg_junit_position position)
{
	int64_t duration = fg_parse_duration(fg_xml_get(element, "time", &junit->value));

	junit->other = (struct fg_junit_attempt){ { .status = status, .microseconds = duration },
						  position };
	junit->outcome_depth = element->depth;
	fg_xml_get(element, "message", &junit->other_message);
	fg_xml_get(element, "type", &junit->other_type);
	fg_junit_capture_text(junit, &junit->other_body, element->depth);
}

/* A failure outranks an error, and that a skip. Of several alike, the first has the message. */
static void open_own_outcome(struct fg_junit *junit, const struct fg_xml_element *element,
			     enum fg_status status)
{
	static const int rank[] = { [FG_PASS] = 0, [FG_SKIP] = 1, [FG_ERROR] = 2, [FG_FAIL] = 3 };
	bool described = junit->message.length || junit->body.length;
	int rise = rank[status] - rank[junit->own.status];

	if (rise < 0 || (!rise && described)) {
		if (status != FG_SKIP)
			open_other_outcome(junit, element, status, FG_TRY_SAME);
		return;
	}
	if (fg_result_failed(&junit->own))
		fg_add_another_failure(&junit->more_failures, &junit->message, &junit->body);
	fg_xml_get(element, "message", &junit->message);
	fg_xml_get(element, "type", &junit->type);
	fg_buf_cut(&junit->body, 0);
	junit->own.status = status;
	fg_junit_capture_text(junit, &junit->body, element->depth);
}

void fg_junit_close_other_outcome(struct fg_junit *junit)
{
	junit->outcome_depth = FG_NOWHERE;
	if (junit->other.position == FG_TRY_SAME) {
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

void fg_junit_open_in_case(struct fg_junit *junit, const struct fg_xml_element *element)
{
	static const struct {
		const char *name;
		enum fg_status status;
		enum fg_junit_position position;
	} outcomes[] = {
		{ "failure", FG_FAIL, FG_TRY_OWN },
		{ "error", FG_ERROR, FG_TRY_OWN },
		{ "skipped", FG_SKIP, FG_TRY_OWN },
		{ "flakyFailure", FG_FAIL, FG_TRY_EARLIER },
		{ "flakyError", FG_ERROR, FG_TRY_EARLIER },
		{ "rerunFailure", FG_FAIL, FG_TRY_LATER },
		{ "rerunError", FG_ERROR, FG_TRY_LATER },
		{ FG_EXCUSED_FAILURE, FG_FAIL, FG_TRY_OWN },
		{ FG_EXCUSED_ERROR, FG_ERROR, FG_TRY_OWN },
	};

	if (element->depth > junit->case_depth + 1) {
		const char *property = is(element->name, "property")
					       ? fg_xml_get(element, "name", &junit->value)
					       : "";

		junit->asks_to_skip |= is(property, "skip") || is(property, "fixme");
		/* An attempt's trace comes before its output, which is no part of it. */
		if (fg_starts_with(element->name, "system-"))
			fg_junit_capture_text(junit, NULL, FG_NOWHERE);
		else if (junit->outcome_depth != FG_NOWHERE && is(element->name, "stackTrace"))
			fg_junit_capture_text(junit, &junit->other_body, element->depth);
		return;
	}
	/* CTest's failure is empty, and the output is all there is. */
	if (is(element->name, "system-out") && fg_result_failed(&junit->own) &&
	    !junit->body.length && fg_is_only_an_outcome(fg_buf_text(&junit->message)))
		fg_junit_capture_text(junit, junit->message.length ? &junit->log : &junit->body,
				      element->depth);
	for (size_t i = 0; i < FG_LENGTH(outcomes); i++) {
		if (!is(element->name, outcomes[i].name))
			continue;
		junit->case_failures += outcomes[i].status != FG_SKIP;
		if (outcomes[i].position == FG_TRY_OWN)
			open_own_outcome(junit, element, outcomes[i].status);
		else
			open_other_outcome(junit, element, outcomes[i].status,
					   outcomes[i].position);
	}
}
