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
	const struct fg_screened_signature *signature =
		fg_screen_ticket_new_signature(&step->marker.screen, item->record->screened);
	const char *message = signature ? signature->message : item->record->screen->message;
	const char *run = item->record->screen->job.run;

	if (next->op == FG_TICKET_OP_REOPEN || next->op == FG_TICKET_OP_CLOSE)
		FG_LIST_ADD(&plan->arena, step->comment, next->text);
	if (next->op == FG_TICKET_OP_REOPEN || next->op == FG_TICKET_OP_COMMENT)
		FG_LIST_ADD(&plan->arena, step->comment,
			    fg_arena_format(&plan->arena,
					    "%s failed and then passed on unchanged code%s%s%s%s",
					    item->test, *run ? ", most recently in run " : "", run,
					    *message ? ": " : ".", message));
}

/* NULL if only the ledger knows the ticket, or it has a step already. */
static struct fg_plan_step *add_step(struct fg_plan *plan, const struct fg_transition *next,
				     struct fg_plan_item *item, bool listed)
{
	struct fg_plan_step *step;

	if (next->op == FG_TICKET_OP_OPEN) {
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
	if (next->op == FG_TICKET_OP_REOPEN ||
	    fg_screen_ticket_find(&item->tickets, listed).screen_only)
		FG_LIST_ADD(&plan->arena, step->items, item);
	add_comment(plan, step, next, item);
	fg_plan_step_keep(plan, step);
	return step;
}

/* An open issue that no history stands behind is rewritten when its test gains a finding. */
static void refresh_for_finding(struct fg_plan *plan, const struct fg_transition *next,
				struct fg_plan_item *item, bool listed)
{
	const char *hash = fg_plan_item_finding_hash(plan, item);
	struct fg_ticket *ticket =
		hash && next->ticket ? fg_tickets_find(&plan->index->tickets, &next->ticket->id)
				     : NULL;

	if (!ticket || ticket->state != FG_TICKET_OPEN || fg_equal(hash, ticket->marker.digest) ||
	    has_step(plan, ticket) || !fg_plan_may_change(plan, ticket) ||
	    !fg_screen_ticket_find(&item->tickets, listed).screen_only)
		return;
	struct fg_plan_step *step = fg_plan_step_on(plan, ticket, FG_TICKET_OP_REFRESH);

	step->items = (fg_plan_items){ 0 };
	FG_LIST_ADD(&plan->arena, step->items, item);
	step->marker.digest = hash;
	fg_plan_step_keep(plan, step);
	fg_plan_item_await(item, step, FG_OUTCOME_REFRESHED);
}

bool fg_plan_screen(struct fg_plan *plan, struct fg_record *record)
{
	if (!record->screened)
		return true;
	const struct fg_plan_item *history = fg_plan_find(plan, record->test->test);
	struct fg_plan_item *item = fg_plan_add_item(plan, record);
	bool listed = fg_quarantine_first(plan->list, item->test) != NULL;
	struct fg_transition next = fg_screen_ticket_next(&item->tickets, listed, record->screened);

	plan->as_of = record->screened->as_of;
	item->ticket = next.ticket;
	if (next.ticket && next.ticket->closed_by_human)
		item->outcome = FG_OUTCOME_CLOSED_BY_HUMAN;
	if (history && history->step && fg_action_writes(history->record->decision->action))
		return true;
	if (!fg_screen_ticket_allows(&next, record->decision)) {
		refresh_for_finding(plan, &next, item, listed);
		return true;
	}
	struct fg_plan_step *step = add_step(plan, &next, item, listed);

	if (step) {
		const char *hash = step->items.count ? fg_plan_item_finding_hash(plan, item) : NULL;

		step->marker.digest = hash ? hash : step->marker.digest;
		fg_screen_ticket_apply(&step->marker, next.op, record->screened, &plan->arena);
		fg_plan_item_await(item, step, fg_transition_outcome(&next));
	}
	return true;
}
