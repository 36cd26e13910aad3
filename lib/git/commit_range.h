/*
 * The commits and files that changed between two commits, as in `git log GOOD..BAD`. fg-blame reads
 * one from a local clone (blame/clone.h) or from a code host, and ranks what is in it.
 *
 * Zero a range to start. It owns its commits and all their strings.
 */
#ifndef FG_GIT_COMMIT_RANGE_H
#define FG_GIT_COMMIT_RANGE_H

#include "base/text.h"
#include "base/timestamp.h"

struct fg_commit {
	char *hash, *subject, *author;
	fg_time time;
	fg_strings files;
	bool files_known; /* `files` is the whole list */

	long pull_request;	     /* the number of the one that merged it; 0 if unknown */
	char *pull_request_url;	     /* NULL if unknown */
	bool pull_request_looked_up; /* the code host has been asked */
};

struct fg_commit_range {
	FG_ARRAY(struct fg_commit) commits; /* along first parents, oldest first */
	fg_strings files;		    /* those that differ between the two ends */
	bool truncated;			    /* some commits or files are not listed */
	bool diverged;			    /* the good commit is not an ancestor of the bad one */
};

/*
 * Appends a commit, and returns it; the pointer lasts until the next call. Only the first line of
 * `message` is kept, with the number of any pull request that it names.
 */
struct fg_commit *fg_commit_range_add(struct fg_commit_range *range, const char *hash,
				      const char *message, const char *author, fg_time time);

/* Reverses `commits`, for a caller that added the newest first. */
void fg_commit_range_reverse(struct fg_commit_range *range);

/* Leaves the range empty, and ready for use. */
void fg_commit_range_release(struct fg_commit_range *range);

#endif
