/* Finds the reports that one conversion meets twice, as in an archive and what it unpacked to. */
#ifndef FG_REPORTS_CONVERT_REPEATS_H
#define FG_REPORTS_CONVERT_REPEATS_H

#include "reports/convert/runs.h"

/* Zero it to start, and release `seen` at the end. */
struct fg_repeated_reports {
	struct fg_map seen;
	long count;
};

/* Notes the report, which must have its id, and says whether it repeats an earlier one. */
bool fg_is_repeat(struct fg_repeated_reports *repeats, const struct fg_placed_report *placed);

#endif
