/*
 * Helpers for file paths with forward slashes. They are for code that matches the paths of a
 * repository against those in reports and tracebacks, which may start from another folder.
 *
 * A function that returns `const char *` points into its argument. One that returns `char *` makes
 * a new string, which the caller frees.
 */
#ifndef FG_GIT_PATHS_H
#define FG_GIT_PATHS_H

#include "io/files.h"

/* The last two components, or all of a shorter path: "b/c.py" for "a/b/c.py". */
const char *fg_path_tail(const char *path);

/* Whether `end` is the whole of `path`, or its last components. */
bool fg_path_ends_with(const char *path, const char *end);

/* The path as code would import it: without its extension, "/__init__", "/index" or "/mod". */
char *fg_path_module(const char *path);

/* Like realpath(), but the path need not exist: links are followed as far as it does. */
char *fg_path_real(const char *path);

/* Whether the extension is that of a programming language. */
bool fg_path_is_source(const char *path);

/*
 * The nearest folder at or above `folder`, a real path, that holds a .git; or if there is none,
 * `folder` itself. It does not run git. The caller frees it.
 */
char *fg_path_work_tree(const char *folder);

#endif
