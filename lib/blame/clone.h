/* Reads changes from a local clone. Commits must have passed fg_git_is_hash(). */
#ifndef FG_BLAME_CLONE_H
#define FG_BLAME_CLONE_H

#include "blame/range.h"
#include "git/git.h"

/* Fills an empty range, or sets its error. */
void fg_blame_clone_range(struct fg_git *git, const char *good, const char *bad,
			  struct fg_range *range);

/* Adds every path in the commit; nothing if it cannot be read. */
void fg_blame_clone_paths(struct fg_git *git, const char *commit, fg_strings *paths);

/* Adds the file's text at the commit; nothing if it cannot be read. */
void fg_blame_clone_file(struct fg_git *git, const char *commit, const char *path,
			 struct fg_buf *text);

#endif
