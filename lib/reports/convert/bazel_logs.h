/*
 * Reconciles Bazel's build events with the test.xml files of the same job, for overlap.c. The XML
 * names each case, so it counts in place of its target. Only the events know that it came from a
 * cache, and when the build ran.
 */
#ifndef FG_REPORTS_CONVERT_BAZEL_LOGS_H
#define FG_REPORTS_CONVERT_BAZEL_LOGS_H

#include "reports/convert/overlap.h"

/* The length of the part of `path` that is a target's folder of logs, or 0 for any other file. */
size_t fg_bazel_target_length(const char *path);

/* Changes the reports' results and outcomes in place. Build events may be left with no results. */
void fg_bazel_reconcile(struct fg_overlap_report *reports, size_t count);

#endif
