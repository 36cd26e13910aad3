/*
 * The CI jobs that a manifest lists, for fg-cause. Each is linked to the green jobs like it, which
 * show whether it passed when it was run again, and supply a passing log to compare with.
 */
#ifndef FG_CAUSE_JOBS_H
#define FG_CAUSE_JOBS_H

#include "reports/convert/job.h"

struct fg_listed_job {
	struct fg_job_values job;
	fg_time time;
	long attempt;
	char *conclusion, *log; /* "" where absent; `log` can be opened as it is */
	bool fork, green, has_report, passed_on_rerun;
	const char *passing_log; /* of a green job of the same workflow and cell, or NULL */
};

/* Zero it to start. */
struct fg_listed_jobs {
	FG_ARRAY(struct fg_listed_job) list; /* one for each job, in the manifest's order */
	fg_time newest;
};

/*
 * Reads the opened table to its end, leaving out jobs later than `as_of` unless that is FG_NO_TIME.
 * Relative paths start at the folder of `path`.
 */
void fg_listed_jobs_read(struct fg_listed_jobs *jobs, struct fg_table *table, const char *path,
			 fg_time as_of);
void fg_listed_jobs_release(struct fg_listed_jobs *jobs);

#endif
