/* The job columns of a report's rows: where and when it ran. */
#ifndef FG_REPORTS_CONVERT_JOB_H
#define FG_REPORTS_CONVERT_JOB_H

#include "reports/report.h"

/* Zero it to start. It owns its values, and an unknown one is NULL. */
struct fg_job_values {
	char *values[FG_JOB_COLUMNS];
};

/*
 * Sets a column that is still unknown, in its one proper spelling, so offer the best source first.
 * NULL and "" set nothing. Returns NULL, or what is wrong with the value.
 */
const char *fg_job_offer(struct fg_job_values *job, enum fg_job_column column, const char *value);
void fg_job_offer_all(struct fg_job_values *job, const struct fg_job_values *other);
void fg_job_values_release(struct fg_job_values *job);

/* Alike for jobs with the same values, within one process. */
uint64_t fg_job_hash(const struct fg_job_values *job);

/* Offers what the environment of a known CI system says. */
void fg_job_from_environment(struct fg_job_values *job);

/*
 * Writes a row for each result to standard output. The report's time serves if the job has none.
 * `id` is for the column `report`, or NULL to leave that out.
 */
void fg_print_rows(const struct fg_job_values *job, const struct fg_results *report,
		   const char *id);

/* Writes the header of rows that have an id; `ruled` is as in struct fg_results. */
void fg_print_header(bool ruled);

#endif
