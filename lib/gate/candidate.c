#include "gate/candidate.h"

struct fg_candidate fg_candidate_new(const struct fg_gate *gate, struct fg_record *record)
{
	struct fg_candidate c = {
		.gate = gate, .settings = &gate->settings, .record = record, .test = record->test
	};

	if (c.test) {
		c.tickets = fg_ticket_index_find(&gate->index, c.test->test, c.test->group);
		c.listed = fg_quarantine_first(&gate->list, c.test->test);
		c.proposal = fg_proposal_make(&gate->list, record->test);
	}
	return c;
}

bool fg_candidate_decide(struct fg_candidate *c, enum fg_action action, enum fg_reason reason,
			 const char *format, ...)
{
	if (fg_action_writes(c->action))
		c->wanted = c->action;
	c->action = action;
	c->reason = reason;
	fg_buf_cut(&c->reason_text, 0);
	FG_BUF_ADD_VARARGS(&c->reason_text, format);
	return true;
}

void fg_candidate_follow(struct fg_candidate *c, const struct fg_transition *next)
{
	enum fg_action action = next->op == FG_TICKET_OP_CLOSE ? FG_ACTION_CLOSE : FG_ACTION_ISSUE;

	fg_candidate_decide(c, next->op == FG_TICKET_OP_NONE ? FG_ACTION_NONE : action,
			    next->reason, "%s", next->text);
}

void fg_candidate_release(struct fg_candidate *c)
{
	fg_quarantine_line_release(&c->proposal.line);
	fg_buf_release(&c->reason_text);
}
