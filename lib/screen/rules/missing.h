/*
 * Finds tests that ran on the mainline, and that this run skips or lacks. Skipping or deleting a
 * failing test is the easiest way to make a run green, so fg-screen names each one.
 */
#ifndef FG_SCREEN_RULES_MISSING_H
#define FG_SCREEN_RULES_MISSING_H

#include "screen/rules/screening.h"

/* Adds each test that the change skipped or removed to the summary's `missing`. */
void fg_missing_find(struct fg_screening *screening);

/*
 * The id of a test that always ran before, and was skipped after a failure in its file or class, as
 * Playwright does in serial mode. NULL if there is none, or if the run is red anyway.
 */
const char *fg_missing_skipped_after_failure(struct fg_screening *screening);

#endif
