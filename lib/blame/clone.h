/*
 * Reads commits and files from a local clone by running git, for blame.c. Every commit that is
 * given must have passed fg_git_is_hash(), so that git cannot take it for an option.
 */
#ifndef FG_BLAME_CLONE_H
#define FG_BLAME_CLONE_H

#include "git/commit_range.h"
#include "git/git.h"

/* Fills an empty range. Returns NULL, or why it could not, which the caller frees. */
char *fg_blame_clone_range(struct fg_git *git, const char *good, const char *bad,
			   struct fg_commit_range *range);

/* Adds every path in the commit; nothing if it cannot be read. */
void fg_blame_clone_paths(struct fg_git *git, const char *commit, fg_strings *paths);

/* The file's text at the commit, or "" if it cannot be read. The caller frees it. */
char *fg_blame_clone_file(struct fg_git *git, const char *commit, const char *path);

#endif
