/* The store's findings as text, which is all that a sweep has to show before there is a history. */
#ifndef FG_RENDER_REPORT_FINDING_LIST_H
#define FG_RENDER_REPORT_FINDING_LIST_H

#include "io/jsonl.h"

/* The records are the lines of a file of findings. Those that are malformed are passed over. */
void fg_report_finding_list(struct fg_buf *out, const fg_record_list *records);

#endif
