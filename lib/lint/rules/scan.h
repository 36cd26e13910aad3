/*
 * A scan is the state of linting one file, which the linter hands to each rule. The functions here
 * are the rules' toolkit: walk a test's statements, match them against patterns, and report. A
 * `key` names a pattern or a message in lint/data/, such as "sleep.wait".
 */
#ifndef FG_LINT_RULES_SCAN_H
#define FG_LINT_RULES_SCAN_H

#include "lint/parse/outline.h"

/* A statement that a rule has reported. It becomes a finding unless a comment suppresses it. */
struct fg_scan_hit {
	const struct fg_statement *statement;
	size_t rule;
	const char *message_key;
	bool is_note; /* it may well be harmless, so it is `info` whatever the rule's severity */
};

struct fg_scan {
	struct fg_language *language;
	const struct fg_outline *outline;
	const char *path;
	const struct fg_span *line_comments; /* by line: the start of the comment that ends there */
	size_t rule;			     /* the one that is running */
	FG_ARRAY(struct fg_scan_hit) hits;

	bool *in_scope; /* by block: the cached answers of fg_scan_in_scope() */
	bool shared_mocks_found;
	struct fg_map shared_mocks; /* the overmock rule's cache of fields that hold a mock */
};

/* Iterate over a test's statements. NULL follows the last. */
const struct fg_statement *fg_scan_first(const struct fg_scan *scan, uint32_t test);
const struct fg_statement *fg_scan_next(const struct fg_scan *scan, const struct fg_statement *at);

/* Whether the statement's code, which hides the contents of strings, matches the pattern. */
bool fg_scan_has(const struct fg_scan *scan, const char *key, const struct fg_statement *statement);
bool fg_scan_find(const struct fg_scan *scan, const char *key, const struct fg_statement *statement,
		  struct fg_language_match *match);

/* Whether any of the test's statements matches. */
bool fg_scan_any(const struct fg_scan *scan, const char *key, uint32_t test);

/* Whether it is an assertion, or the condition of a branch that starts by failing the test. */
bool fg_scan_asserts(const struct fg_scan *scan, const struct fg_statement *statement);

/*
 * Whether the pattern, which here sees the contents of strings, matches in the test, in its header,
 * or in the setup of a group or file around it. A rule uses this to find a seed or a fake clock.
 * The answers are cached, so each rule may ask about one key only.
 */
bool fg_scan_in_scope(struct fg_scan *scan, const char *key, uint32_t test);

void fg_scan_report(struct fg_scan *scan, const struct fg_statement *statement,
		    const char *message_key);

/* The same, for what is worth knowing but may well be harmless. */
void fg_scan_note(struct fg_scan *scan, const struct fg_statement *statement,
		  const char *message_key);

#endif
