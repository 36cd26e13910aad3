/*
 * Wildcard patterns for the names of tests and matrix cells. "*" matches any text, "?" matches one
 * character, and a backslash escapes the next one. Unlike in fnmatch(3), brackets are ordinary,
 * because the names are full of them. Letter case counts.
 */
#ifndef FG_BASE_GLOB_H
#define FG_BASE_GLOB_H

#include "base/text.h"

/* Matches the whole of `text`, in linear time unless a "?" stands between two stars. */
bool fg_glob_match(const char *glob, const char *text);

/* The first of `globs` that matches, or NULL. */
const char *fg_glob_find(const fg_strings *globs, const char *text);

/* Adds the glob that matches `text` and nothing else. */
void fg_glob_escape(struct fg_buf *out, const char *text);

#endif
