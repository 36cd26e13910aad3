#include "screen/marked_report.h"

#include "formats/common/xml.h"
#include "formats/registry.h"
#include "io/files.h"
#include "render/text/sanitize.h"
#include "screen/output.h"
#include "secrets/redact.h"

#include <fcntl.h>
#include <libxml/tree.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XML(text) ((const xmlChar *)(text))

typedef FG_ARRAY(xmlNode *) node_list;

struct copy {
	const struct fg_screening *screening;
	xmlDoc *document;
	xmlNode *root;
	struct fg_map red, others; /* the run's tests, by the ids that the reports give them */
	FG_ARRAY(const struct fg_screening_test *) excused; /* by number in `others`; may be NULL */
	struct fg_map copied;				    /* the ids in the JUnit reports */
};

static const char *reported_id(const struct fg_run_outcome *outcome)
{
	return outcome->reported ? outcome->reported
	       : outcome->raw_id ? outcome->raw_id
				 : outcome->test;
}

static void add_other(struct copy *copy, const struct fg_run_outcome *outcome,
		      const struct fg_screening_test *test)
{
	if (fg_map_adds_new(&copy->others, reported_id(outcome)))
		FG_PUSH(copy->excused, test);
}

/* A test that did not fail may still have a failure in the report, as a Go subtest's parent does.
 */
static void index_tests(struct copy *copy)
{
	const struct fg_screening *screening = copy->screening;

	for (size_t i = 0; i < screening->tests.count; i++) {
		const struct fg_screening_test *test = &screening->tests.items[i];

		if (test->screen.red)
			fg_map_adds(&copy->red, reported_id(test->outcome));
		else
			add_other(copy, test->outcome, test);
	}
	for (size_t i = 0; i < screening->run.outcomes.count && !fg_map_count(&copy->red); i++)
		add_other(copy, &screening->run.outcomes.items[i], NULL);
}

static bool is(const xmlNode *node, const char *name)
{
	return node->type == XML_ELEMENT_NODE && fg_equal((const char *)node->name, name);
}

static xmlNode *child_named(const xmlNode *parent, const char *name)
{
	xmlNode *child = parent->children;

	while (child && !is(child, name))
		child = child->next;
	return child;
}

/* `text` redacted, and without the characters that XML forbids. The caller frees it. */
static char *xml_text(const char *text)
{
	char *redacted = fg_sanitize(text, FG_MAX_TRACEBACK);
	struct fg_buf valid = { 0 };

	fg_buf_add_utf8(&valid, redacted, strlen(redacted));
	for (char *at = valid.data; at && *at; at++)
		if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
			*at = ' ';
		else if (FG_STARTS_WITH_ANY(at, "\xef\xbf\xbe", "\xef\xbf\xbf"))
			at[2] = '\xbd';
	free(redacted);
	return fg_buf_take(&valid);
}

static void set_attribute(xmlNode *node, const char *name, const char *text)
{
	char *valid = xml_text(text);

	xmlSetProp(node, XML(name), XML(valid));
	free(valid);
}

/* Some readers show the message and others the body, so the body repeats it. */
static void add_outcome(xmlNode *testcase, const char *name, const char *message,
			const char *detail)
{
	char *body = fg_format("%s%s%s", message, *detail ? "\n\n" : "", detail);
	char *valid = xml_text(body);

	set_attribute(fg_allocated(xmlNewTextChild(testcase, NULL, XML(name), XML(valid))),
		      "message", message);
	free(valid);
	free(body);
}

static void rename_failures(xmlNode *testcase, const char *failure, const char *error)
{
	for (xmlNode *child = testcase->children; child; child = child->next)
		if (is(child, "failure") || is(child, "error"))
			xmlNodeSetName(child, XML(is(child, "failure") ? failure : error));
}

static bool has_failed(const xmlNode *testcase)
{
	return child_named(testcase, "failure") || child_named(testcase, "error");
}

/* Returns whether it changed the case. */
static bool mark_if_excused(const struct copy *copy, xmlNode *testcase, const char *id)
{
	uint32_t number = fg_map_finds(&copy->others, id);

	if (!has_failed(testcase) || number >= copy->excused.count ||
	    fg_map_finds(&copy->red, id) != FG_NONE)
		return false;
	const struct fg_screening_test *test = copy->excused.items[number];
	char *what =
		test ? fg_screen_describe(copy->screening, test) : fg_strdup("a subtest failed");
	char *message = fg_format(FG_EXCUSED_MESSAGE ": %s", what);

	rename_failures(testcase, FG_EXCUSED_FAILURE, FG_EXCUSED_ERROR);
	/* Node repeats the failure as an attribute, which GitLab cannot tell from an element. */
	xmlUnsetProp(testcase, XML("failure"));
	add_outcome(testcase, "skipped", message, test ? test->screen.message : "");
	free(message);
	free(what);
	return true;
}

