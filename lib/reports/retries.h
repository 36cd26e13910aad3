/*
 * Numbers the tries of a test that was retried. Some runners write a retry as a second JUnit entry
 * with the same name, but others write two different tests so. Taking those for a retry would make
 * a broken test look flaky, so in doubt there was no retry.
 */
#ifndef FG_REPORTS_RETRIES_H
#define FG_REPORTS_RETRIES_H

#include "reports/results.h"

/* When a runner's entries with the same name are tries of one test. */
enum fg_retry_style {
	FG_RETRIES_OF_METHODS,	   /* if they follow a failure, and the name is a method's */
	FG_RETRIES_ALWAYS,	   /* always, since names are unique, as in Go */
	FG_RETRIES_PYTEST,	   /* if they follow a failure, but not a teardown's error */
	FG_RETRIES_PYTEST_UNMARKED /* always, and all but the last failed, though they say "pass" */
};

/* Numbers the tries of the results from `first` on, which are one suite's. */
void fg_retries_number(struct fg_results *report, size_t first, enum fg_retry_style style);

/* Appends a later attempt at the same tests, with each test's tries counting on. */
void fg_retries_append(struct fg_results *report, struct fg_results *later);

/* Puts a report that has `starts` in their order, and numbers each test's tries. */
void fg_retries_by_start(struct fg_results *report);

/*
 * For the tries from `first` on, of one test that its runner repeated and counts as failed. Moves
 * the last failure to the end, since a last try that passed would excuse it. False if none failed.
 */
bool fg_retries_end_in_failure(struct fg_results *report, size_t first);

#endif
