/*
 * The body of fg-junit2tsv(1): it finds reports and prints their results as rows of observations.
 *
 * Each report gets its job's columns (job.h, layout.h), is dropped if another format has the same
 * results (overlap.h) or if it was met before (duplicates.h), gets a cell and a run if
 * it has none (cell_guesser.h, run_guesser.h), and is printed (rows.h).
 */
#ifndef FG_REPORTS_CONVERT_CONVERT_H
#define FG_REPORTS_CONVERT_CONVERT_H

#include "reports/convert/job.h"
#include "reports/rename.h"

/* The options of fg-junit2tsv. */
struct fg_conversion {
	struct fg_job_values flags, environment;
	const char *layout, *manifest; /* or NULL */
	const char *former_runs;       /* a file to write, or NULL; see former_runs.h */
	enum fg_source source;
	unsigned formats; /* a bit for each that is read */
	long jobs;	  /* threads, or 0 for the cores */
	struct fg_renamer *renamer;
	unsigned rules_hash;	      /* as in struct fg_report_id */
	struct fg_known_files *known; /* or NULL */
	bool skip_bad, strict;
};

/* Converts the manifest's reports, then `paths`, which ends with NULL. Returns the exit status. */
int fg_convert(const struct fg_conversion *conversion, const char *const *paths);

#endif
