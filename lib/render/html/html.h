/*
 * fg-report --format html: one self-contained page, which fetches nothing. Its styles and scripts
 * are the files in render/page/, compiled into the program. They draw the page in the browser from
 * the JSON that data.h embeds.
 */
#ifndef FG_RENDER_HTML_HTML_H
#define FG_RENDER_HTML_HTML_H

#include "render/report/report.h"

/* Appends the page of a report that was read with fg_html_page_keys. `limit` is as in report.h. */
void fg_html_report(struct fg_buf *out, const struct fg_report *report, size_t limit);

#endif
