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

/* Whether we run in one of the systems whose variables are known, and it gives the run an id. */
bool fg_ci_env_names_run(void);

enum fg_ci_env_origin {
	FG_CI_ENV_UNKNOWN,   /* a developer's machine, or a system whose variables are not known */
	FG_CI_ENV_TRUSTED,   /* a CI job that tests the project's own code */
	FG_CI_ENV_UNTRUSTED, /* one that tests a fork's, or a pull request that may be a fork's */
};

/* Whose run this is, which decides whether its results may join a shared history. */
enum fg_ci_env_origin fg_ci_env_origin(void);

/* Outside such a system there are no candidates. */
struct fg_ci_env_job fg_ci_env_job_read(void);
void fg_ci_env_job_release(struct fg_ci_env_job *job);

#endif
