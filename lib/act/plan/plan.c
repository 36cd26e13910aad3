#include "act/plan/plan.h"

#include "tickets/rules.h"

struct fg_plan_item *fg_plan_find(const struct fg_plan *plan, const char *test)
{
	uint32_t number = fg_map_finds(&plan->test_keys, fg_test_key(test).text);

	return number == FG_NONE ? NULL : plan->by_test.items[number];
}

struct fg_plan_item *fg_plan_add_item(struct fg_plan *plan, struct fg_record *record)
{
	struct fg_plan_item *item = fg_arena_alloc(&plan->arena, 1, sizeof(*item));

	item->record = record;
	item->test = record->test ? record->test->test : "";
	item->outcome = record->decision && fg_action_writes(record->decision->action)
				? FG_OUTCOME_UNCHANGED
				: FG_OUTCOME_NONE;
	FG_LIST_ADD(&plan->arena, plan->items, item);
	if (!record->test)
		return item;
	item->tickets = fg_ticket_index_find(plan->index, item->test, record->test->group);
	if (fg_map_adds_new(&plan->test_keys, fg_test_key(item->test).text))
		FG_LIST_ADD(&plan->arena, plan->by_test, item);
	return item;
}

void fg_plan_item_await(struct fg_plan_item *item, const struct fg_plan_step *step,
			enum fg_outcome outcome)
{
	item->step = step;
	item->ticket = step->ticket;
	item->outcome = outcome;
}

bool fg_plan_item_wants(const struct fg_plan_item *item, enum fg_action action)
{
	return item->record->decision->action == action || item->record->decision->wanted == action;
}

bool fg_plan_item_is_break(const struct fg_plan_item *item)
{
	return item->record->decision->reason != FG_REASON_NEW_FAILURE;
}

bool fg_plan_item_check_refusal(struct fg_plan_item *item)
{
	static const enum fg_action refusable[] = { FG_ACTION_ISSUE, FG_ACTION_QUARANTINE,
						    FG_ACTION_RELEASE };

	for (size_t i = 0; i < FG_LENGTH(refusable); i++) {
		if (!fg_plan_item_wants(item, refusable[i]))
			continue;
		const struct fg_ticket *ticket =
			fg_ticket_refusing(&item->tickets, item->record->test, refusable[i],
					   fg_plan_item_is_break(item));

		if (ticket) {
			item->ticket = ticket;
			item->outcome = FG_OUTCOME_CLOSED_BY_HUMAN;
		}
		return ticket != NULL;
	}
	return false;
}

void fg_plan_release(struct fg_plan *plan)
{
	fg_arena_release(&plan->arena);
	fg_map_release(&plan->test_keys);
}
