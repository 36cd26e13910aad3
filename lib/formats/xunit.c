/* The XML of xUnit.net; see flakeguard-reports(5). */
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/result_builder.h"
#include "formats/common/xml.h"
#include "reports/fields.h"

#include <stdlib.h>
#include <string.h>

struct xunit {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_buf name, value, *text;
	int test_depth; /* or 0 */
	bool run_failed;
	double declared;
};

static double number_in(struct xunit *xunit, const struct fg_xml_element *element, const char *name)
{
	return strtod(fg_xml_get(element, name, &xunit->value), NULL);
}

static void open_assembly(struct xunit *xunit, const struct fg_xml_element *element)
{
	struct fg_buf *time = &xunit->name;

	/* Only the newer attribute has a zone. */
	if (!*fg_xml_get(element, "start-rtf", time) && *fg_xml_get(element, "run-date", time))
		fg_buf_addf(time, " %s", fg_xml_get(element, "run-time", &xunit->value));
	fg_results_saw_time(xunit->report, fg_buf_text(time));
	xunit->declared += number_in(xunit, element, "total");
	xunit->run_failed |=
		number_in(xunit, element, "failed") > 0 || number_in(xunit, element, "errors") > 0;
}

static void open_test(struct xunit *xunit, const struct fg_xml_element *element)
{
	static const struct fg_status_word results[] = {
		{ "Pass", FG_PASS },   { "Fail", FG_FAIL }, { "Skip", FG_SKIP },
		{ "NotRun", FG_SKIP }, { NULL, FG_ERROR },
	};
	enum fg_status status = fg_status_of(results, fg_xml_get(element, "result", &xunit->value));

	if (xunit->test_depth)
		fg_results_refuse(xunit->report, "a test inside a test; was the report written by "
						 "two runs at once?");
	fg_result_builder_start(&xunit->builder, status,
				fg_parse_duration(fg_xml_get(element, "time", &xunit->value)));
	fg_xml_get(element, "source-file", &xunit->builder.file);
	const char *type = fg_xml_get(element, "type", &xunit->value);

	fg_result_builder_set_id(&xunit->builder, xunit->report, type,
				 fg_without_class(fg_xml_get(element, "name", &xunit->name), type));
	xunit->test_depth = element->depth;
}

static void on_open(void *reader, const struct fg_xml_element *element)
{
	struct xunit *xunit = reader;
	const char *name = element->name;

	if (fg_equal(name, "test")) {
		open_test(xunit, element);
	} else if (xunit->test_depth) {
		if (FG_EQUALS_ANY(name, "message", "reason"))
			xunit->text = &xunit->builder.message;
		else if (fg_equal(name, "stack-trace"))
			xunit->text = &xunit->builder.body;
	} else if (fg_equal(name, "assembly")) {
		open_assembly(xunit, element);
	} else if (fg_equal(name, "error") || fg_equal(name, "failure")) {
		const char *type = fg_xml_get(element, "type", &xunit->value);

		fg_warn_outside_tests(xunit->report, *type ? type : "a fixture failed");
	}
}

static void on_close(void *reader, int depth)
{
	struct xunit *xunit = reader;

	xunit->text = NULL;
	if (depth && depth == xunit->test_depth) {
		fg_result_builder_emit(&xunit->builder, xunit->report);
		xunit->test_depth = 0;
	}
}

static void read_xunit(struct fg_stream *in, struct fg_results *report)
{
	struct xunit xunit = { .report = report };

	fg_xml_read(in, &(struct fg_xml_handler){ on_open, on_close, &xunit.text }, &xunit, report);
	fg_check_totals(report, xunit.declared, report->results.count, xunit.run_failed);
	fg_result_builder_release(&xunit.builder);
	fg_buf_release(&xunit.name);
	fg_buf_release(&xunit.value);
}

/* Maven's descriptors and Windows manifests also have an `assembly` for their root. */
static bool is_xunit(const struct fg_stream *in)
{
	struct fg_xml_name root = fg_xml_root(in);

	if (!fg_equal(root.text, "assembly"))
		return fg_equal(root.text, "assemblies");
	return strstr(in->next, "run-date=") || strstr(in->next, "<test ") ||
	       strstr(in->next, "test-framework=");
}

const struct fg_report_format fg_xunit_format = {
	.name = "xunit",
	.recognises = is_xunit,
	.read = read_xunit,
};
