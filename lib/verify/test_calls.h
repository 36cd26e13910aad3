/*
 * Whether a patched test still calls the code that it tested, and not a stub or nothing at all.
 * test_changes.c uses this. `old` is a statement of the unpatched file, and `at` of the patched
 * one.
 */
#ifndef FG_VERIFY_TEST_CALLS_H
#define FG_VERIFY_TEST_CALLS_H

#include "base/map.h"
#include "verify/test_source.h"

/* Adds the names of what `code` calls, except for waits, clocks, conversions and the like. */
void fg_test_add_calls(struct fg_map *calls, const struct fg_test_file *file, const char *code);

bool fg_test_keeps_subject(const struct fg_test_file *file, const struct fg_test_statement *old);
bool fg_test_loses_call(const struct fg_test_file *file, const struct fg_test_statement *old);
bool fg_test_helpers_gain_call(const struct fg_test_file *file);

/* Whether it stubs or redefines one of `calls`, or something that its test asserts. */
bool fg_test_replaces_code(const struct fg_test_file *file, const struct fg_map *calls,
			   const struct fg_test_statement *at);

#endif
