/* Applies all of fg-screen's rules to one run, and reaches the verdict. See screening.h. */
#ifndef FG_SCREEN_RULES_VERDICT_H
#define FG_SCREEN_RULES_VERDICT_H

#include "screen/rules/screening.h"

/*
 * Fills in the screening's `tests`, sorted by id, and its `summary`. It may run tests again.
 * Returns the exit status: FG_EXIT_OK for green, FG_EXIT_NO for red, and otherwise FG_EXIT_TROUBLE.
 */
int fg_screening_decide(struct fg_screening *screening);

#endif
