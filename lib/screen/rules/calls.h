/*
 * Sorts the failures of a run by whose they are: the change's own, known flakes, already broken on
 * the mainline, or an outage; see "Whose failure it is" in fg-screen(1). Where no run has shown
 * that, it asks judge/judge.h. That gives only odds, so nothing here changes whether a test is red.
 */
#ifndef FG_SCREEN_RULES_CALLS_H
#define FG_SCREEN_RULES_CALLS_H

#include "screen/rules/screening.h"

/* Sets each test's `call`, and what goes with it. Call it after all rules about tests. */
void fg_calls_make(struct fg_screening *screening);

#endif
