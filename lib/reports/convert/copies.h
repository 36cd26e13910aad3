/*
 * Removes the copies that TestNG and Robot Framework leave beside their own report, for overlap.c.
 * Their JUnit files hide retries, and Robot's outputs from before a merge each hold one try, so the
 * framework's own report is the one to count. A copy may cover only some of its tests, or others
 * too, so this works test by test. It never removes a failure that the own report lacks.
 */
#ifndef FG_REPORTS_CONVERT_COPIES_H
#define FG_REPORTS_CONVERT_COPIES_H

#include "reports/convert/run_guesser.h"

/* Whether a JUnit report may be such a copy, and so must wait for the rest of its job. */
bool fg_may_be_copy(const struct fg_results *report);

struct fg_copy_candidate {
	struct fg_job_report *item;
	bool shrank;	 /* results were removed from it */
	bool has_copies; /* results were removed from another, so this one must count */
};

/* Set `item` in each, and leave the rest zero. */
void fg_remove_copies(struct fg_copy_candidate *reports, size_t count);

#endif
