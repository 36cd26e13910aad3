/* The XML of NUnit 2, which Pester also writes; see flakeguard-reports(5). */
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/result_builder.h"
#include "formats/common/xml.h"
#include "reports/fields.h"

#include <stdlib.h>

struct nunit2 {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_buf name, value, *text;
	/* The name of the innermost failed suite, until a failed case in it explains that. */
	struct fg_buf failed_suite;
	int case_depth, failed_suite_depth; /* or 0 */
	bool run_failed;
	double declared;
};

static bool says(struct nunit2 *nunit, const struct fg_xml_element *element, const char *attribute,
		 const char *word)
{
	return fg_equal(fg_xml_get(element, attribute, &nunit->value), word);
}

static enum fg_status status_of(struct nunit2 *nunit, const struct fg_xml_element *element)
{
	static const struct fg_status_word results[] = {
		{ "Success", FG_PASS }, { "Failure", FG_FAIL },	     { "Ignored", FG_SKIP },
		{ "Skipped", FG_SKIP }, { "Inconclusive", FG_SKIP }, { NULL, FG_ERROR },
	};

	if (*fg_xml_get(element, "result", &nunit->value))
		return fg_status_of(results, nunit->value.data);
	/* Before version 2.5 there is no result. */
	if (says(nunit, element, "executed", "False"))
		return FG_SKIP;
	return says(nunit, element, "success", "True") ? FG_PASS : FG_FAIL;
}

/* The dot that ends the class in Shop.Cart(1.5).Adds("a.b"), or NULL. A title may hold dots too. */
static char *end_of_class(char *name)
{
	char *dot = NULL;
	bool quoted = false;

	for (int brackets = 0; *name && (brackets || *name != ' '); name++) {
		if (quoted && *name == '\\' && name[1])
			name++;
		else if (brackets && *name == '"')
			quoted = !quoted;
		else if (!quoted && (*name == '(' || *name == '<'))
			brackets++;
		else if (!quoted && brackets && (*name == ')' || *name == '>'))
			brackets--;
		else if (!brackets && *name == '.' && name[1] && name[1] != ' ')
			dot = name;
	}
	return dot;
}

static void open_case(struct nunit2 *nunit, const struct fg_xml_element *element)
{
	enum fg_status status = status_of(nunit, element);

	if (nunit->case_depth)
		fg_results_refuse(nunit->report, "a test-case inside a test-case; was the report "
						 "written by two runs at once?");
	if (says(nunit, element, "result", "Cancelled"))
		fg_results_warn(nunit->report,
				"the run was cancelled; some tests may not have run");
	fg_result_builder_start(&nunit->builder, status,
				fg_parse_duration(fg_xml_get(element, "time", &nunit->value)));
	const char *name = fg_xml_get(element, "name", &nunit->name);
	char *dot = *name ? end_of_class(nunit->name.data) : NULL;

	if (dot)
		*dot = '\0';
	fg_result_builder_set_id(&nunit->builder, nunit->report, dot ? name : "",
				 dot ? dot + 1 : name);
	nunit->case_depth = element->depth;
	if (fg_result_failed(&nunit->builder.result))
		nunit->failed_suite_depth = 0;
}

static void open_root(struct nunit2 *nunit, const struct fg_xml_element *element)
{
	nunit->declared = strtod(fg_xml_get(element, "total", &nunit->value), NULL);
	nunit->run_failed = strtod(fg_xml_get(element, "failures", &nunit->value), NULL) > 0 ||
			    strtod(fg_xml_get(element, "errors", &nunit->value), NULL) > 0;
	if (!*fg_xml_get(element, "date", &nunit->name))
		return;
	fg_buf_addf(&nunit->name, " %s", fg_xml_get(element, "time", &nunit->value));
	fg_results_saw_time(nunit->report, nunit->name.data);
}

static bool suite_failed(struct nunit2 *nunit, const struct fg_xml_element *element)
{
	if (!*fg_xml_get(element, "result", &nunit->value))
		return says(nunit, element, "success", "False");
	return FG_EQUALS_ANY(nunit->value.data, "Failure", "Error", "NotRunnable", "Cancelled");
}

static void on_open(void *reader, const struct fg_xml_element *element)
{
	struct nunit2 *nunit = reader;
	const char *name = element->name;

	if (!element->depth) {
		open_root(nunit, element);
	} else if (fg_equal(name, "test-suite") && suite_failed(nunit, element)) {
		nunit->failed_suite_depth = element->depth;
		fg_xml_get(element, "name", &nunit->failed_suite);
	} else if (fg_equal(name, "test-case")) {
		open_case(nunit, element);
	} else if (nunit->case_depth && fg_equal(name, "message")) {
		nunit->text = &nunit->builder.message;
	} else if (nunit->case_depth && fg_equal(name, "stack-trace")) {
		nunit->text = &nunit->builder.body;
	}
}

static void on_close(void *reader, int depth)
{
	struct nunit2 *nunit = reader;

	nunit->text = NULL;
	if (depth && depth == nunit->case_depth) {
		fg_result_builder_emit(&nunit->builder, nunit->report);
		nunit->case_depth = 0;
	} else if (depth && depth == nunit->failed_suite_depth) {
		/* A fixture's failed teardown leaves its cases passed. */
		fg_warn_outside_tests(nunit->report, fg_buf_text(&nunit->failed_suite));
		nunit->failed_suite_depth = 0;
	}
}

static void read_nunit2(struct fg_stream *in, struct fg_results *report)
{
	struct nunit2 nunit = { .report = report };

	fg_xml_read(in, &(struct fg_xml_handler){ on_open, on_close, &nunit.text }, &nunit, report);
	fg_check_totals(report, nunit.declared, report->results.count, nunit.run_failed);
	fg_result_builder_release(&nunit.builder);
	fg_buf_release(&nunit.name);
	fg_buf_release(&nunit.failed_suite);
	fg_buf_release(&nunit.value);
}

static bool is_nunit2(const struct fg_stream *in)
{
	return fg_equal(fg_xml_root(in).text, "test-results");
}

const struct fg_report_format fg_nunit2_format = {
	.name = "nunit2",
	.recognises = is_nunit2,
	.read = read_nunit2,
};
