/* Runs a failed test again by itself, and adds what that shows to its judgement. judge.c uses it.
 */
#ifndef FG_SCREEN_RULES_RERUN_H
#define FG_SCREEN_RULES_RERUN_H

#include "screen/rules/judgement.h"

/*
 * Reruns it until it passes or cannot run, at most `max_runs` times. Returns whether it passed and
 * left no doubt.
 */
bool fg_judgement_rerun(struct fg_judgement *judgement, long max_runs);

/* One pass says little about a test whose code has changed, so it is run until its rate shows. */
void fg_judgement_check_rate(struct fg_judgement *judgement);

#endif
