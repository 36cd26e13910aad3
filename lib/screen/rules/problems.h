/*
 * Looks for signs that a run's results are not the whole story: too few tests, an exit status that
 * no failure explains, a report that was cut off. Any one of them rules out green, whatever the
 * tests did. A new rule about the run as a whole belongs here.
 */
#ifndef FG_SCREEN_RULES_PROBLEMS_H
#define FG_SCREEN_RULES_PROBLEMS_H

#include "screen/rules/screening.h"

/* Call it after the tests are judged. It adds to `summary.problems`, and sets `summary.missing`. */
void fg_problems_find(struct fg_screening *screening);

#endif
