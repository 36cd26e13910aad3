/*
 * What the words in a report's path usually mean. cell_guesser.c and package.c use it to tell the
 * name of a run, of a platform and of a package from the folders that every project has.
 */
#ifndef FG_REPORTS_CONVERT_PATH_WORDS_H
#define FG_REPORTS_CONVERT_PATH_WORDS_H

#include "base/text.h"

/* One spelling for ./a, a and $PWD/a. */
const char *fg_path_from_here(const char *path);

/* Adds the names in a path, without the extensions of archives and of the report itself. */
void fg_path_split(const char *path, fg_strings *names);

/* Adds the name's words but those like "junit" and "results", with a hyphen before each. */
void fg_add_telling_words(struct fg_buf *out, const char *name);

/* Whether it has a word for an operating system, a processor, a browser or a language's version. */
bool fg_names_platform(const char *name);

#endif
