/*
 * Allure records every try of a test, where the JUnit report of the same run may show only the
 * last. overlap.c counts the JUnit report, whose ids users know, and first adds those tries to it.
 */
#ifndef FG_REPORTS_CONVERT_HIDDEN_RETRIES_H
#define FG_REPORTS_CONVERT_HIDDEN_RETRIES_H

#include "reports/results.h"

/*
 * Puts the failed earlier tries of `test` in `from`, which has `starts`, before the result of
 * `partner` in `into`. Does nothing unless `into` has exactly one result with that id.
 */
void fg_copy_hidden_retries(struct fg_results *into, const char *partner,
			    const struct fg_results *from, const char *test);

#endif
