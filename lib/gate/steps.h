/*
 * The steps that gate.c takes the records through, each in the file that its comment names. Those
 * that take a candidate change its decision with fg_candidate_decide().
 */
#ifndef FG_GATE_STEPS_H
#define FG_GATE_STEPS_H

#include "gate/candidate.h"

/* rules.c: proposes what the evidence in a test's history calls for. */
void fg_gate_propose(struct fg_candidate *c);

/* checks.c: turns the proposal down if it is unsafe, premature or already in hand. */
void fg_gate_check(struct fg_candidate *c);

/*
 * screen_summary.c: sets `screened` on each test's latest flake, and clears it elsewhere. A test
 * that has only passed, but has a ticket that a pass may close, gets a new record at the end of the
 * list. Here and below, `mainline` is as for fg_mainline_matches().
 */
void fg_gate_summarize_screens(const struct fg_gate *gate, const char *mainline,
			       struct fg_record_set *records);

/* Why this failure cannot get a ticket, with a sentence in `text`; or else FG_NO_REASON. */
enum fg_reason fg_gate_screen_exclusion(const struct fg_screen_test *screen, const char *mainline,
					const char **text);

/*
 * screen_rules.c: proposes and checks for a screened test. `history_acts` is whether the same
 * test's history already calls for an action.
 */
void fg_gate_screen(struct fg_candidate *c, const char *mainline, bool history_acts);

/*
 * log_summary.c: sets `triaged` on one log of each signature that has an issue or can get one, and
 * clears it elsewhere. An open issue whose signature has no log gets a new record at the end of the
 * list. Returns the summary that fg-triage put among the records, or NULL.
 */
const struct fg_triage *fg_gate_summarize_logs(const struct fg_gate *gate,
					       struct fg_record_set *records);

/* log_rules.c: proposes and checks for a log. `triage` is fg-triage's summary, or NULL. */
void fg_gate_log(struct fg_candidate *c, const struct fg_triage *triage);

/* caps.c: sends the candidates for which there is no room to review. */
void fg_gate_cap(const struct fg_gate *gate, struct fg_candidate *candidates, size_t count);

#endif
