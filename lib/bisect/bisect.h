/* Runs a search in disposable worktrees, and prints its records; see fg-bisect(1). */
#ifndef FG_BISECT_BISECT_H
#define FG_BISECT_BISECT_H

#include "bisect/search.h"
#include "run/single_run.h"
#include "worktree/worktree.h"

struct fg_bisect_plan {
	const char *good, *bad;	 /* revisions */
	const char *test, *file; /* may be NULL */
	bool range_from_record;
	struct fg_search_terms terms;
	fg_strings wanted; /* as in wanted.h */
	struct fg_launcher launcher;
	struct fg_worktree_settings supplies;
	long jobs, max_worktrees;
	const char *log; /* NULL for the usual place */
	bool fresh;
};

/* Returns the exit status. The launcher is prepared. An interrupt ends the program. */
int fg_bisect(struct fg_bisect_plan *plan);

#endif
