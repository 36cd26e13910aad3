/* A ticket's title. */
#include "render/text/sanitize.h"
#include "render/ticket/ticket.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 150, MAX_CAUSE = 30, SHORT_COMMIT = 8 };

/*
 * A title is not Markdown, so it cannot be escaped. It also becomes a commit's subject, where @name
 * and #1 would take effect. So those two signs are replaced by their full-width forms.
 */
static void add_untrusted(struct fg_buf *out, const char *text, size_t limit)
{
	struct fg_buf line = { 0 }, plain = { 0 };
	char *redacted = fg_sanitize(text, FG_MAX_PHRASE);

	fg_buf_add_printable(&line, redacted);
	for (const char *at = fg_buf_text(&line); *at; at++)
		if (*at == '@' || *at == '#')
			fg_buf_adds(&plain, *at == '@' ? "\xef\xbc\xa0" : "\xef\xbc\x83");
		else
			fg_buf_addc(&plain, *at);
	char *cut = fg_sanitize(fg_buf_text(&plain), limit);

	fg_buf_adds(out, cut);
	free(cut);
	free(redacted);
	fg_buf_release(&line);
	fg_buf_release(&plain);
}

/* pytest starts the lines of an error with an "E" and their indentation. */
static const char *without_margin(const char *line)
{
	return fg_starts_with(line, "E  ") ? line + 1 + strspn(line + 1, " ") : line;
}

static void add_tests(struct fg_buf *out, const char *prefix,
		      const struct fg_ticket_content *content)
{
	fg_buf_adds(out, prefix);
	add_untrusted(out, content->records[0].test.test, MAX_NAME);
	if (content->total > 1)
		fg_buf_addf(out, " and %zu more", content->total - 1);
}

static const char *quarantine_prefix(const struct fg_decision *decision)
{
	if (decision->reason == FG_REASON_EXACT_SIGNATURES)
		return "Narrow the quarantine of ";
	return decision->quarantined ? "Widen the quarantine of " : "Quarantine ";
}

static const char *break_prefix(const struct fg_test_record *test)
{
	if (test->decision.reason == FG_REASON_NEW_FAILURE)
		return "New failure in quarantine: ";
	if (test->verdict == FG_VERDICT_ENVIRONMENT_BREAK)
		return "Environment break: ";
	return test->verdict == FG_VERDICT_REGRESSION ? "Regression: " : "Broken: ";
}

static void add_break(struct fg_buf *out, const struct fg_ticket_content *content)
{
	const struct fg_test_record *test = &content->records[0].test;
	const char *commit = test->onset.commit;

	add_tests(out, break_prefix(test), content);
	if (test->verdict == FG_VERDICT_REGRESSION && *commit &&
	    !commit[strspn(commit, "0123456789abcdef")])
		fg_buf_addf(out, " since %.*s", SHORT_COMMIT, commit);
}

void fg_ticket_title(struct fg_buf *out, const struct fg_ticket_content *content)
{
	fg_buf_adds(out, content->replay ? "[replay] " : "");
	switch (content->type) {
	case FG_TICKET_ISSUE:
		add_break(out, content);
		break;
	case FG_TICKET_TRACKING:
		add_tests(out, "Flaky: ", content);
		break;
	case FG_TICKET_QUARANTINE:
		add_tests(out, quarantine_prefix(&content->records[0].test.decision), content);
		break;
	case FG_TICKET_RELEASE:
		add_tests(out, "Release from quarantine: ", content);
		break;
	case FG_TICKET_LOG:
		fg_buf_adds(out, "Flaky job (");
		add_untrusted(out, content->records[0].cause.name, MAX_CAUSE);
		fg_buf_adds(out, "): ");
		add_untrusted(out, without_margin(content->records[0].message), MAX_NAME);
		break;
	case FG_TICKET_REVIEW:
		fg_buf_adds(out, "FlakeGuard review queue");
		break;
	case FG_TICKET_DIGEST:
		fg_buf_adds(out, "Flaky tests: the weekly digest");
		break;
	case FG_TICKET_UNKNOWN:
	case FG_TICKET_TYPES:
		break;
	}
}
