/*
 * Detects a report that one conversion meets twice, as when a folder holds both an archive and what
 * it unpacked to. Counting it twice would double its results.
 */
#ifndef FG_REPORTS_CONVERT_DUPLICATES_H
#define FG_REPORTS_CONVERT_DUPLICATES_H

#include "reports/convert/run_guesser.h"

/* Zero it to start, and release `seen` at the end. */
struct fg_duplicate_reports {
	struct fg_map seen;
	long count;
};

/* Notes the report, which must have its id, and says whether it repeats an earlier one. */
bool fg_duplicate_reports_check(struct fg_duplicate_reports *duplicates,
				const struct fg_job_report *item);

#endif
