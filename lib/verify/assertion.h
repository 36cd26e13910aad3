/*
 * Whether an edited assertion still asks for what it did. Fixes of flakes edit assertions in a few
 * ways: they compare without regard to order, wait longer, or read the clock once. Any other edit
 * may loosen it. test_changes.c uses this.
 */
#ifndef FG_VERIFY_ASSERTION_H
#define FG_VERIFY_ASSERTION_H

#include <stdbool.h>

/* `language` is the linter's name for it, or NULL. */
bool fg_assertion_is_kept(const char *before, const char *after, const char *language);

/* Whether every number and string in `before`, apart from a timeout, is still in `after`. */
bool fg_assertion_keeps_values(const char *before, const char *after);

/* Whether the two differ only in numbers, and those are larger in `after`. */
bool fg_assertion_only_grows(const char *before, const char *after);

/* How much an assertion asks for. `assert True` and `x == x` ask for nothing. */
enum fg_assertion_strength { FG_ASSERTS_NOTHING, FG_ASSERTS_SOMETHING, FG_ASSERTS_EQUALITY };
enum fg_assertion_strength fg_assertion_strength(const char *text);

#endif
