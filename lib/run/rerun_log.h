/*
 * Writes the file of `fg-rerun --observations`: one row for each run of a test by itself, with the
 * source "isolated". Each row is appended as soon as its run has ended, so an interrupt loses none.
 */
#ifndef FG_RUN_RERUN_LOG_H
#define FG_RUN_RERUN_LOG_H

#include "reports/convert/job.h"
#include "run/single_run.h"

/* Zero it to start. Every function here dies if the file cannot be written. */
struct fg_rerun_log {
	struct fg_job_values job;
	const char *path;
	int fd;
};

/*
 * Opens the file for appending and writes the column names. First set any known columns in
 * `log->job`. The rest come from the CI system; failing that, the rows get a new run id and the
 * current time.
 */
void fg_rerun_log_open(struct fg_rerun_log *log, const char *path);

/* Appends one row. It is the `observe` of a struct fg_repeat_plan, with the log as `context`. */
void fg_rerun_log_add(void *context, const struct fg_single_run *run, const char *file,
		      long number);

/* Accepts one that was never opened. */
void fg_rerun_log_close(struct fg_rerun_log *log);

#endif
