#include "formats/unknown.h"

#include "base/regex.h"
#include "base/text.h"
#include "formats/common/xml.h"

#include <string.h>

static bool has(struct fg_regex *regex, const struct fg_stream *in)
{
	return fg_regex_search(regex, in->next, (size_t)(in->end - in->next), 0, NULL);
}

/* Settings, plans and coverage name tests too, so an outcome is needed as well. */
static bool xml_looks_like_report(const struct fg_stream *in, const char *root)
{
	static struct fg_regex report_root = {
		.source = "(?i)^(?:(?:unit)?[-_]?tests?[-_]?(?:results?|log|run|report|executions)"
			  "|Catch(?:2TestRun)?|doctest|CUNIT_TEST_RUN_REPORT)$"
	};
	static struct fg_regex test_with_outcome = {
		.source =
			"(?i)<(?:\\w+:)?(?:(?:unit)?test(?:[-_]?(?:case|method|result))?|case|scenario"
			"|spec)\\s(?:[^<>]{0,2000}\\s)?"
			"(?:status|result|outcome|verdict|success|passed)=[\"']"
			"(?:pass|fail|succe|error|broken|ok|true|false)"
	};
	/* JUnit inside another root, Qt Test, and the JUnit Platform's own reports. */
	static struct fg_regex other_sign = {
		.source = "<testcase\\s[^<>]{0,2000}\\b(?:classname|time)=|<Incident type="
			  "|schemas\\.opentest4j\\.org/reporting/"
	};

	/* PHPUnit's coverage lists each test with its status. */
	if (FG_EQUALS_ANY(root, "html", "HTML", "stylesheet", "schema", "project", "phpunit",
			  "coverage"))
		return false;
	return fg_regex_matches(&report_root, root) || has(&test_with_outcome, in) ||
	       has(&other_sign, in);
}

static bool json_looks_like_report(const struct fg_stream *in)
{
	static struct fg_regex start = { .source = "\\A\\s*+(?:\\[\\s*+)?\\{\\s*+\"" };
	static struct fg_regex own_record = { .source = "\\A\\{\"kind\":" };
	static struct fg_regex tests = {
		.source =
			"(?i)\"(?:tests|test_?(?:cases|results|suites)|specs|scenarios)\"\\s*:\\s*"
			"(?:\\[\\s*)?\\{|\"(?:nodeid|testID|testCaseStartedId)\"\\s*:"
			"|\"type\"\\s*:\\s*\"test\""
	};
	static struct fg_regex outcome = {
		.source = "(?i)\"(?:status|state|result|outcome|event)\"\\s*:\\s*"
			  "\"(?:pass(?:ed)?|fail(?:ed|ure)?|success|ok)\"|(?-i:\"status\": \"RUN\")"
	};

	/* Cucumber's messages give their first outcome only after all the features' text. */
	if (fg_starts_with(in->next, "{\"meta\":{") && strstr(in->next, "\"protocolVersion\"") &&
	    strstr(in->next, "\"implementation\""))
		return true;
	return has(&start, in) && !has(&own_record, in) && has(&outcome, in) && has(&tests, in);
}

bool fg_looks_like_report(const struct fg_stream *in)
{
	struct fg_xml_name root = fg_xml_root(in);

	return *root.text ? xml_looks_like_report(in, root.text) : json_looks_like_report(in);
}
