#include "tickets/transition.h"

struct fg_transition fg_transition(const struct fg_ticket *ticket, enum fg_ticket_op op,
				   enum fg_reason reason, const char *text)
{
	return (struct fg_transition){ op, reason, text, ticket };
}

enum fg_outcome fg_transition_outcome(const struct fg_transition *transition)
{
	static const enum fg_outcome outcomes[] = {
		[FG_TICKET_OP_NONE] = FG_OUTCOME_UNCHANGED,
		[FG_TICKET_OP_OPEN] = FG_OUTCOME_TRACKED,
		[FG_TICKET_OP_REOPEN] = FG_OUTCOME_REOPENED,
		[FG_TICKET_OP_COMMENT] = FG_OUTCOME_COMMENTED,
		[FG_TICKET_OP_REFRESH] = FG_OUTCOME_REFRESHED,
		[FG_TICKET_OP_CLOSE] = FG_OUTCOME_CLOSED,
	};

	return outcomes[transition->op];
}
