/*
 * The environment variables that set the random seed or the clock of a run. Most
 * runtimes have no variable for their seed, so small start-up files (condition/startup/) are
 * written to the folder `scratch`, and the variables make each runtime load its own.
 */
#ifndef FG_CONDITION_ENVIRONMENT_H
#define FG_CONDITION_ENVIRONMENT_H

#include "base/text.h"

#include <stdint.h>

/* These append to `changes`, keeping its own lists. `clock` is in milliseconds since 1970. */
void fg_environment_add_seed(fg_strings *changes, const char *scratch, long seed);
void fg_environment_add_clock(fg_strings *changes, const char *scratch, const char *libfaketime,
			      int64_t clock);

/* Adds the names of the runtimes that have loaded a seed so far, as in "Python, Node". */
void fg_environment_seeded_runtimes(struct fg_buf *out, const char *scratch);

#endif
