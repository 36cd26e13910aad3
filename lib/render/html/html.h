/*
 * fg-report --format html: one self-contained page, which fetches nothing. Its styles and scripts
 * are the files in render/page/, compiled into the program. They draw the page in the browser from
 * the JSON that data.h embeds.
 */
#ifndef FG_RENDER_HTML_HTML_H
#define FG_RENDER_HTML_HTML_H

#include "render/report/report.h"

/* Reads the records in the files, with all that the page needs. Release it as any report. */
void fg_html_read_report(struct fg_report *report, const char *const *paths);

/* Appends the page of such a report. `limit` is as in report.h. */
void fg_html_report(struct fg_buf *out, const struct fg_report *report, size_t limit);

#endif
