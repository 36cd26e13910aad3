/*
 * Writes the `replay` script of a saved sweep, which runs one stage of fg-sweep, such as fg-stats,
 * again on the sweep's own copies of its input. The fixed part of the script is replay.sh, beside
 * this file. save.c is its user.
 */
#ifndef FG_STORE_SWEEPS_REPLAY_H
#define FG_STORE_SWEEPS_REPLAY_H

#include "base/buf.h"

/*
 * Adds the script to `out`. `commands` is the pipeline's log of its stages: for each, its name, its
 * program, its arguments and an empty word, every one followed by a NUL. Paths there must spell the
 * store as `store` does. The script leaves out the flags with which a stage would change anything,
 * and exports the environment variables named in `variables`, which ends with NULL, with the values
 * that they have now.
 */
void fg_replay_script(struct fg_buf *out, const char *store, const struct fg_buf *commands,
		      const char *const *variables);

#endif
