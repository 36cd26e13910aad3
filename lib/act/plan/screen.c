/* The tickets for flakes that fg-screen saw. They give way to what the history has planned. */
#include "act/plan/planners.h"
#include "tickets/screen_ticket.h"

static bool has_step(const struct fg_plan *plan, const struct fg_ticket *ticket)
{
	for (size_t i = 0; i < plan->steps.count; i++)
		if (plan->steps.items[i]->ticket == ticket)
			return true;
	return false;
}

static void add_comment(struct fg_plan *plan, struct fg_plan_step *step,
			const struct fg_transition *next, const struct fg_plan_item *item)
{
	const cJSON *signature = fg_screen_ticket_new_signature(&step->marker.screen, item->record);
	const char *message = signature ? fg_json_text(signature, "message")
					: fg_json_text(item->record, "screen.message");
	const char *run = fg_json_text(item->record, "screen.run");

	if (next->op == FG_OP_REOPEN || next->op == FG_OP_CLOSE)
		FG_LIST_ADD(&plan->arena, step->comment, next->text);
	if (next->op == FG_OP_REOPEN || next->op == FG_OP_COMMENT)
		FG_LIST_ADD(&plan->arena, step->comment,
			    fg_plan_format(plan,
					   "%s failed and then passed on unchanged code%s%s%s%s",
					   item->test, *run ? ", most recently in run " : "", run,
					   *message ? ": " : ".", message));
}

/* NULL if only the ledger knows the ticket, or it has a step already. */
static struct fg_plan_step *add_step(struct fg_plan *plan, const struct fg_transition *next,
				     struct fg_plan_item *item, bool listed)
{
	struct fg_plan_step *step;

	if (next->op == FG_OP_OPEN) {
		step = fg_plan_step_open(plan, FG_TICKET_TRACKING, item);
		fg_plan_step_add(plan, step, item);
		return step;
	}
	struct fg_ticket *ticket = fg_tickets_find(&plan->index->tickets, &next->ticket->id);

	if (!ticket || has_step(plan, ticket))
		return NULL;
	step = fg_plan_step_on(plan, ticket, next->op);
	/* With no item, the text that was written from the history stays. */
	step->items = (fg_plan_items){ 0 };
	if (next->op == FG_OP_REOPEN || fg_screen_ticket_find(&item->tickets, listed).screen_only)
		FG_LIST_ADD(&plan->arena, step->items, item);
	add_comment(plan, step, next, item);
	fg_plan_step_keep(plan, step);
	return step;
}

bool fg_plan_screen(struct fg_plan *plan, cJSON *record)
{
	if (!fg_json_get(record, "screened"))
		return true;
	const struct fg_plan_item *history = fg_plan_find(plan, fg_json_text(record, "test"));
	struct fg_plan_item *item = fg_plan_add_item(plan, record);
	bool listed = fg_quarantine_first(plan->list, item->test) != NULL;
	struct fg_transition next = fg_screen_ticket_next(&item->tickets, listed, record);

	plan->as_of = fg_json_time(record, "screened.as_of");
	item->ticket = next.ticket;
	if (next.ticket && next.ticket->closed_by_human)
		item->outcome = FG_OUTCOME_CLOSED_BY_HUMAN;
	if (!fg_screen_ticket_allows(&next, record) ||
	    (history && history->step && fg_action_writes(fg_record_action(history->record))))
		return true;
	struct fg_plan_step *step = add_step(plan, &next, item, listed);

	if (step) {
		fg_screen_ticket_apply(&step->marker, next.op, record, &plan->arena);
		fg_plan_item_await(item, step, fg_transition_outcome(&next));
	}
	return true;
}
