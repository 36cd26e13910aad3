/*
 * Reads a patch and applies it to a worktree with git, for fg-verify. Patches from people and from
 * language models are often slightly damaged, so it tolerates prose around the diff, converted line
 * ends and wrong line counts.
 */
#ifndef FG_VERIFY_PATCH_H
#define FG_VERIFY_PATCH_H

#include "worktree/worktree.h"

/* What happened to one path, by git's account. A rename is a deletion and an addition. */
struct fg_patch_change {
	char *path; /* from the root */
	bool added;
	bool link; /* it now is a symbolic link or a submodule */
};

struct fg_patch {
	struct fg_buf text;
	bool has_context;	 /* without it, only line numbers say where a hunk belongs */
	bool from_git, prefixed; /* its headers say "diff --git"; its paths start with a/ and b/ */

	FG_ARRAY(struct fg_patch_change) changes;
	const char *repaired;  /* what had to be repaired, as in "line ends", or NULL */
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
