/*
 * The regular expressions of patterns.txt, which explains each. version2.c finds the parts of a
 * failure's text with them, and the pytest hook is built from the same file. Any thread may use
 * them.
 */
#ifndef FG_SIGNATURE_PATTERNS_H
#define FG_SIGNATURE_PATTERNS_H

#include "base/text.h"

enum fg_failure_pattern {
	FG_FIND_STATEMENT,
	FG_FIND_ASSERTION,
	FG_FIND_LAYOUT,
	FG_FIND_TRACE,
	FG_FIND_FRAME,
	FG_FIND_TEST_FRAME,
	FG_FIND_GENERATED,
	FG_FIND_STOPPED,
	FG_FIND_TIMEOUT,
	FG_FIND_CAUSE,
	FG_FIND_FRAMING,
	FG_FIND_SIDE,
	FG_FIND_COMPLAINT,
	FG_FIND_THROWN,
	FG_FIND_PYTEST,
	FG_FIND_WORDING,
	FG_FIND_SHORTENED,
	FG_FIND_SHORTENED_TEXT,
	FG_FIND_EXPECTED,
	FG_FIND_STATUS,
	FG_FIND_EXPECTED_STATUS,
	FG_FAILURE_PATTERNS
};

/* Whether the pattern matches anywhere in `text`. */
bool fg_failure_has(enum fg_failure_pattern pattern, const char *text);

/* Adds, for each match, its last group that took part, or else the whole match. */
void fg_failure_find(fg_strings *found, enum fg_failure_pattern pattern, const char *text);

/* The text with every match taken out. The caller frees it. */
char *fg_failure_without(enum fg_failure_pattern pattern, const char *text);

#endif
