/*
 * Prints the output of fg-fetch: a manifest, which is a TSV table with a row for each job and
 * report. flakeguard-observations(5) describes its columns.
 */
#ifndef FG_FETCH_STEPS_MANIFEST_H
#define FG_FETCH_STEPS_MANIFEST_H

#include "fetch/context/history.h"

#include <stdio.h>

/* Prints the test jobs of complete runs that the store's tables do not have yet, oldest first. */
void fg_fetch_print_manifest(const struct fg_fetch_history *history, FILE *out);

/* For a caller that chooses its own rows. `report` and `log` are paths, or "". */
void fg_fetch_print_header(FILE *out);
void fg_fetch_print_row(const struct fg_fetch_history *history, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *report, const char *log,
			FILE *out);

#endif
