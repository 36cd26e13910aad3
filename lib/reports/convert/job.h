/*
 * The columns that describe a report's CI job: its repository, run, commit, cell and so on. They
 * come from flags, a manifest, the report's path and the environment, in that order of precedence.
 */
#ifndef FG_REPORTS_CONVERT_JOB_H
#define FG_REPORTS_CONVERT_JOB_H

#include "reports/results.h"

/* Zero it to start. It owns its values, and an unknown one is NULL. `fork` is "1" or "". */
struct fg_job_values {
	char *values[FG_JOB_COLUMNS];
};

/*
 * Sets a column if it is still unknown, so give the best source first. The value is normalised;
 * NULL and "" set nothing. Returns NULL, or what is wrong with the value.
 */
const char *fg_job_set_default(struct fg_job_values *job, enum fg_job_column column,
			       const char *value);
void fg_job_set_defaults(struct fg_job_values *job, const struct fg_job_values *other);
void fg_job_values_release(struct fg_job_values *job);

/* Equal for jobs with the same values, within one process. */
uint64_t fg_job_hash(const struct fg_job_values *job);

/* Fills the unknown columns with what the environment of a known CI system says. */
void fg_job_from_environment(struct fg_job_values *job);

/* Where a path that a manifest lists is: a relative one starts at its folder. Free it. */
char *fg_manifest_resolve(const char *manifest, const char *path);

#endif
