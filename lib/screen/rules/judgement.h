/*
 * The verdict on one test while it is being built. judge.c applies the rules to it, and rerun.c
 * adds what running the test again shows.
 */
#ifndef FG_SCREEN_RULES_JUDGEMENT_H
#define FG_SCREEN_RULES_JUDGEMENT_H

#include "screen/rules/screening.h"

struct fg_judgement {
	struct fg_screening *screening;
	const struct fg_run_outcome *outcome;
	const struct fg_quarantine_line *line; /* the quarantine line that covers it, or NULL */
	fg_text_list flags;
	struct fg_buf why;
	long runs, passes; /* of our own reruns */
	bool red;
	bool failing; /* no pass that we have seen shows it to be a flake */
	bool same_numbers;
};

/* What a finding does to the test: nothing, make it red, or make it red and no flake. */
enum fg_finding_severity { FG_FINDING_NOTE, FG_FINDING_RED, FG_FINDING_FAILING };

/* Records a finding: a sentence for the user, and its flag unless that is NULL. */
void fg_judgement_say(struct fg_judgement *judgement, enum fg_finding_severity severity,
		      const char *flag, const char *format, ...) FG_PRINTF(4, 5);

/* Some frameworks keep no message of a failure that they retried, so it may have been any. */
bool fg_failure_is_unknown(const struct fg_run_outcome *outcome, const struct fg_run_try *try);

/* Whether the history shows the test flaking with each of the failures that it has now. */
bool fg_judgement_flaked_before(const struct fg_judgement *judgement);

/* A known flake that was not seen to pass alone must then pass in a second run of the suite. */
bool fg_judgement_is_left_to_suite(const struct fg_judgement *judgement);

#endif
