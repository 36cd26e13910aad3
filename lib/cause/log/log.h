/*
 * Reads a CI job's log for fg-cause, in one pass and in bounded memory, whatever its size. It gives
 * the excerpt that says why the job failed, and the failed tests that the log names.
 */
#ifndef FG_CAUSE_LOG_LOG_H
#define FG_CAUSE_LOG_LOG_H

#include "base/timestamp.h"
#include "cause/log/excerpt.h"
#include "cause/log/failed_tests.h"
#include "io/stream.h"

struct fg_log {
	long lines;
	fg_time time;	  /* of its first line, or FG_NO_TIME */
	bool step_failed; /* the CI system says so in it */
	struct fg_excerpt excerpt;
	fg_failed_tests tests;
};

/*
 * The first fills in `log` from a failed job's log. The second adds a green job's lines to
 * `passing`. Both read `in` to its end, and the caller must check `in->problem`.
 */
void fg_log_read(struct fg_log *log, struct fg_stream *in, const struct fg_passing_log *passing);
void fg_log_read_passing(struct fg_passing_log *passing, struct fg_stream *in);

void fg_log_release(struct fg_log *log);

#endif
