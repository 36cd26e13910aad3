/*
 * The text report of fg-backtest: a headline, and a table of the totals that fg-hindsight printed,
 * with a column for each settings file. `fg-report --view backtest` prints it.
 */
#ifndef FG_BACKTEST_REPORT_H
#define FG_BACKTEST_REPORT_H

#include "io/jsonl.h"

/* Adds the report. Returns false, and adds nothing, if the records hold no total. */
bool fg_backtest_report(struct fg_buf *out, const fg_record_list *records);

#endif
