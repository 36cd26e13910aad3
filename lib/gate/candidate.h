/*
 * A candidate for action: one test or log on its way through the gate, with what is known about it
 * and the decision so far. Every rule takes one. Only lib/gate uses this header.
 */
#ifndef FG_GATE_CANDIDATE_H
#define FG_GATE_CANDIDATE_H

#include "gate/gate.h"
#include "quarantine/proposal.h"
#include "records/record.h"
#include "tickets/transition.h"

struct fg_candidate {
	const struct fg_gate *gate;
	const struct fg_gate_settings *settings;
	struct fg_record *record;

	/* These are all zero for a log. */
	const struct fg_test_record *test;
	struct fg_test_tickets tickets;
	const struct fg_quarantine_line *listed; /* its first line on the list, or NULL */
	struct fg_proposal proposal;		 /* the line that a quarantine would write */

	enum fg_action action;
	enum fg_action wanted; /* the action that was turned down, if any */
	enum fg_reason reason; /* FG_NO_REASON leaves the record's earlier decision as it is */
	struct fg_buf reason_text;
	bool rests_on_verdict; /* so the verdict must have enough runs and confidence behind it */
	bool only_narrows;     /* the rules proposed FG_REASON_EXACT_SIGNATURES */
};

/* Looks up the test's tickets and quarantine line. The gate and the record must outlive it. */
struct fg_candidate fg_candidate_new(const struct fg_gate *gate, struct fg_record *record);

/*
 * Replaces the decision. If the old action would have written something, it is kept as `wanted`.
 * Returns true, so that a rule can end with `return condition && fg_candidate_decide(...)`.
 */
bool fg_candidate_decide(struct fg_candidate *c, enum fg_action action, enum fg_reason reason,
			 const char *format, ...) FG_PRINTF(4, 5);

/* Decides on the action that makes a screened flake's or a log's ticket take this transition. */
void fg_candidate_follow(struct fg_candidate *c, const struct fg_transition *next);

void fg_candidate_release(struct fg_candidate *c);

#endif
