/*
 * The selector rule reports CSS and XPath selectors that find an element by a generated name or by
 * its position, which the next build may change.
 */
#include "lint/rules/rules.h"

static const char *problem_with(struct fg_language *language, struct fg_span selector)
{
	if (fg_language_has(language, "selector.generated", selector))
		return "selector.message";
	if (fg_language_has(language, "selector.positional", selector))
		return "selector.message-xpath";
	return NULL;
}

static void check_statement(struct fg_scan *scan, const struct fg_statement *at)
{
	struct fg_language_match call;

	for (size_t from = 0;
	     fg_language_find(scan->language, "selector.call", at->code, from, &call);
	     from = fg_span_end(at->code, call.all)) {
		const char *message_key =
			problem_with(scan->language, fg_statement_text(at, call.first));

		if (message_key) {
			fg_scan_report(scan, at, message_key);
			return;
		}
	}
}

void fg_rule_selector(struct fg_scan *scan, uint32_t test)
{
	for (const struct fg_statement *at = fg_scan_first(scan, test); at;
	     at = fg_scan_next(scan, at))
		if (at->direct)
			check_statement(scan, at);
}
