/* Runs the whole suite for fg-scan, under given conditions, and records its results. */
#ifndef FG_SCAN_SUITE_RUN_H
#define FG_SCAN_SUITE_RUN_H

#include "scan/state.h"

/*
 * The first run, which is plain. It also finds out which framework runs, what can be varied and how
 * to run one test. Returns false if there were no results.
 */
bool fg_scan_first_run(struct fg_scan_state *scan);

/* Appends a run to the scan. The end of the budget cuts it short. */
void fg_scan_run_suite(struct fg_scan_state *scan, struct fg_scan_conditions conditions);

/* About how long such a run would take. */
double fg_scan_expected_seconds(const struct fg_scan_state *scan,
				const struct fg_scan_conditions *conditions);

#endif
