/*
 * The protected files: those that a patch must leave alone if fg-verify's checks are to mean
 * anything. They are the tests, their configuration, and whatever the checks' commands name. The
 * caller adds all of these, and then asks about each file that the patch changed.
 */
#ifndef FG_VERIFY_PROTECTED_H
#define FG_VERIFY_PROTECTED_H

#include "git/test_paths.h"
#include "verify/patch.h"

/* Zero it to start. Paths are from the root, and letter case does not count. */
struct fg_protected {
	struct fg_test_paths patterns;
	fg_strings named; /* globs for the files that commands name */
};

/* Adds a pattern as for test-path. One with "!" exempts a file. */
void fg_protected_add_pattern(struct fg_protected *protection, const char *pattern);

/* Adds the built-in patterns, from protected.txt. */
void fg_protected_add_defaults(struct fg_protected *protection);

/* Add every file that a shell command names, or only the scripts that it runs. It may be NULL. */
void fg_protected_add_command(struct fg_protected *protection, const char *command);
void fg_protected_add_scripts(struct fg_protected *protection, const char *command);

/* Adds the file or the Python module with which a test's id starts. It may be NULL. */
void fg_protected_add_test(struct fg_protected *protection, const char *test);

/* Adds the targets of the worktree's protected symbolic links. Call it after the others. */
void fg_protected_add_link_targets(struct fg_protected *protection, const struct fg_worktree *tree);

/* Whether a command or a test's id that has been added names the file. */
bool fg_protected_is_named(const struct fg_protected *protection, const char *path);

/* Whether the file, or a folder that it is in, is named as tests usually are. */
bool fg_protected_has_test_name(const char *path);

enum fg_protection {
	FG_PROTECTED_NOT,
	FG_PROTECTED_EXEMPT, /* not protected either, because a pattern with "!" says so */
	FG_PROTECTED_OWN,
	FG_PROTECTED_NAMED,
	FG_PROTECTED_TEST,
	FG_PROTECTED_CONFIGURATION,
	FG_PROTECTED_LINK,
	FG_PROTECTED_INLINE_TESTS,
};

/* Each in words, such as "a test file"; NULL for the first two. */
extern const char *const fg_protection_names[];

/* Why the file is protected. `tree` must have the patch applied, and no check may have run in it.
 */
enum fg_protection fg_protected_reason(const struct fg_protected *protection,
				       const struct fg_patch_change *change,
				       const struct fg_worktree *tree);

/* Whether the path is, or is inside, one that the worktree links to in the user's checkout. */
bool fg_protected_is_linked(const struct fg_worktree *tree, const char *path);
void fg_protected_release(struct fg_protected *protection);

#endif
