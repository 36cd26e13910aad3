/*
 * Finds the red tests that a run shows to be broken at the base of the change too, and under
 * allow-broken excuses them; see "Broken at the base" in fg-screen(1). The run is either the base
 * commit's own, from the store, or one made now (base_run.h). History's odds are for calls.h.
 */
#ifndef FG_SCREEN_RULES_BROKEN_H
#define FG_SCREEN_RULES_BROKEN_H

#include "screen/rules/screening.h"

/* Call it once every failed test has been judged. It may run tests. */
void fg_broken_find(struct fg_screening *screening);

#endif
