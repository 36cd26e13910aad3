/*
 * What fg-audit makes of its axes' results: the sentences on standard error, the record's keys
 * `audit` and `finding`, and the finding in the store. Only audit.c uses it.
 */
#ifndef FG_AUDIT_CONCLUSION_H
#define FG_AUDIT_CONCLUSION_H

#include "audit/axes/axes.h"
#include "audit/clues/clues.h"

struct fg_audit_results {
	struct fg_axis_finding of[FG_AXIS_COUNT]; /* numbered as fg_axes[] is */
	cJSON *entries[FG_AXIS_COUNT];		  /* the same for the record */
	struct fg_clues clues;
	char *problem; /* why the test cannot be run at all, or NULL */
};

/* Makes the entry of an axis that has its result and, with `show`, reports it. */
void fg_audit_report_axis(struct fg_audit_results *results, size_t axis, bool show);

/* Takes over the entries, and returns fg-audit's exit status. */
int fg_audit_conclude(const struct fg_audit *audit, struct fg_audit_results *results,
		      cJSON *record);

#endif
