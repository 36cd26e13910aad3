/*
 * Finds which condition makes a test fail, by running it through its framework's runner: alone,
 * after other tests, or under one thing that its failing run of the suite had.
 */
#ifndef FG_SCAN_ALONE_H
#define FG_SCAN_ALONE_H

#include "scan/state.h"

/*
 * Both set the test's `why` if they succeed by `deadline`. The first looks for a condition under
 * which it always fails. The second makes many more runs, to see a rare failure again.
 */
void fg_scan_explain_alone(struct fg_scan_state *scan, struct fg_scan_test *test, double deadline);
void fg_scan_provoke_alone(struct fg_scan_state *scan, struct fg_scan_test *test, double deadline);

#endif
