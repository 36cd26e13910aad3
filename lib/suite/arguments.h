/* Matching the words of a command against lists of names. */
#ifndef FG_SUITE_ARGUMENTS_H
#define FG_SUITE_ARGUMENTS_H

#include <stdbool.h>

/* Whether `word`, up to any "=", matches one of the globs in `names`, which may be NULL. */
bool fg_word_matches(const char *word, const char *names);

#endif