/* In the order of the document, as the reader numbers them. */
static void list_cases(xmlNode *node, node_list *cases)
{
	if (is(node, "testcase")) {
		FG_PUSH(*cases, node);
		return;
	}
	for (xmlNode *child = xmlFirstElementChild(node); child;
	     child = xmlNextElementSibling(child))
		list_cases(child, cases);
}

static void set_count(xmlNode *node, const char *name, size_t count)
{
	char *text = fg_format("%zu", count);

	xmlSetProp(node, XML(name), XML(text));
	free(text);
}

static void set_totals(xmlNode *suite)
{
	node_list cases = { 0 };
	size_t failures = 0, errors = 0, skipped = 0;

	list_cases(suite, &cases);
	for (size_t i = 0; i < cases.count; i++)
		if (child_named(cases.items[i], "failure"))
			failures++;
		else if (child_named(cases.items[i], "error"))
			errors++;
		else if (child_named(cases.items[i], "skipped"))
			skipped++;
	set_count(suite, "tests", cases.count);
	set_count(suite, "failures", failures);
	set_count(suite, "errors", errors);
	set_count(suite, "skipped", skipped);
	free((void *)cases.items);
}

/* Corrects each suite that holds a marked case, and returns whether this one does. */
static bool correct_totals(xmlNode *node)
{
	bool marked = false;

	if (is(node, "testcase"))
		return child_named(node, FG_EXCUSED_FAILURE) || child_named(node, FG_EXCUSED_ERROR);
	for (xmlNode *child = xmlFirstElementChild(node); child;
	     child = xmlNextElementSibling(child))
		marked |= correct_totals(child);
	/* pytest's count of tests leaves retries out, which is how they are recognised. */
	xmlChar *tests = xmlGetProp(node, XML("tests"));

	if (marked)
		set_totals(node);
	if (marked && tests)
		xmlSetProp(node, XML("tests"), tests);
	xmlFree(tests);
	return marked;
}

static void redact_text(xmlNode *node)
{
	char *redacted = fg_redacted(node->content ? (const char *)node->content : "");

	xmlNodeSetContent(node, XML(redacted));
	free(redacted);
}

/*
 * A CI system shows this file, and masks secrets only in its logs. Names stay as they are, since
 * the tests are known by them.
 */
static void redact_tree(xmlNode *node)
{
	if (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE)
		redact_text(node);
	if (node->type != XML_ELEMENT_NODE)
		return;
	for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next)
		if (attribute->children &&
		    FG_EQUALS_ANY((const char *)attribute->name, "message", "failure", "value"))
			redact_tree(attribute->children);
	for (xmlNode *child = node->children; child; child = child->next)
		redact_tree(child);
}

static void add_copy(const struct copy *copy, xmlNode *parent, xmlNode *node)
{
	xmlAddChild(parent, fg_allocated(xmlDocCopyNode(node, copy->document, 1)));
}

static xmlNode *add_suite(const struct copy *copy, const char *name)
{
	xmlNode *suite = fg_allocated(xmlNewChild(copy->root, NULL, XML("testsuite"), NULL));

	set_attribute(suite, "name", name);
	return suite;
}

static void copy_junit(struct copy *copy, const struct fg_results *report, struct fg_stream *in)
{
	xmlDoc *document = fg_xml_read_tree(in);
	node_list cases = { 0 };

	if (!document)
		fg_die("cannot copy a report to mark it");
	xmlNode *top = xmlDocGetRootElement(document), *loose = NULL;

	redact_tree(top);
	list_cases(top, &cases);
	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];
		const char *id = fg_results_text(report, result->test);

		fg_map_adds(&copy->copied, id);
		if (result->entry < cases.count)
			mark_if_excused(copy, cases.items[result->entry], id);
	}
	correct_totals(top);
	if (!is(top, "testsuites"))
		add_copy(copy, copy->root, top);
	/* Node leaves the tests of no suite at the top, where most readers do not look. */
	for (xmlNode *child = is(top, "testsuites") ? top->children : NULL; child;
	     child = child->next) {
		if (is(child, "testcase") && !loose)
			loose = add_suite(copy, "tests");
		if (child->type == XML_ELEMENT_NODE)
			add_copy(copy, is(child, "testcase") ? loose : copy->root, child);
	}
	if (loose)
		set_totals(loose);
	free((void *)cases.items);
	xmlFreeDoc(document);
}

static xmlNode *add_case(xmlNode *suite, const char *id)
{
	xmlNode *testcase = fg_allocated(xmlNewChild(suite, NULL, XML("testcase"), NULL));
	const char *gap = strstr(id, "::");
	char *classname = fg_strndup(id, gap ? (size_t)(gap - id) : 0);

	set_attribute(testcase, "classname", classname);
	set_attribute(testcase, "name", gap ? gap + 2 : id);
	free(classname);
	return testcase;
}

