/*
 * The list of times and time zones in which the clocks axis of fg-audit runs a test. Some cases
 * start at an awkward time, such as a leap day. Others start just before a boundary, such as
 * midnight, so that the run crosses it.
 */
#ifndef FG_AUDIT_AXES_CLOCK_CASES_H
#define FG_AUDIT_AXES_CLOCK_CASES_H

#include "audit/experiment/trial.h"

struct fg_clock_case {
	struct fg_audit_condition with, without; /* the case and its control */
	int64_t lead; /* milliseconds from the run's start to the boundary; 0 if it crosses none */
	bool suspect; /* it has failed, and has not yet been compared with its control */
};

/* The simplest come first, so that a failure is given the simplest explanation that fits. */
typedef FG_ARRAY(struct fg_clock_case) fg_clock_cases;

/*
 * Appends all cases for a test that runs for `seconds`. Unless the clock can be `moved`, there are
 * only zones. The caller releases both conditions of each.
 */
void fg_clock_cases_list(fg_clock_cases *cases, const struct fg_audit *audit, bool moved,
			 double seconds);

/* Appends a case that starts `lead` milliseconds before an ordinary midnight. */
void fg_clock_cases_add_midnight(fg_clock_cases *cases, fg_time now, int64_t lead);

/* The condition "on an ordinary day" near `now`, in the user's zone. */
struct fg_audit_condition fg_clock_cases_control(fg_time now);

#endif
