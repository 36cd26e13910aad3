#include "formats/junit_dialect.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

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
	} habits[] = {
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
	for (size_t i = 0; i < FG_LENGTH(habits); i++)
		if (starts_with_attributes(suite, habits[i].attributes))
			return habits[i].dialect;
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
	return fg_equal(classname, "Test suite failed to run") ||
	       fg_equal(name, "[build failed]") || fg_equal(name, "[setup failed]") ||
	       fg_equal(name, "initializationError") || fg_equal(name, "classMethod") ||
	       fg_equal(name, "executionError") || fg_equal(classname, "vitest unhandled errors") ||
	       is_mocha_hook(name) ||
	       (dialect == FG_GO && (fg_equal(name, "TestMain") || fg_equal(name, "Failure")));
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
	static const struct {
		const char *word;
		enum fg_status status;
	} words[] = { { "disabled", FG_SKIP }, { "notrun", FG_SKIP }, { "skipped", FG_SKIP },
		      { "fail", FG_FAIL },     { "failed", FG_FAIL }, { "error", FG_ERROR } };

	for (size_t i = 0; i < FG_LENGTH(words); i++)
		if (!strcasecmp(word, words[i].word))
			return words[i].status;
	return otherwise;
}
