/* Reads a patch as people and models save it, and applies it to a worktree. */
#ifndef FG_VERIFY_PATCH_H
#define FG_VERIFY_PATCH_H

#include "worktree/worktree.h"

/* What happened to one path, by git's account. A rename is a deletion and an addition. */
struct fg_changed {
	char *path; /* from the root */
	bool added;
	bool link; /* it now is a symbolic link or a submodule */
};

struct fg_patch {
	struct fg_buf text;
	bool has_context;	 /* or else only its line numbers say where a hunk belongs */
	bool from_git, prefixed; /* what its headers look like */

	FG_ARRAY(struct fg_changed) changes;
	const char *mended;    /* what was wrong with it and was put right, or NULL */
	struct fg_buf problem; /* why it did not apply */
};

/* `path` may be "-". Dies if it cannot be read. */
void fg_patch_read(struct fg_patch *patch, const char *path);

/*
 * Applies all of it or nothing, to the files and the index, and fills in `changes`. The worktree
 * must be new: it has no links to write through, and nothing has run that could configure its git.
 */
bool fg_patch_apply(struct fg_patch *patch, const struct fg_worktree *tree);

/* Adds what was applied, as git writes it. The worktree must still be new. */
void fg_patch_as_applied(struct fg_buf *out, const struct fg_worktree *tree);
void fg_patch_release(struct fg_patch *patch);

#endif
