/*
 * The selector rule reports CSS and XPath selectors that find an element by a generated name or by
 * its position, which the next build may change. It reads the whole file, since most suites keep
 * their selectors in helpers and page objects.
 */
#include "lint/rules/rules.h"

#include <string.h>

/* A test of the order of rows has to find them by position, and so may any assertion. */
static bool checks_position(const struct fg_scan *scan, const struct fg_statement *at)
{
	const char *name = at->test == FG_NONE ? NULL : scan->outline->blocks.items[at->test].name;

	return fg_scan_asserts(scan, at) ||
	       (name && fg_language_has(scan->language, "selector.ordering", fg_span_of(name)));
}

static const char *problem_with(const struct fg_scan *scan, const struct fg_statement *at,
				struct fg_span selector)
{
	struct fg_language *language = scan->language;

	if (fg_language_has(language, "selector.generated", selector))
		return "selector.message";
	if (fg_language_has(language, "selector.absolute", selector) ||
	    (fg_language_has(language, "selector.positional", selector) &&
	     !checks_position(scan, at)))
		return "selector.message-position";
	return NULL;
}

static void check_statement(struct fg_scan *scan, const struct fg_statement *at)
{
	struct fg_span code = at->code;
	struct fg_language_match call;
	const char *block = at->opens_block ? memchr(code.text, '{', code.length) : NULL;

	/* A short callback is also a statement of its own, and is reported there. */
	if (block)
		code.length = block - code.text;
	for (size_t from = 0; fg_language_find(scan->language, "selector.call", code, from, &call);
	     from = fg_span_end(code, call.all)) {
		const char *message_key = problem_with(scan, at, fg_statement_text(at, call.first));

		if (message_key) {
			fg_scan_report(scan, at, message_key);
			return;
		}
	}
}

void fg_rule_selector(struct fg_scan *scan, uint32_t test)
{
	(void)test;
	for (size_t i = 0; i < scan->outline->statements.count; i++)
		check_statement(scan, &scan->outline->statements.items[i]);
}
