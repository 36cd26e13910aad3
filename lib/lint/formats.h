/*
 * fg-lint's output formats: text, JSON lines, SARIF and GitHub annotations. Paths, ids and messages
 * are untrusted, so each format escapes them.
 */
#ifndef FG_LINT_FORMATS_H
#define FG_LINT_FORMATS_H

#include "lint/session.h"

struct fg_lint_format {
	const char *name;
	void (*print)(const struct fg_lint_session *session); /* its records, to standard output */
};

/* The format with that name, in any letter case, or NULL. */
const struct fg_lint_format *fg_lint_format(const char *name);

/* The `severity` of a finding record as an enum fg_severity, or -1 if it has no valid one. */
int fg_severity_of_finding(const cJSON *finding);

#endif
