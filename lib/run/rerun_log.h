/* Appends isolated runs to a file of observations, each as soon as it has ended. */
#ifndef FG_RUN_RERUN_LOG_H
#define FG_RUN_RERUN_LOG_H

#include "reports/convert/job.h"
#include "run/single_run.h"

struct fg_rerun_log {
	struct fg_job_values job;
	const char *path;
	int fd;
};

/* Set what is known of `job` first. The rest comes from the CI system, else is a new run, now. */
void fg_rerun_log_open(struct fg_rerun_log *out, const char *path);

/* An `observe` for struct fg_repeat_plan; `isolated` is a struct fg_rerun_log. */
void fg_rerun_log_add(void *isolated, const struct fg_single_run *one, const char *file,
		      long number);
void fg_rerun_log_close(struct fg_rerun_log *out);

#endif
