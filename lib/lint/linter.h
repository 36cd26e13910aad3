/*
 * The linter: static analysis of one source file for patterns that make tests flaky, such as a
 * fixed sleep before an assertion. fg-lint and the language model's review use it, and
 * flakeguard-lint-rules(7) describes the rules.
 *
 * A file is parsed into an outline of statements and blocks (parse/), and each rule (rules/) then
 * runs over each test in it. The rules' regular expressions and messages are in the .ini files of
 * data/.
 */
#ifndef FG_LINT_LINTER_H
#define FG_LINT_LINTER_H

#include "base/alloc.h"
#include "lint/parse/language.h"

enum fg_severity {
	FG_SEVERITY_INFO,
	FG_SEVERITY_LOW,
	FG_SEVERITY_MEDIUM,
	FG_SEVERITY_HIGH,
	FG_SEVERITY_CRITICAL
};

/* The names of the severities, in the order above and ending with NULL. */
extern const char *const fg_severity_names[];

/* The severity with that name, in any letter case, or -1. */
int fg_severity_named(const char *name);

struct fg_lint_rule {
	const char *name, *summary;
	enum fg_severity severity;
};

/* A problem in a test. Lines count from 1. The linter owns the strings. */
struct fg_lint_finding {
	const char *rule;
	enum fg_severity severity;
	long line, end_line;
	const char *test; /* its id, or "" if the text does not show which test this is */
	const char *message, *suggestion;
};

/* A test that the text defines, with the id that its framework's report will give it. */
struct fg_lint_test {
	const char *id;
	long first_line, last_line;
};

typedef FG_ARRAY(struct fg_lint_finding) fg_lint_findings;
typedef FG_ARRAY(struct fg_lint_test) fg_lint_tests;

/* Holds the rules, and caches each language's compiled patterns. Not thread-safe. */
struct fg_linter;

/*
 * Paths are relative to the folder `root`, which is not copied. Test ids in Go and Rust need the
 * go.mod or Cargo.toml below it.
 */
struct fg_linter *fg_linter_new(const char *root);
void fg_linter_free(struct fg_linter *linter);

/* The rule with that number, from 0; NULL after the last. */
const struct fg_lint_rule *fg_linter_rule(const struct fg_linter *linter, size_t number);

/*
 * Appends the text's findings, except those that a comment suppresses, and its tests, each in line
 * order. `path` is relative to the root; it decides the language, and test ids are built from it. A
 * path of no known language adds nothing.
 *
 * The text may be a fragment of a file, with blank lines where parts are unknown. The strings live
 * until the linter is freed, and the caller frees the `items` of both arrays.
 */
void fg_linter_check(struct fg_linter *linter, const char *path, const char *text, size_t length,
		     fg_lint_findings *findings, fg_lint_tests *tests);

#endif
