/*
 * fg-report's two formats of text. Each appends a whole report to `out`, with every untrusted
 * string escaped. `limit` is as in report.h. The third format is in render/html/.
 */
#ifndef FG_RENDER_REPORT_FORMATS_H
#define FG_RENDER_REPORT_FORMATS_H

#include "render/report/report.h"

/* For a terminal or a log, sized and coloured for standard output. */
void fg_report_text(struct fg_buf *out, const struct fg_report *report, size_t limit);

/* For a CI job's summary. */
void fg_report_markdown(struct fg_buf *out, const struct fg_report *report, size_t limit);

#endif
