/*
 * The steps that gate.c takes each candidate through. Each changes the candidate's decision with
 * fg_candidate_decide(), and is defined in the file that its comment names.
 */
#ifndef FG_GATE_STEPS_H
#define FG_GATE_STEPS_H

#include "gate/candidate.h"

/* rules.c: proposes what the evidence in a test's history calls for. */
void fg_gate_propose(struct fg_candidate *c);

/* checks.c: turns the proposal down if it is unsafe, premature or already in hand. */
void fg_gate_check(struct fg_candidate *c);

/*
 * screen_rules.c: both of those steps for a screened test. `history_acts` is whether the same
 * test's history already calls for an action.
 */
void fg_gate_screen(struct fg_candidate *c, const char *mainline, bool history_acts);

/* log_rules.c: both of those steps for a log. `triage` is fg-triage's summary, or NULL. */
void fg_gate_log(struct fg_candidate *c, const struct fg_triage *triage);

/* caps.c: sends the candidates for which there is no room to review. */
void fg_gate_cap(const struct fg_gate *gate, struct fg_candidate *candidates, size_t count);

#endif
