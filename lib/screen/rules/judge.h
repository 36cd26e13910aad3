/*
 * Judges one failed test: it is excused by the quarantine list, it is a flake, or it is failing. A
 * flake still fails the run (it is "red") if the change under test could have caused it. Each doubt
 * adds a sentence for the user, and one of the flags in fg-screen(1), such as "first_seen". A new
 * rule about one test belongs here.
 */
#ifndef FG_SCREEN_RULES_JUDGE_H
#define FG_SCREEN_RULES_JUDGE_H

#include "screen/rules/screening.h"

/*
 * `outcome` must have a failure. This may run the test again, many times. The result's strings
 * belong to the screening.
 */
struct fg_screening_test fg_judge_test(struct fg_screening *screening,
				       const struct fg_run_outcome *outcome);

#endif
