/*
 * The screen decides whether one CI run is green: it forgives known flakes, and never a real break.
 * This is its entry point, for fg-screen and fg-test. The rest of the folder is:
 *
 *   options.h   the flags
 *   inputs/     the run's results, the history, the change and the quarantine policy
 *   rules/      the decision; start at rules/screening.h
 *   output.h    text, records and annotations
 *   marked_report.h   the copy of the reports for a CI system's list of tests
 */
#ifndef FG_SCREEN_SCREEN_H
#define FG_SCREEN_SCREEN_H

#include "screen/inputs/suite_run.h"
#include "screen/options.h"

/*
 * Reads the inputs, decides, prints the verdict, and returns the exit status. `suite_run` is NULL
 * unless the caller ran the suite itself. It dies on input that cannot be read.
 *
 * If the flags are misused it prints nothing, and leaves a message for fg_usage_error() in the
 * empty buffer `misuse`.
 */
int fg_screen_run(const struct fg_screen_options *options, const struct fg_suite_run *suite_run,
		  struct fg_buf *misuse);

#endif
