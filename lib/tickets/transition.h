/*
 * A transition: the next thing that should happen to a ticket, and why. The tickets for screened
 * flakes (screen_ticket.h) and for logs (log_ticket.h) are small state machines that give one. The
 * gate turns it into a decision, and fg-act works it out again from fresh tickets before it writes.
 */
#ifndef FG_TICKETS_TRANSITION_H
#define FG_TICKETS_TRANSITION_H

#include "records/decision.h"
#include "tickets/outcome.h"
#include "tickets/ticket.h"

/* The operations on a ticket. */
enum fg_ticket_op {
	FG_TICKET_OP_NONE,
	FG_TICKET_OP_OPEN,
	FG_TICKET_OP_REOPEN,
	FG_TICKET_OP_COMMENT, /* bring its body up to date, and add a comment */
	FG_TICKET_OP_REFRESH, /* bring its body up to date, which notifies nobody */
	FG_TICKET_OP_AMEND,   /* take tests out of a pull request */
	FG_TICKET_OP_CLOSE,
};

struct fg_transition {
	enum fg_ticket_op op;
	enum fg_reason reason;
	const char *text;		/* the reason as a sentence */
	const struct fg_ticket *ticket; /* NULL if there is none yet */
};

struct fg_transition fg_transition(const struct fg_ticket *ticket, enum fg_ticket_op op,
				   enum fg_reason reason, const char *text);

/* The outcome to report once the operation is done. */
enum fg_outcome fg_transition_outcome(const struct fg_transition *transition);

#endif
