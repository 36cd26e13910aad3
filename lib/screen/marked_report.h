/*
 * Writes the copy of the suite's reports that fg-test's --marked-report asks for: one JUnit file in
 * which each excused failure is a skip with its reason, so that a CI system's list of tests agrees
 * with the verdict.
 *
 * GitLab and dorny/test-reporter count a case as failed if it has a `failure` or an `error`, even
 * beside `skipped`. So that element is renamed to one that they ignore, and that formats/junit.c
 * reads as the failure it was. Other readers add up the suites' totals, so those are corrected.
 */
#ifndef FG_SCREEN_MARKED_REPORT_H
#define FG_SCREEN_MARKED_REPORT_H

#include "screen/rules/screening.h"

/* Call it after fg_screening_decide(), for a screening that has a `suite_run`. */
void fg_marked_report_write(const struct fg_screening *screening, const char *path);

/* Removes the file if it is such a copy, so that trouble cannot leave an earlier run's behind. */
void fg_marked_report_remove(const char *path);

#endif
