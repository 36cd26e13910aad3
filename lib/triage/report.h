/*
 * The text report of fg-triage: one entry for each way in which jobs failed, with its cause and
 * what was done about it. `fg-report --view triage` prints it.
 */
#ifndef FG_TRIAGE_REPORT_H
#define FG_TRIAGE_REPORT_H

#include "io/jsonl.h"

/*
 * Adds the report on the records of fg-gate or fg-act. After a dry run it refers the reader to the
 * file `preview`, unless that is NULL. Returns false, and adds nothing, if the records hold no
 * summary of a triage.
 */
bool fg_triage_report(struct fg_buf *out, const fg_record_list *records, const char *preview);

#endif
