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

/*
 * The path without its extension, and without a last "/__init__", "/index" or "/mod", which is how
 * an import names the file: "a/b" for both "a/b.py" and "a/b/index.js".
 */
char *fg_path_module(const char *path);

/*
 * Like realpath(), but it never fails. It resolves the leading part of the path that exists, and
 * appends the rest as it is.
 */
char *fg_path_real(const char *path);

/* Whether the extension is that of a programming language. */
bool fg_path_is_source(const char *path);

/*
 * The root of the checkout that holds `folder`: the nearest folder at or above it with a .git in
 * it, or else `folder` itself. `folder` must be absolute, with its links resolved. This does not
 * run git.
 */
char *fg_path_work_tree(const char *folder);

#endif
