/*
 * Reads the console output of common test frameworks. An exit status of 0 does not show that a
 * patch fixed a test, since it may have skipped the test or ended the run early. fg-verify compares
 * these figures with and without the patch to find out.
 */
#ifndef FG_VERIFY_TEST_OUTPUT_H
#define FG_VERIFY_TEST_OUTPUT_H

#include "run/single_run.h"

/* How many tests it reports as skipped. "No tests ran" counts as one. */
long fg_test_output_count_skips(const char *output);

/* How many tests it reports, including skipped ones. */
long fg_test_output_count_tests(const char *output);

/* Whether it has the line with which a framework ends, passing or failing. */
bool fg_test_output_has_summary(const char *output);

/* Whether `with` names a failed test that `without` does not. */
bool fg_test_output_has_new_failure(const char *with, const char *without);

/* Whether a run that could not be judged was skipped, as opposed to not found or not built. */
bool fg_test_output_was_skipped(const struct fg_single_run *run);

#endif
