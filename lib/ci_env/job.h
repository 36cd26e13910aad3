/*
 * Reads the environment variables by which a CI system names the current job: its repository, run,
 * branch, commit and so on. They become the job columns of the observations that are made in it.
 *
 * To support another system, add a function and a row of the table in job.c.
 */
#ifndef FG_CI_ENV_JOB_H
#define FG_CI_ENV_JOB_H

#include "base/text.h"
#include "records/observation.h"

/* For each column, the values on offer, best first. They are not validated, and may be "". */
struct fg_ci_env_job {
	fg_strings candidates[FG_JOB_COLUMNS];
};

/* Whether we run in one of the systems whose variables are known. */
bool fg_ci_env_has_job(void);

/* Outside such a system there are no candidates. */
struct fg_ci_env_job fg_ci_env_job_read(void);
void fg_ci_env_job_release(struct fg_ci_env_job *job);

#endif
