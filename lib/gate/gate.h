/* Decides what to do about each test; fg-gate(1) lists the rules. It reads no clock. */
#ifndef FG_GATE_GATE_H
#define FG_GATE_GATE_H

#include "tickets/rules.h"

struct fg_gate_settings {
	fg_strings ignore, never_quarantine;
	long stale_days, unclear_days, silent_days;
	long min_runs, min_failures;
	double min_confidence;
	long max_streak;
	double streak_chance;
	long max_actions, max_open;
	bool batch; /* neither cap holds a quarantine back */
	long release_runs, close_runs;
	double release_chance, assumed_rate;
};

struct fg_gate {
	struct fg_gate_settings settings;
	struct fg_quarantine list;
	struct fg_ticket_index index;
};

/* Adds the decision to each record of kind `test` or `log`. One that has an action can only be
 * demoted. A screened run or a triage may add records, for the tickets that its passes close. */
void fg_gate_decide(const struct fg_gate *gate, fg_record_list *records);
void fg_gate_release(struct fg_gate *gate);

#endif
