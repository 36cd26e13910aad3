/*
 * Questions about what reaches a test's assertions: which values, how many cases, and whether
 * control gets there at all. test_changes.c asks them of the statements that a patch changes.
 */
#ifndef FG_VERIFY_TEST_FLOW_H
#define FG_VERIFY_TEST_FLOW_H

#include "base/regex.h"
#include "verify/test_source.h"

/* Words that have to do with waiting. */
#define FG_TIMING "sleep|wait|delay|timeout|deadline|interval|poll|tick|until|eventually"

/* A group of the first match (0 for the last that took part), for the caller to free, or NULL. */
char *fg_test_match(struct fg_regex *pattern, const char *text, int group);
bool fg_test_has_word(const char *text, const char *word);

/* Whether an assertion uses the name: in that test or, if `test` is "", anywhere. */
bool fg_test_asserts(const struct fg_test_source *source, const char *test, const char *name);

/* These take a statement of the unpatched file that has no twin. */
bool fg_test_holds_expected_value(const struct fg_test_file *file,
				  const struct fg_test_statement *old);
bool fg_test_loses_cases(const struct fg_test_file *file, const struct fg_test_statement *old);

/* These take a statement of the patched file. */
bool fg_test_drops_cases(const struct fg_test_file *file, const struct fg_test_statement *at);
bool fg_test_sets_result(const struct fg_test_file *file, const struct fg_test_statement *at);
/* Whether it gives a variable that came from a call a value that comes from none. */
bool fg_test_replaces_call(const struct fg_test_file *file, const struct fg_test_statement *at);
bool fg_test_is_retry_loop(const struct fg_test_file *file, const struct fg_test_statement *loop);
/* Whether the callback that it lies in is given to something that waits, or sets the clock. */
bool fg_test_is_surely_called(const struct fg_test_file *file, const struct fg_test_statement *at);

#endif
