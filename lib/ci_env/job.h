/*
 * Reads the environment variables by which a CI system names the current job: its repository, run,
 * branch, commit and so on. reports/convert/job.c puts them in the columns of those names in each
 * row of test results; see flakeguard-observations(5).
 *
 * To support another system, add a function and a row of the table in job.c.
 */
#ifndef FG_CI_ENV_JOB_H
#define FG_CI_ENV_JOB_H

#include "base/text.h"
#include "records/observation.h"

/*
 * For each enum fg_job_column, its possible values, best first. They are not validated, and may be
 * "".
 */
struct fg_ci_env_job {
	fg_strings candidates[FG_JOB_COLUMNS];
};

/* Whether we run in one of the systems whose variables are known. */
bool fg_ci_env_has_job(void);

/* How many shards the usual variables say that this job's suite has, or 0. It needs no CI system.
 */
long fg_ci_env_shards(void);

/* Outside such a system there are no candidates. */
struct fg_ci_env_job fg_ci_env_job_read(void);
void fg_ci_env_job_release(struct fg_ci_env_job *job);

#endif
