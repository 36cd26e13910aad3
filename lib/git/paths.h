/* Comparing paths that have forward slashes and may start at different roots. */
#ifndef FG_GIT_PATHS_H
#define FG_GIT_PATHS_H

#include <stdbool.h>
#include <stddef.h>

const char *fg_path_name(const char *path);

/* The last two parts, or all of a shorter path. */
const char *fg_path_tail(const char *path);

/* Whether `end` is the whole of `path`, or its last parts. */
bool fg_path_ends_with(const char *path, const char *end);

/* A new string: the path as code would import it, without extension, "/__init__" or "/index". */
char *fg_path_module(const char *path);

#endif
