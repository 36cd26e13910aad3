/* The XML of NUnit 3 and later; see flakeguard-reports(5). */
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/result_builder.h"
#include "formats/common/xml.h"
#include "reports/fields.h"

#include <stdlib.h>

struct nunit {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_buf name, full_name, value, *text;
	int case_depth; /* or 0 */
	bool in_outcome, run_failed;
	double declared;
};

static bool says(struct nunit *nunit, const struct fg_xml_element *element, const char *attribute,
		 const char *word)
{
	return fg_equal(fg_xml_get(element, attribute, &nunit->value), word);
}

static bool has_error_label(struct nunit *nunit, const struct fg_xml_element *element)
{
	return FG_EQUALS_ANY(fg_xml_get(element, "label", &nunit->value), "Error", "Invalid",
			     "Cancelled");
}

/* Unlike `classname`, the full name holds the arguments of a parameterised fixture. */
static void identify(struct nunit *nunit, const struct fg_xml_element *element)
{
	const char *name = fg_xml_get(element, "name", &nunit->name);
	struct fg_buf *full = &nunit->full_name;

	if (!*fg_xml_get(element, "fullname", full))
		fg_xml_get(element, "classname", full);
	else if (full->length > nunit->name.length && fg_ends_with(full->data, name) &&
		 full->data[full->length - nunit->name.length - 1] == '.')
		fg_buf_cut(full, full->length - nunit->name.length - 1);
	else
		name = "";
	fg_result_builder_set_id(&nunit->builder, nunit->report, fg_buf_text(full), name);
}

static void open_case(struct nunit *nunit, const struct fg_xml_element *element)
{
	static const struct fg_status_word results[] = {
		{ "Passed", FG_PASS },	{ "Warning", FG_PASS },	     { "Failed", FG_FAIL },
		{ "Skipped", FG_SKIP }, { "Inconclusive", FG_SKIP }, { NULL, FG_ERROR },
	};
	enum fg_status status = fg_status_of(results, fg_xml_get(element, "result", &nunit->value));

	if (nunit->case_depth)
		fg_results_refuse(nunit->report, "a test-case inside a test-case; was the report "
						 "written by two runs at once?");
	if (status == FG_FAIL && has_error_label(nunit, element))
		status = FG_ERROR;
	if (says(nunit, element, "label", "Cancelled"))
		fg_results_warn(nunit->report,
				"the run was cancelled; some tests may not have run");
	if (!*fg_xml_get(element, "duration", &nunit->value))
		fg_xml_get(element, "time", &nunit->value);
	fg_result_builder_start(&nunit->builder, status,
				fg_parse_duration(fg_buf_text(&nunit->value)));
	identify(nunit, element);
	nunit->case_depth = element->depth;
}

/* An assembly that did not load has no cases, and a failed OneTimeTearDown leaves them passed. */
static void open_suite(struct nunit *nunit, const struct fg_xml_element *element)
{
	bool failed = says(nunit, element, "result", "Failed");

	nunit->run_failed |= failed;
	fg_results_saw_time(nunit->report, fg_xml_get(element, "start-time", &nunit->value));
	/* The failure is another suite's, or a OneTimeSetUp's, which fails each of its cases. */
	if (FG_EQUALS_ANY(fg_xml_get(element, "site", &nunit->value), "Child", "Parent", "SetUp"))
		return;
	if (has_error_label(nunit, element) || (failed && says(nunit, element, "site", "TearDown")))
		fg_warn_outside_tests(nunit->report, fg_xml_get(element, "name", &nunit->value));
}

static void on_open(void *reader, const struct fg_xml_element *element)
{
	struct nunit *nunit = reader;
	const char *name = element->name;

	if (!element->depth)
		nunit->declared = strtod(fg_xml_get(element, "total", &nunit->value), NULL);
	if (!element->depth || fg_equal(name, "test-suite"))
		open_suite(nunit, element);
	else if (fg_equal(name, "test-case"))
		open_case(nunit, element);
	else if (nunit->case_depth && element->depth == nunit->case_depth + 1)
		nunit->in_outcome = fg_equal(name, "failure") || fg_equal(name, "reason");
	else if (nunit->in_outcome && fg_equal(name, "message"))
		nunit->text = &nunit->builder.message;
	else if (nunit->in_outcome && fg_equal(name, "stack-trace"))
		nunit->text = &nunit->builder.body;
}

static void on_close(void *reader, int depth)
{
	struct nunit *nunit = reader;

	nunit->text = NULL;
	if (depth && depth == nunit->case_depth) {
		fg_result_builder_emit(&nunit->builder, nunit->report);
		nunit->case_depth = 0;
		nunit->in_outcome = false;
	}
}

static void read_nunit(struct fg_stream *in, struct fg_results *report)
{
	struct nunit nunit = { .report = report };

	fg_xml_read(in, &(struct fg_xml_handler){ on_open, on_close, &nunit.text }, &nunit, report);
	fg_check_totals(report, nunit.declared, report->results.count, nunit.run_failed);
	fg_result_builder_release(&nunit.builder);
	fg_buf_release(&nunit.name);
	fg_buf_release(&nunit.full_name);
	fg_buf_release(&nunit.value);
}

static bool is_nunit(const struct fg_stream *in)
{
	return fg_equal(fg_xml_root(in).text, "test-run");
}

const struct fg_report_format fg_nunit_format = {
	.name = "nunit",
	.recognises = is_nunit,
	.read = read_nunit,
};
