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
 * Opens the file for appending and writes a header. Set what is known of `job` first. The rest
 * comes from the CI system; failing that, the rows get a new run id and the current time.
 */
void fg_rerun_log_open(struct fg_rerun_log *log, const char *path);

/* Has the type of `observe` in struct fg_repeat_plan. `context` is the struct fg_rerun_log. */
void fg_rerun_log_add(void *context, const struct fg_single_run *run, const char *file,
		      long number);

/* Accepts one that was never opened. */
void fg_rerun_log_close(struct fg_rerun_log *log);

#endif
