/*
 * Reads the file test.cache_status, which Bazel keeps beside each test.xml, for walk.c. The XML
 * that Bazel writes has no time, and counts whole seconds, so an honest run and a replay look the
 * same. This file says when the test really ran, and whether a remote cache answered instead.
 */
#ifndef FG_REPORTS_DISCOVER_BAZEL_STATUS_H
#define FG_REPORTS_DISCOVER_BAZEL_STATUS_H

#include "io/stream.h"
#include "reports/results.h"

#define FG_BAZEL_STATUS_FILE "test.cache_status"

/* All zero if nothing is known. */
struct fg_bazel_status {
	uint64_t milliseconds;
	bool cached;
};

struct fg_bazel_status fg_bazel_status_read(struct fg_stream *in);

/* Gives the time to a report that has none, and marks cached results. */
void fg_bazel_status_apply(struct fg_bazel_status status, struct fg_results *report);

#endif
