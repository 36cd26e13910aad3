/* Where a test lives and how to run it alone, as far as its record shows. */
#ifndef FG_RENDER_TEXT_REPRODUCE_H
#define FG_RENDER_TEXT_REPRODUCE_H

#include "io/json.h"

/* The record's `file`, or else the path that its id spells out. The caller frees it. */
char *fg_reproduce_guess_file(const cJSON *record);

/* The shipped runner that the id's shape points to, or NULL. */
const char *fg_reproduce_guess_runner(const cJSON *record);

/*
 * Adds a shell command: `pattern` with the quoted id for each {}, or for an empty pattern a guess
 * from the shape of the id. Returns false, having added nothing, if it cannot guess.
 */
bool fg_reproduce_command(struct fg_buf *out, const char *pattern, const cJSON *record);

#endif
