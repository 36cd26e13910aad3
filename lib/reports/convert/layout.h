/*
 * The option --layout: it takes a report's job columns from its path, by a pattern such as
 * "{run}/{cell}.xml".
 */
#ifndef FG_REPORTS_CONVERT_LAYOUT_H
#define FG_REPORTS_CONVERT_LAYOUT_H

#include "reports/convert/job.h"

/* Returns NULL, or what is wrong with the pattern, which the caller frees. */
char *fg_layout_check(const char *layout);

/*
 * Fills the job's unknown columns from the path, by a checked pattern; `path` and `below` are as in
 * struct fg_walk. Returns NULL, or what is wrong, which the caller frees.
 */
char *fg_layout_apply(const char *layout, const char *path, const char *below,
		      struct fg_job_values *job);

#endif
