/*
 * The rule for release from quarantine. A test must have passed `release_runs` runs in a row, and
 * that streak must be too long to be luck at its old failure rate. The gate also asks this before
 * it closes a ticket, and before it proposes a quarantine that would be released at once.
 */
#ifndef FG_GATE_RELEASE_H
#define FG_GATE_RELEASE_H

#include "gate/candidate.h"

/* A test's measured passes since its last failure, in some of its cells. */
struct fg_clean_streak {
	long runs, executions;
	double rate;	  /* its old failure rate */
	double chance;	  /* of so many passes at that rate */
	bool is_enough;	  /* for a release */
	long needed_runs; /* for a release, if it goes on passing in every cell */
	bool cells_gone;  /* the test no longer runs in any of the cells */
};

/* In the cells (jobs of the build matrix) that `line` names, or in all of them if it is NULL. */
struct fg_clean_streak fg_clean_streak_in(const struct fg_candidate *c,
					  const struct fg_quarantine_line *line);

/*
 * For a quarantined test: that of its first line that is not ready, or else of its last line. Only
 * the runs after the line's `since` count.
 */
struct fg_clean_streak fg_clean_streak_of_listed(const struct fg_candidate *c);

#endif
