/*
 * Which files of a repository are tests: by the usual names (tests/, *_test.go, *.spec.ts), or by
 * the globs of the setting test-path. fg-lint checks those files, and fg-verify keeps a patch from
 * changing them.
 */
#ifndef FG_GIT_TEST_PATHS_H
#define FG_GIT_TEST_PATHS_H

#include "base/text.h"

/* Globs to match against "/PATH", with PATH relative to the repository's root. Zero it to start. */
struct fg_test_paths {
	fg_strings include;
	fg_strings exclude; /* from patterns that start with "!"; they win over `include` */
};

/*
 * Adds one value of test-path. As in .gitignore, it names files or a folder of them, and applies at
 * any depth unless it has a slash before its end.
 */
void fg_test_paths_add(struct fg_test_paths *paths, const char *pattern);
void fg_test_paths_release(struct fg_test_paths *paths);

/* Whether `rooted`, a path of the form "/PATH", is named as tests usually are. */
bool fg_test_paths_is_usual(const char *rooted);

#endif
