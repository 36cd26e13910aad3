/* What the page's scripts are given. */
#ifndef FG_RENDER_HTML_DATA_H
#define FG_RENDER_HTML_DATA_H

#include "render/report.h"

/*
 * One object, which the caller deletes before the report:
 *   headline    the sentences of headline.h
 *   summary, incidents, records   as they were read; `records` are the report's `others`
 *   sections    for each, its `title` and how many `entries` it has, shown or not
 *   tests       slimmed records with the sentences of their `card`; `brief` if without evidence
 *   entries     ranked; each has its `section`, its `size`, and `members`, which index `tests`
 *   quarantine  the `total`, and `members` likewise
 * `limit` is as in formats.h.
 */
cJSON *fg_page_data(const struct fg_report *report, size_t limit);

#endif
