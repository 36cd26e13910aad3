/* The user's own scripts, which a command names and an old commit may lack. */
#ifndef FG_BISECT_SCRIPTS_H
#define FG_BISECT_SCRIPTS_H

#include "bisect/bisect.h"

/*
 * Lists the scripts in the plan's supplies, and adds their contents to `identity`. A word that
 * leads out of the checkout is made absolute, in a text that `kept` owns.
 */
void fg_scripts_find(struct fg_bisect_plan *plan, struct fg_buf *identity, fg_strings *kept);

#endif
