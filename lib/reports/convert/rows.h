/* Prints a report's results as rows of observations; see flakeguard-observations(5). */
#ifndef FG_REPORTS_CONVERT_ROWS_H
#define FG_REPORTS_CONVERT_ROWS_H

#include "reports/convert/job.h"

/*
 * Writes a row for each result to standard output. The report's time serves if the job has none.
 * `id` is for the column `report`, or NULL to leave that out.
 */
void fg_print_rows(const struct fg_job_values *job, const struct fg_results *report,
		   const char *id);

/* Writes the header of rows that have an id; `has_id_rules` is as in struct fg_results. */
void fg_print_header(bool has_id_rules);

#endif
