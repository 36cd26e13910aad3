/* The formats of a report. Each adds its whole text to `out`. */
#ifndef FG_RENDER_REPORT_FORMATS_H
#define FG_RENDER_REPORT_FORMATS_H

#include "render/report/report.h"

#include <stdint.h>

/* `limit` is how many entries to give in full, or one of these. */
#define FG_ONE_SCREEN ((size_t)0)
#define FG_EVERYTHING SIZE_MAX

/* Sized and coloured for standard output. */
void fg_render_text(struct fg_buf *out, const struct fg_report *report, size_t limit);
void fg_render_markdown(struct fg_buf *out, const struct fg_report *report, size_t limit);

/* One self-contained page, of a report from fg_report_read_for_page(). */
void fg_render_html(struct fg_buf *out, const struct fg_report *report, size_t limit);

#endif
