/*
 * The project that fg-lint checks: its root folder, conversions between paths from that root and
 * from the current folder, and which of its files are tests.
 */
#ifndef FG_LINT_PROJECT_H
#define FG_LINT_PROJECT_H

#include "git/test_paths.h"

struct fg_project {
	char *top;  /* real path of the git work tree, or else of the current folder */
	char *here; /* the current folder from `top`, ending in a slash; "" at the top */
	struct fg_test_paths test_paths; /* with none to include, the usual names apply */
};

/* Finds the project around the current folder. The caller may then add to `test_paths`. */
void fg_project_open(struct fg_project *project);
void fg_project_release(struct fg_project *project);

/* Whether the file, a path from `top`, is in a language that we can lint and may hold tests. */
bool fg_project_is_test_file(const struct fg_project *project, const char *path);

/* Whether a folder of this name holds third-party code, as node_modules does. */
bool fg_project_is_vendored(const char *name);

/* A path that the user typed, made relative to `top`, or absolute if it is outside. Free it. */
char *fg_project_from_top(const struct fg_project *project, const char *typed);

/* A path from `top`, made relative to the current folder. Free it. */
char *fg_project_from_here(const struct fg_project *project, const char *path);

/*
 * The real path of a regular file inside the project, which the caller frees. NULL for anything
 * else, so that a path in a diff cannot lead out of the project.
 */
char *fg_project_find_file(const struct fg_project *project, const char *untrusted_path);

#endif
