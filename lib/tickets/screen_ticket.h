/*
 * The life cycle of the ticket for a flake that fg-screen saw. It opens at the first flake, gets a
 * comment for each new signature, closes on a green run, and reopens on a relapse. Its input is the
 * key `screened`, in which the gate sums up a test's screen records; see fg-gate(1).
 */
#ifndef FG_TICKETS_SCREEN_TICKET_H
#define FG_TICKETS_SCREEN_TICKET_H

#include "tickets/index.h"
#include "tickets/transition.h"

/*
 * A ticket reports no more signatures than this. Otherwise a message with a part that changes, and
 * that the signature fails to mask, would bring a comment for every run.
 */
enum { FG_SCREEN_TICKET_SIGNATURES = 5 };

/* Where a test stands. The pointers last as long as the index. */
struct fg_screen_ticket {
	const struct fg_ticket *ticket;	      /* the one for its screened flakes, or NULL */
	const struct fg_marker_screen *state; /* what that remembers; never NULL */
	bool screen_only; /* it was opened for a screened flake, and no quarantine depends on it */
};

/* `listed` is whether the test is on the quarantine list. */
struct fg_screen_ticket fg_screen_ticket_find(const struct fg_test_tickets *tickets, bool listed);

/* What its screen records, taken together, call for. */
struct fg_transition fg_screen_ticket_next(const struct fg_test_tickets *tickets, bool listed,
					   const struct fg_screened *screened);

/* Whether the gate's decision allows the transition. */
bool fg_screen_ticket_allows(const struct fg_transition *transition,
			     const struct fg_decision *decision);

/* A signature that the ticket should report next, or NULL. */
const struct fg_screened_signature *
fg_screen_ticket_new_signature(const struct fg_marker_screen *state,
			       const struct fg_screened *screened);

/* Records the operation in `marker`, which must come from fg_marker_copy() or fg_marker_new(). */
void fg_screen_ticket_apply(struct fg_marker *marker, enum fg_ticket_op op,
			    const struct fg_screened *screened, struct fg_arena *arena);

#endif