/* A retry joins the case of the try before it, whose failure becomes Surefire's flakyFailure. */
static void convert_result(xmlNode *testcase, const struct fg_results *report,
			   const struct fg_reported_result *result)
{
	static const char *const elements[] = {
		[FG_FAIL] = "failure", [FG_ERROR] = "error", [FG_SKIP] = "skipped"
	};
	char *seconds = fg_format("%.3f", (double)FG_MAX(result->microseconds, 0) / 1e6);

	rename_failures(testcase, "flakyFailure", "flakyError");
	set_attribute(testcase, "time", seconds);
	if (result->status != FG_PASS)
		add_outcome(testcase, elements[result->status],
			    fg_results_text(report, result->message),
			    fg_results_text(report, result->detail));
	free(seconds);
}

/* For the formats that CI systems do not read. Tests that a JUnit report has too are left out. */
static void convert_other(const struct copy *copy, const struct fg_results *report,
			  const char *name)
{
	xmlNode *suite = add_suite(copy, name);
	struct fg_map ids = { 0 };
	node_list latest = { 0 }; /* by number in `ids` */

	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];
		const char *id = fg_results_text(report, result->test);

		if (fg_map_finds(&copy->copied, id) != FG_NONE)
			continue;
		uint32_t number = fg_map_adds(&ids, id);

		if (number >= latest.count)
			FG_PUSH(latest, add_case(suite, id));
		else if (result->try <= 1)
			latest.items[number] = add_case(suite, id);
		convert_result(latest.items[number], report, result);
	}
	for (uint32_t i = 0; i < latest.count; i++)
		mark_if_excused(copy, latest.items[i], fg_map_key(&ids, i));
	set_totals(suite);
	free((void *)latest.items);
	fg_map_release(&ids);
}

/* A report that cannot be read is left out. The run then has a problem, which is listed. */
static void add_report(struct copy *copy, const char *path, int format)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct fg_stream in = fg_stream_of_fd(&fd);
	struct fg_results report;

	if (fd < 0)
		fg_die_errno("cannot read %s", path);
	fg_formats_read(&report, format, &in);
	fg_stream_release(&in);
	in = fg_stream_of_fd(&fd);
	if (!report.problem && format != FG_JUNIT)
		convert_other(copy, &report, fg_formats_name(format));
	else if (!report.problem && lseek(fd, 0, SEEK_SET) == 0)
		copy_junit(copy, &report, &in);
	fg_results_release(&report);
	fg_stream_release(&in);
	close(fd);
}

/* Without this, a job that is not green for some other reason would list no failure at all. */
static void add_verdict(const struct copy *copy)
{
	const struct fg_screen_summary *summary = &copy->screening->summary;
	struct fg_buf problems = { 0 };

	if (summary->verdict == FG_SCREEN_GREEN ||
	    (!summary->problems.count && fg_screening_has_red(copy->screening)))
		return;
	xmlNode *suite = add_suite(copy, "FlakeGuard");
	xmlNode *testcase = add_case(suite, FG_VERDICT_CLASS "::" FG_VERDICT_NAME);

	for (size_t i = 0; i < summary->problems.count; i++)
		fg_buf_addf(&problems, "%s\n", summary->problems.items[i].text);
	for (size_t i = 0; i < summary->missing.count; i++)
		fg_buf_addf(&problems, "%s: %s\n", summary->missing.items[i].how,
			    summary->missing.items[i].test);
	set_attribute(testcase, "time", "0");
	set_attribute(testcase, FG_VERDICT_ATTRIBUTE, "true");
	add_outcome(testcase, "error", summary->line, fg_buf_text(&problems));
	set_totals(suite);
	fg_buf_release(&problems);
}

void fg_marked_report_write(const struct fg_screening *screening, const char *path)
{
	const fg_strings *reports = screening->suite_run->reports;
	struct copy copy = { screening, .document = fg_allocated(xmlNewDoc(XML("1.0"))) };
	xmlChar *bytes;
	int length;

	copy.root = fg_allocated(xmlNewDocNode(copy.document, NULL, XML("testsuites"), NULL));
	xmlDocSetRootElement(copy.document, copy.root);
	xmlAddPrevSibling(copy.root,
			  fg_allocated(xmlNewDocComment(copy.document, XML(FG_MARKED_COMMENT))));
	index_tests(&copy);
	for (int junit = 1; junit >= 0; junit--)
		for (size_t i = 0; i < reports->count; i++) {
			int format = fg_formats_detect_file(reports->items[i]);

			if (format != FG_NO_FORMAT && format != FG_UNKNOWN_FORMAT &&
			    (format == FG_JUNIT) == junit)
				add_report(&copy, reports->items[i], format);
		}
	add_verdict(&copy);
	set_totals(copy.root);
	xmlDocDumpMemoryEnc(copy.document, &bytes, &length, "UTF-8");
	fg_replace_file(path, fg_allocated(bytes), (size_t)length);
	xmlFree(bytes);
	xmlFreeDoc(copy.document);
	free((void *)copy.excused.items);
	fg_map_release(&copy.red);
	fg_map_release(&copy.others);
	fg_map_release(&copy.copied);
}

void fg_marked_report_remove(const char *path)
{
	if (fg_formats_is_marked_file(path) && unlink(path) != 0)
		fg_die_errno("cannot remove %s", path);
}
