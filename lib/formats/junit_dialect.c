#include "formats/junit_dialect.h"

#include "base/text.h"
#include "formats/common/result_builder.h"

#include <stdlib.h>
#include <string.h>

static bool starts_with_attributes(const struct fg_xml_element *element, const char *const *names)
{
	for (int i = 0; names[i]; i++)
		if (i == element->attribute_count ||
		    !fg_equal(fg_xml_attribute_name(element, i), names[i]))
			return false;
	return true;
}

enum fg_dialect fg_dialect_of(const struct fg_xml_element *suite, const char *name,
			      enum fg_dialect outer)
{
	/* No runner signs its reports, but each writes its attributes in an order of its own. */
	static const struct {
		enum fg_dialect dialect;
		const char *attributes[9];
	} orders[] = {
		{ FG_PYTEST,
		  { "name", "errors", "failures", "skipped", "tests", "time", "timestamp",
		    "hostname" } },
		{ FG_GRADLE,
		  { "name", "tests", "skipped", "failures", "errors", "timestamp", "hostname" } },
		{ FG_NODE, { "name", "time", "disabled", "errors", "tests", "failures" } },
		{ FG_PLAYWRIGHT,
		  { "name", "timestamp", "hostname", "tests", "failures", "skipped" } },
	};

	if (fg_equal(name, "pytest") || fg_equal(name, "pytest tests"))
		return FG_PYTEST;
	if (fg_starts_with(name, "xcresult") || fg_ends_with(name, ".xctest"))
		return FG_XCODE;
	for (size_t i = 0; i < FG_LENGTH(orders); i++)
		if (starts_with_attributes(suite, orders[i].attributes))
			return orders[i].dialect;
	return outer;
}

/* When one of these fails, Mocha leaves out the rest of its group. */
static bool is_mocha_hook(const char *name)
{
	return strstr(name, "\"before all\" hook") || strstr(name, "\"before each\" hook") ||
	       strstr(name, "\"after each\" hook");
}

bool fg_stands_for_missing_tests(const char *classname, const char *name, enum fg_dialect dialect)
{
	if (dialect == FG_PYTEST)
		return !*classname || (fg_equal(classname, "pytest") && fg_equal(name, "internal"));
	return FG_EQUALS_ANY(classname, "Test suite failed to run", "vitest unhandled errors") ||
	       FG_EQUALS_ANY(name, "[build failed]", "[setup failed]", "initializationError",
			     "classMethod", "executionError") ||
	       is_mocha_hook(name) ||
	       (dialect == FG_GO && FG_EQUALS_ANY(name, "TestMain", "Failure"));
}

bool fg_perl_status_is_explained(const char *complaint, long failed)
{
	static const char start[] = "Dubious, test returned ";
	long status =
		fg_starts_with(complaint, start) ? strtol(complaint + strlen(start), NULL, 10) : 0;

	return failed && (status == 1 || status == FG_MIN(failed, 254));
}

bool fg_quotes_tap_plan(const char *output)
{
	return fg_starts_with(output + strspn(output, " \t\n"), "1..") || strstr(output, "\n1..");
}

enum fg_status fg_case_status(const char *word, enum fg_status otherwise)
{
	const struct fg_status_word words[] = { { "disabled", FG_SKIP }, { "notrun", FG_SKIP },
						{ "skipped", FG_SKIP },	 { "fail", FG_FAIL },
						{ "failed", FG_FAIL },	 { "error", FG_ERROR },
						{ NULL, otherwise } };

	return fg_status_of(words, word);
}
