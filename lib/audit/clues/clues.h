/*
 * What points at a cause before any experiment: the test's history, the words of its failure, and
 * its source. Clues choose the order of the axes. If no axis is implicated they also give a
 * suspicion, which is reported apart from the causes.
 */
#ifndef FG_AUDIT_CLUES_CLUES_H
#define FG_AUDIT_CLUES_CLUES_H

#include "audit/experiment/trial.h"
#include "io/json.h"

/* Zero it to start. */
struct fg_clues {
	char *source;	      /* the test's own lines, or "" */
	char *cause;	      /* as fg-cause names it from the history, or "" */
	char *found_axis;     /* of an earlier finding, or "" */
	fg_strings polluters; /* of that finding */
};

/*
 * Reads the test's record or, if that shows no failure, the store's. The failures that it finds
 * become those that the audit seeks.
 */
void fg_clues_read(struct fg_clues *clues, struct fg_audit *audit, const cJSON *record);
void fg_clues_release(struct fg_clues *clues);

/* How strongly the clues point at the axis; 0 if not at all. Adds the evidence to `why`, if given.
 */
int fg_clues_weigh(const struct fg_clues *clues, const struct fg_audit *audit, const char *axis,
		   struct fg_buf *why);

/* Whether a failure's text compares two lists of the same items in different orders. */
bool fg_shows_other_order(const char *text);

#endif
