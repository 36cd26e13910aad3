/*
 * What the user has asked fg-bisect to do: its flags, completed from a sweep's record if there is
 * one. The caller of fg_bisect() owns everything in it.
 */
#ifndef FG_BISECT_SETTINGS_H
#define FG_BISECT_SETTINGS_H

#include "bisect/search/search.h"
#include "run/single_run.h"
#include "worktree/worktree.h"

struct fg_bisect_settings {
	const char *good, *bad;	 /* revisions */
	const char *test, *file; /* may be NULL */
	bool range_from_record;	 /* a sweep estimated `good` or `bad` */
	struct fg_search_options search_options;
	fg_strings filter; /* the values of --signature; see failure_filter.h */
	struct fg_launcher launcher;
	struct fg_worktree_settings worktree;
	long jobs, max_worktrees;
	const char *log; /* the probe log's path, or NULL for the default */
	bool fresh;	 /* ignore the probes in it */
};

#endif
