/* Which files a patch must leave alone if the checks are to mean anything; see fg-verify(1). */
#ifndef FG_VERIFY_SCOPE_H
#define FG_VERIFY_SCOPE_H

#include "git/test_paths.h"
#include "verify/patch.h"

/* Zero it to start. Paths are from the root, and letter case does not count. */
struct fg_protection {
	struct fg_test_paths patterns;
	fg_strings named; /* globs for what commands name */
};

/* A pattern as for test-path. One with ! frees a file, unless a command names it. */
void fg_protect_pattern(struct fg_protection *protection, const char *pattern);

/* The patterns of protected.txt. */
void fg_protect_usual(struct fg_protection *protection);

/* Whatever a shell command names, in any folder; or only the scripts that it runs. NULL is none. */
void fg_protect_named(struct fg_protection *protection, const char *command);
void fg_protect_scripts(struct fg_protection *protection, const char *command);

/* The file or the Python module with which a test's id starts. NULL is none. */
void fg_protect_test(struct fg_protection *protection, const char *test);

/* What the worktree's protected symbolic links lead to. Call it last. */
void fg_protect_link_targets(struct fg_protection *protection, const struct fg_worktree *tree);

bool fg_is_named(const struct fg_protection *protection, const char *path);

/* Why the file is protected, such as "a test file"; or NULL. `tree` has the patch and is new. */
const char *fg_protected_as(const struct fg_protection *protection, const struct fg_changed *change,
			    const struct fg_worktree *tree);

/* Whether the path is one that the worktree borrows from the user's checkout, or is inside one. */
bool fg_is_borrowed(const struct fg_worktree *tree, const char *path);
void fg_protection_release(struct fg_protection *protection);

#endif
