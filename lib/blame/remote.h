/* Reads changes from GitHub. Commits must have passed fg_git_is_hash(). */
#ifndef FG_BLAME_REMOTE_H
#define FG_BLAME_REMOTE_H

#include "blame/range.h"
#include "services/github/client.h"

/* Fills an empty range, or sets its error. The files of each commit are read in short ranges. */
void fg_remote_range(struct fg_github *github, const char *good, const char *bad,
		     struct fg_range *range);

/* Adds the file's text at the commit, and returns whether there is such a file. */
bool fg_remote_file(struct fg_github *github, const char *commit, const char *path,
		    struct fg_buf *text);

/* Looks, once, for the merged pull request that brought in a commit which names none. */
void fg_remote_pull_request(struct fg_github *github, struct fg_commit *commit);

#endif
