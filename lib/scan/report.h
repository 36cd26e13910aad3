/* What fg-scan prints: its progress, and its outcome as text or as records. */
#ifndef FG_SCAN_REPORT_H
#define FG_SCAN_REPORT_H

#include "scan/state.h"

/* A line on standard error that the next one replaces, if that is a terminal. */
void fg_scan_progress(const char *format, ...) FG_PRINTF(1, 2);

/* Prints the outcome, saves the findings in the store, and returns the exit status. */
int fg_scan_report_all(struct fg_scan_state *scan);

/* Says what the test did in that run, and returns 0 for a pass, 1 for a failure, or else 2. */
int fg_scan_report_replay(const struct fg_scan_state *scan, const char *id, size_t run);

#endif
