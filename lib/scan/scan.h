/*
 * fg-scan finds flaky tests with no history; see fg-scan(1). It runs the suite again and again,
 * with several things varied each time (conditions.h, hooks.h, suite_run.h). For each test that
 * both passed and failed (results.h) it then finds the one thing that matters: by runs of that test
 * alone (alone.h) or, failing that, by more runs of the suite. report.h tells the outcome.
 *
 * All of it happens in a copy of the project, which is restored before each run.
 */
#ifndef FG_SCAN_SCAN_H
#define FG_SCAN_SCAN_H

#include "scan/state.h"

/*
 * Each takes a scan of which only the first members are set, and returns the exit status. After a
 * signal, the first reports what it has and ends the program.
 */
int fg_scan_run(struct fg_scan_state *scan);

/* Runs the suite under the conditions until the test fails. The status is a runner's. */
int fg_scan_replay(struct fg_scan_state *scan, const char *test,
		   struct fg_scan_conditions conditions);

#endif
