/*
 * Guesses from a test's id which file it is in and how to run it alone. Tickets use this for their
 * "Reproduce" section, and fg-act to find a test's code owners.
 */
#ifndef FG_RENDER_RECORD_REPRODUCE_H
#define FG_RENDER_RECORD_REPRODUCE_H

#include "records/test_record.h"

/* The record's `file`, or else the path that its id spells out. The caller frees it. */
char *fg_reproduce_guess_file(const struct fg_test_record *test);

/* The name of the bundled runner that the id's shape points to, or NULL. */
const char *fg_reproduce_guess_runner(const struct fg_test_record *test);

/*
 * Adds a shell command: `pattern` with the quoted id in place of each {}, or if `pattern` is empty,
 * a guess from the shape of the id. Returns false, having added nothing, if it cannot guess.
 */
bool fg_reproduce_command(struct fg_buf *out, const char *pattern,
			  const struct fg_test_record *test);

#endif
