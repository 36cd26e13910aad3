/* What the page's scripts are given. */
#ifndef FG_RENDER_REPORT_HTML_DATA_H
#define FG_RENDER_REPORT_HTML_DATA_H

#include "render/report/report.h"

/* page/data.js describes it. Delete it before the report. `limit` is as in formats.h. */
cJSON *fg_page_data(const struct fg_report *report, size_t limit);

/* JSON with no "<", which alone can end a script element or change how it is read. */
void fg_page_add_json(struct fg_buf *out, const cJSON *value);

#endif
