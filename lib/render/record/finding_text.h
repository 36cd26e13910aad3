/*
 * The wording of a finding (records/finding.h), which the report, tickets, the page and fg-explain
 * share. The text is redacted and shortened, but the caller escapes it.
 */
#ifndef FG_RENDER_RECORD_FINDING_TEXT_H
#define FG_RENDER_RECORD_FINDING_TEXT_H

#include "base/text.h"
#include "records/finding.h"

/* It owns its strings. One with nothing to say is "", and all are if there is no finding. */
struct fg_finding_text {
	char *cause;	 /* "isolation. It fails after one other test." */
	char *condition; /* "after=test_a and seed=3" */
	char *counts;	 /* "failed 8 of 8 runs under it, and 0 of 16 without" */
	char *polluters; /* "test_a" */
	char *found;	 /* "by fg-audit on 2026-06-01, at 1a2b3c4d5e" */
	char *reproduce; /* a shell command on one line */
};

/* `finding` may be NULL. */
struct fg_finding_text fg_finding_text_make(const struct fg_finding *finding);
void fg_finding_text_release(struct fg_finding_text *text);

/* The text's facts, without the command, under the labels that every view gives them. */
enum { FG_FINDING_FACTS = 5 };

struct fg_finding_fact {
	const char *label, *text;
};

struct fg_finding_fact fg_finding_text_fact(const struct fg_finding_text *text, size_t index);

/*
 * The command of fg_finding_add_command(), which the caller frees. It is "" if showing it would
 * change it, as when it holds a secret or a control character, or is very long.
 */
char *fg_finding_text_command(const struct fg_finding *finding, const char *program,
			      const char *flags);

#endif
