/* The project under review: where it starts, and which of its files hold tests. */
#ifndef FG_LINT_PROJECT_H
#define FG_LINT_PROJECT_H

#include "base/text.h"

struct fg_project {
	char *top;	  /* real path of the git work tree, or else of the current folder */
	char *here;	  /* the current folder from the top, ending in a slash; "" at the top */
	fg_strings only;  /* globs for test files; none means the usual names */
	fg_strings never; /* globs that overrule those */
};

void fg_project_open(struct fg_project *project);
void fg_project_release(struct fg_project *project);

/* One value of the setting test-path. */
void fg_project_add_test_path(struct fg_project *project, const char *pattern);

/* Whether a file, named from the top, is in a known language and may hold tests. */
bool fg_project_holds_tests(const struct fg_project *project, const char *path);

/* Whether a path, from the top and with a slash before it, is named as tests usually are. */
bool fg_is_usual_test_path(const char *rooted);

/* Whether a folder of that name holds other people's code. */
bool fg_is_foreign_folder(const char *name);

/* New strings. A path that the user typed, from the top if it is inside; and the way back. */
char *fg_project_from_top(const struct fg_project *project, const char *typed);
char *fg_project_from_here(const struct fg_project *project, const char *path);

/* A new string: the real path of a regular file inside the project, or NULL for anything else. */
char *fg_project_locate(const struct fg_project *project, const char *untrusted_path);

#endif
