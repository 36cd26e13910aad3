/*
 * Finds and reads the test reports in files, folders, archives and standard input, in a stable
 * order. fg-junit2tsv uses it, as does any program that runs tests and wants their results.
 */
#ifndef FG_REPORTS_DISCOVER_WALK_H
#define FG_REPORTS_DISCOVER_WALK_H

#include "reports/discover/read_queue.h"

#define FG_STANDARD_INPUT "standard input" /* the path that the callbacks get for "-" */

/* Makes all the callbacks before it returns. A path that holds no report is `bad`. */
void fg_walk(const struct fg_walk *walk, const char *path);

/* The same, but the queue parses the reports on its threads, and may make the callbacks later. */
void fg_walk_queued(const struct fg_walk *walk, const char *path, struct fg_read_queue *queue);

#endif
