/* How green the runs would have been without the costliest flakes. */
#ifndef FG_RENDER_WHAT_IF_H
#define FG_RENDER_WHAT_IF_H

#include "render/report.h"

/*
 * Sets `key` to the number of `runs`, and the list of how many would have `passed` without the
 * first 0, 1, 2... entries of flakes, up to `most`. Sets nothing if the summary has no red_jobs.
 */
void fg_what_if_set(cJSON *parent, const char *key, const struct fg_report *report, size_t most);

#endif
