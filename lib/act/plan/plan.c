#include "act/plan/plan.h"

#include "tickets/rules.h"

struct fg_plan_item *fg_plan_find(const struct fg_plan *plan, const char *test)
{
	uint32_t number = fg_map_finds(&plan->test_keys, fg_test_key(test).text);

	return number == FG_NONE ? NULL : plan->by_test.items[number];
}

struct fg_plan_item *fg_plan_add_item(struct fg_plan *plan, cJSON *record)
{
	struct fg_plan_item *item = fg_arena_alloc(&plan->arena, 1, sizeof(*item));

	item->record = record;
	item->test = fg_json_is(record, "kind", "test") ? fg_json_text(record, "test") : "";
	item->outcome =
		fg_action_writes(fg_record_action(record)) ? FG_OUTCOME_UNCHANGED : FG_OUTCOME_NONE;
	FG_LIST_ADD(&plan->arena, plan->items, item);
	if (!*item->test)
		return item;
	item->tickets =
		fg_ticket_index_find(plan->index, item->test, fg_json_text(record, "group"));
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
	return fg_record_action(item->record) == action ||
	       fg_json_is(item->record, "wanted", fg_action_names[action]);
}

bool fg_plan_item_is_break(const struct fg_plan_item *item)
{
	return fg_ticket_reason_is_break(fg_json_text(item->record, "reason"));
}

bool fg_plan_item_check_refusal(struct fg_plan_item *item)
{
	static const enum fg_action refusable[] = { FG_DO_ISSUE, FG_DO_QUARANTINE, FG_DO_RELEASE };

	for (size_t i = 0; i < FG_LENGTH(refusable); i++) {
		if (!fg_plan_item_wants(item, refusable[i]))
			continue;
		const struct fg_ticket *ticket = fg_ticket_refusing(
			&item->tickets, item->record, refusable[i], fg_plan_item_is_break(item));

		if (ticket) {
			item->ticket = ticket;
			item->outcome = FG_OUTCOME_CLOSED_BY_HUMAN;
		}
		return ticket != NULL;
	}
	return false;
}

const char *fg_plan_format(struct fg_plan *plan, const char *format, ...)
{
	struct fg_buf buf = { 0 };
	va_list args;

	va_start(args, format);
	fg_buf_vaddf(&buf, format, args);
	va_end(args);
	const char *text = fg_arena_strdup(&plan->arena, fg_buf_text(&buf));

	fg_buf_release(&buf);
	return text;
}

void fg_plan_release(struct fg_plan *plan)
{
	fg_arena_release(&plan->arena);
	fg_map_release(&plan->test_keys);
}
