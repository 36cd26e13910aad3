/* Job columns from a report's path, by a pattern such as "{run}/{cell}.xml". */
#ifndef FG_REPORTS_CONVERT_LAYOUT_H
#define FG_REPORTS_CONVERT_LAYOUT_H

#include "reports/convert/job.h"

/* Dies, saying why, unless the pattern is sound. */
void fg_layout_check(const char *layout);

/*
 * Offers the job what the path says; `path` and `below` are as in struct fg_walk. Returns NULL, or
 * what is wrong, which the caller frees.
 */
char *fg_layout_apply(const char *layout, const char *path, const char *below,
		      struct fg_job_values *job);

#endif
