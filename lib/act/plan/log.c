/* The issues for failed jobs' logs, one for each signature. */
#include "act/plan/planners.h"
#include "tickets/log_ticket.h"

static struct fg_plan_step *add_step(struct fg_plan *plan, const struct fg_transition *next,
				     struct fg_plan_item *item)
{
	const fg_tickets *tickets = &plan->index->tickets;
	struct fg_ticket_id successor = fg_log_ticket_successor(&item->record->log->triaged);
	struct fg_plan_step *step;

	if (next->op == FG_TICKET_OP_OPEN) {
		step = fg_plan_step_open(plan, FG_TICKET_LOG, item);
		step->marker.signature = item->record->log->signature;
	} else {
		step = fg_plan_step_on(plan, fg_tickets_find(tickets, &next->ticket->id), next->op);
		fg_plan_step_keep(plan, step);
	}
	if (next->op == FG_TICKET_OP_CLOSE || next->op == FG_TICKET_OP_REOPEN)
		FG_LIST_ADD(&plan->arena, step->comment, next->text);
	fg_plan_step_cite(plan, step, fg_tickets_find(tickets, &successor));
	step->items = (fg_plan_items){ 0 };
	FG_LIST_ADD(&plan->arena, step->items, item);
	fg_log_ticket_apply(&step->marker, next->op, item->record);
	return step;
}

/* The gate has checked this already, but the record may have been edited since. */
static bool may_be_posted(const struct fg_transition *next, const struct fg_log_record *log)
{
	return next->op == FG_TICKET_OP_CLOSE ||
	       (fg_log_ticket_accepts_cause(log->cause.name) && !log->fork);
}

static bool is_planned(const struct fg_plan *plan, const char *signature)
{
	for (size_t i = 0; i < plan->items.count; i++) {
		const struct fg_log_record *log = plan->items.items[i]->record->log;

		if (log && fg_equal(log->signature, signature))
			return true;
	}
	return false;
}

bool fg_plan_log(struct fg_plan *plan, struct fg_record *record)
{
	const char *signature = record->log->signature;

	if (!record->log->has_triaged)
		return true;
	if (is_planned(plan, signature)) {
		plan->error = fg_arena_format(
			&plan->arena,
			"two records sum up the signature '%s'; give the output of one fg-gate",
			signature);
		return false;
	}
	struct fg_transition next = fg_log_ticket_next(plan->index, record);
	struct fg_plan_item *item = fg_plan_add_item(plan, record);

	plan->as_of = record->as_of;
	item->ticket = next.ticket;
	if (next.ticket && next.ticket->closed_by_human)
		item->outcome = FG_OUTCOME_CLOSED_BY_HUMAN;
	if (fg_log_ticket_allows(&next, record->decision) && may_be_posted(&next, record->log))
		fg_plan_item_await(item, add_step(plan, &next, item), fg_transition_outcome(&next));
	return true;
}
