/* Appends isolated runs to a file of observations, each as soon as it has ended. */
#ifndef FG_RUN_ISOLATED_H
#define FG_RUN_ISOLATED_H

#include "reports/convert/job.h"
#include "run/one.h"

struct fg_isolated {
	struct fg_job_values job;
	const char *path;
	int fd;
};

/* Set what is known of `job` first. The rest comes from the CI system, else is a new run, now. */
void fg_isolated_open(struct fg_isolated *out, const char *path);

/* An `observe` for struct fg_repeat_plan; `isolated` is a struct fg_isolated. */
void fg_isolated_add(void *isolated, const struct fg_one *one, const char *file, long number);
void fg_isolated_close(struct fg_isolated *out);

#endif
