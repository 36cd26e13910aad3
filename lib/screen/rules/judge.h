/*
 * Rules on one failed test: it is excused by the quarantine list, it is a flake, or it is failing.
 * A flake may still be red, if the change could have caused it. Each doubt adds one of the flags
 * that fg-screen(1) lists, and a sentence for the user. A new rule about one test belongs here.
 */
#ifndef FG_SCREEN_RULES_JUDGE_H
#define FG_SCREEN_RULES_JUDGE_H

#include "screen/rules/screening.h"

/* It may run the test again, many times. The result's strings belong to the screening. */
struct fg_screen_test fg_judge_test(struct fg_screening *screening,
				    const struct fg_run_outcome *outcome);

#endif
