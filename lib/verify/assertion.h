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

#endif
