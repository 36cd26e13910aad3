/*
 * The what-if chart of the HTML report: how many jobs and runs would have passed if the breaks and
 * the costliest flakes had been fixed. A job counts only when every failure in it is fixed.
 */
#ifndef FG_RENDER_HTML_WHAT_IF_H
#define FG_RENDER_HTML_WHAT_IF_H

#include "render/report/report.h"

/*
 * Sets `key` to an object. `jobs` and `runs` are the real totals, and `breaks` counts the breaks.
 * Item N of `passed` is how many jobs and runs would have passed without the breaks and the N
 * costliest flakes, for N up to `most`. Sets nothing if there is nothing to fix, or if the summary
 * has no red_jobs.
 */
void fg_what_if_set(cJSON *parent, const char *key, const struct fg_report *report, size_t most);

#endif
