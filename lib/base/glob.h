/*
 * Globs for the names of tests and cells. Those hold brackets, so only three characters are
 * special:
 * * is any text, ? is one character, and a backslash makes the next one plain. Letter case counts.
 */
#ifndef FG_BASE_GLOB_H
#define FG_BASE_GLOB_H

#include "base/text.h"

/* Matches the whole of `text`. Its time is linear in both, but for a stretch between two stars that
 * holds a ?, which is tried at each character. */
bool fg_glob_match(const char *glob, const char *text);

/* The first of `globs` that matches, or NULL. */
const char *fg_glob_find(const fg_strings *globs, const char *text);

/* Adds the glob that matches `text` and nothing else. */
void fg_glob_escape(struct fg_buf *out, const char *text);

#endif
