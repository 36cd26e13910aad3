/*
 * The line that ends a sweep's report, on what became of the flakes that fg-screen found in CI
 * jobs: "Screened flakes: 1 closed, 2 to file." `fg-report --view screened` prints it.
 */
#ifndef FG_RENDER_REPORT_SCREENED_H
#define FG_RENDER_REPORT_SCREENED_H

#include "io/jsonl.h"

/* Adds the line, or nothing if the gate decided on no action for any such flake. */
void fg_report_screened_flakes(struct fg_buf *out, const fg_record_list *records);

#endif
