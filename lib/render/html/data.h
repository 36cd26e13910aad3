/*
 * The JSON that is embedded in the HTML report for its scripts to draw. render/page/data.js
 * describes its shape.
 */
#ifndef FG_RENDER_HTML_DATA_H
#define FG_RENDER_HTML_DATA_H

#include "render/report/report.h"

/* The keys of a test's record that go to the scripts as they are. The list ends with NULL. */
extern const char *const fg_html_page_keys[];

/* The data of a report that was read with those keys. Delete it before releasing the report. */
cJSON *fg_html_data(const struct fg_report *report, size_t limit);

/* Adds JSON with every "<" escaped, which makes it safe inside a script element. */
void fg_html_add_json(struct fg_buf *out, const cJSON *value);

#endif
