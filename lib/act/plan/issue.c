/*
 * Issues for breaks, and tracking issues for flakes. Both are opened for a test or a group, gain
 * tests, are brought up to date as the evidence changes, and close when all their tests recover.
 */
#include "act/plan/planners.h"
#include "tickets/rules.h"

#include <stdlib.h>

struct planner {
	struct fg_plan *plan;
	bool tracking;			       /* it plans tracking issues, not issues for breaks */
	FG_ARRAY(struct fg_plan_step *) open;  /* a step for each open issue; most are dropped */
	struct fg_plan_step_map open_by_group; /* the same steps */
	struct fg_plan_step_map new_by_key;    /* those that open an issue, by deduplication key */
	struct fg_map listed;		       /* the keys of the tests on the quarantine list */
};

/* Whether the issue is still about this test's present trouble, and not an earlier break. */
static bool still_covers(const struct planner *p, const struct fg_ticket *issue,
			 const struct fg_plan_item *item)
{
	return p->tracking ||
	       fg_ticket_covers(issue, item->record->test, fg_ticket_is_about_break(issue));
}

static void claim_group(struct planner *p, struct fg_plan_step *step, const char *group)
{
	if (*group)
		*fg_plan_step_map_at(&p->open_by_group, fg_strdup(group)) = step;
}

static void add_open_issue(struct planner *p, struct fg_ticket *issue)
{
	struct fg_plan_step *step = fg_plan_step_on(p->plan, issue, FG_TICKET_OP_REFRESH);

	FG_PUSH(p->open, step);
	claim_group(p, step, issue->marker.group);
	/* A test that failed alone gains a group once a second test fails with it. */
	for (size_t i = 0; i < step->items.count; i++)
		if (still_covers(p, issue, step->items.items[i]))
			claim_group(p, step, step->items.items[i]->record->test->group);
}

/* The gate checked this too, but against the tickets as they were last fetched. */
static bool needs_issue(struct fg_plan_item *item)
{
	const struct fg_ticket *closed = item->tickets.closed_issue;

	return item->record->decision->action == FG_ACTION_ISSUE &&
	       !fg_plan_item_check_refusal(item) &&
	       !fg_ticket_covers(item->tickets.open[FG_TICKET_ISSUE], item->record->test,
				 fg_plan_item_is_break(item)) &&
	       (!closed || fg_ticket_predates_failure(closed, item->record->test));
}

/* A line that is only being widened already has an owner: an issue of ours, or whoever wrote it. */
static bool needs_tracking(const struct fg_plan *plan, struct fg_plan_item *item)
{
	return !item->tracking && fg_plan_needs_quarantine(plan, item) &&
	       !fg_quarantine_first(plan->list, item->test);
}

/*
 * These two add the item to an issue and return its step. An issue whose marker is full still
 * stands for the rest of its group's break, but a tracking issue must name each test that it
 * tracks.
 */

static struct fg_plan_step *join_open_issue(struct planner *p, struct fg_plan_item *item)
{
	struct fg_plan_step *step =
		*fg_plan_step_map_at(&p->open_by_group, fg_strdup(item->record->test->group));

	if (!step || (!p->tracking && !fg_ticket_covers(step->ticket, item->record->test,
							fg_plan_item_is_break(item))))
		return NULL;
	if (fg_plan_step_add(p->plan, step, item))
		FG_LIST_ADD(&p->plan->arena, step->added, item);
	else if (p->tracking)
		return NULL;
	return step;
}

static struct fg_plan_step *join_new_issue(struct planner *p, struct fg_plan_item *item)
{
	bool batch = p->tracking && p->plan->batch;
	struct fg_plan_step **step = fg_plan_step_map_at(
		&p->new_by_key, batch ? fg_strdup("batch")
				      : fg_ticket_dedup_key(FG_ACTION_ISSUE, item->test,
							    item->record->test->group));

	if (*step && (fg_plan_step_add(p->plan, *step, item) || !p->tracking))
		return *step;
	*step = fg_plan_step_open(p->plan, p->tracking ? FG_TICKET_TRACKING : FG_TICKET_ISSUE,
				  batch ? NULL : item);
	fg_plan_step_add(p->plan, *step, item);
	return *step;
}

static void give_issue(struct planner *p, struct fg_plan_item *item)
{
	struct fg_plan_step *step = join_open_issue(p, item);

	if (!step)
		step = join_new_issue(p, item);
	if (p->tracking)
		item->tracking = step->ticket;
	else if (step->op == FG_TICKET_OP_OPEN || step->added.count)
		fg_plan_item_await(item, step, FG_OUTCOME_REPORTED);
	else
		item->ticket = step->ticket;
}

/* The action "close" is for a tracking issue if its reason is "withdrawn", else for a break. */
static bool has_recovered(const struct planner *p, const struct fg_plan_item *item)
{
	return item->releasing ||
	       (item->record->decision->action == FG_ACTION_CLOSE &&
		(item->record->decision->reason == FG_REASON_WITHDRAWN) == p->tracking);
}

/* Having no record proves nothing, so at least one test must show that it has recovered. */
static bool is_resolved(const struct planner *p, const struct fg_plan_step *step)
{
	const fg_text_list *tests = &step->ticket->marker.tests;
	bool proved = step->items.count > 0;

	for (size_t i = 0; i < step->items.count; i++)
		if (!has_recovered(p, step->items.items[i]))
			return false;
	for (size_t i = 0; p->tracking && i < tests->count; i++) {
		if (fg_plan_find(p->plan, tests->items[i]))
			continue;
		struct fg_test_tickets known =
			fg_ticket_index_find(p->plan->index, tests->items[i], "");

		if (known.open[FG_TICKET_QUARANTINE] ||
		    fg_map_finds(&p->listed, fg_test_key(tests->items[i]).text) != FG_NONE)
			return false;
		/* An older release ended some earlier quarantine, and proves nothing. */
		proved |= known.released && known.released->origin == FG_TICKET_FROM_TRACKER &&
			  fg_ticket_compare(known.released, step->ticket) > 0;
	}
	return proved;
}

static void close_issue(struct fg_plan *plan, struct fg_plan_step *step)
{
	const char *why = step->items.count ? step->items.items[0]->record->decision->reason_text
					    : "It has left the quarantine list.";

	step->op = FG_TICKET_OP_CLOSE;
	for (size_t i = 0; i < step->items.count; i++) {
		struct fg_plan_item *item = step->items.items[i];

		if (item->releasing) {
			why = fg_arena_format(
				&plan->arena,
				"It has recovered, and a %s takes it off the quarantine list.",
				plan->change_noun);
			fg_plan_step_cite(plan, step, item->ticket);
		}
		if (!item->releasing || !item->step)
			fg_plan_item_await(item, step, FG_OUTCOME_CLOSED);
	}
	FG_LIST_ADD(&plan->arena, step->comment, *why ? why : "It has recovered.");
}

/* Returns whether there is anything to write. */
static bool refresh_issue(const struct planner *p, struct fg_plan_step *step)
{
	struct fg_plan *plan = p->plan;
	size_t kept = 0, added = step->added.count;

	for (size_t i = 0; i < step->items.count; i++)
		if (still_covers(p, step->ticket, step->items.items[i]))
			step->items.items[kept++] = step->items.items[i];
	step->items.count = kept;
	if (added)
		FG_LIST_ADD(&plan->arena, step->comment,
			    fg_arena_format(
				    &plan->arena, "%zu more test%s for the same reason: %s%s",
				    added, added == 1 ? " fails" : "s fail",
				    step->added.items[0]->test, added == 1 ? "" : " and others"));
	if (!fg_plan_step_update_marker(plan, step) && !added)
		return false;
	if (step->comment.count)
		step->op = FG_TICKET_OP_COMMENT;
	for (size_t i = 0; i < kept; i++) {
		struct fg_plan_item *item = step->items.items[i];

		if (!item->step && item->outcome != FG_OUTCOME_CLOSED_BY_HUMAN)
			fg_plan_item_await(item, step,
					   step->comment.count ? FG_OUTCOME_COMMENTED
							       : FG_OUTCOME_REFRESHED);
	}
	return true;
}

static void close_or_refresh(const struct planner *p, struct fg_plan_step *step)
{
	bool due = step->added.count || fg_plan_may_change(p->plan, step->ticket);

	if (due && is_resolved(p, step) && !fg_plan_was_reopened(step->ticket))
		close_issue(p->plan, step);
	else if (due)
		due = refresh_issue(p, step);
	if (due)
		fg_plan_step_keep(p->plan, step);
}

/* We close a tracking issue when we propose a release, which a new failure then takes back. */
static void reopen_if_failed_again(struct fg_plan *plan, struct fg_ticket *issue)
{
	struct fg_plan_step *step = fg_plan_step_on(plan, issue, FG_TICKET_OP_REOPEN);
	bool due = false;

	for (size_t i = 0; i < step->items.count; i++) {
		struct fg_plan_item *item = step->items.items[i];

		if (item->tracking || item->tickets.refused[FG_TICKET_TRACKING] ||
		    fg_plan_item_wants(item, FG_ACTION_RELEASE) ||
		    !fg_quarantine_first(plan->list, item->test) ||
		    !fg_ticket_predates_failure(issue, item->record->test))
			continue;
		item->tracking = issue;
		if (!item->step)
			fg_plan_item_await(item, step, FG_OUTCOME_REOPENED);
		due = true;
	}
	if (!due)
		return;
	FG_LIST_ADD(&plan->arena, step->comment, "It has failed again, and stays in quarantine.");
	fg_plan_step_update_marker(plan, step);
	fg_plan_step_keep(plan, step);
}

void fg_plan_issues(struct fg_plan *plan, enum fg_ticket_type type)
{
	const fg_tickets *tickets = &plan->index->tickets;
	struct planner p = { .plan = plan, .tracking = type == FG_TICKET_TRACKING };
	size_t first_new = plan->steps.count;

	for (uint32_t i = 0; p.tracking && i < fg_map_count(&plan->list->tests); i++)
		fg_map_adds(&p.listed, fg_test_key(fg_map_key(&plan->list->tests, i)).text);
	for (size_t i = 0; i < tickets->count; i++)
		if (tickets->items[i].marker.type == type &&
		    tickets->items[i].state == FG_TICKET_OPEN)
			add_open_issue(&p, &tickets->items[i]);
	for (size_t i = 0; i < plan->items.count; i++) {
		struct fg_plan_item *item = plan->items.items[i];

		if (p.tracking ? needs_tracking(plan, item) : needs_issue(item))
			give_issue(&p, item);
	}
	for (size_t i = first_new; i < plan->steps.count; i++)
		fg_plan_step_update_marker(plan, plan->steps.items[i]);
	for (size_t i = 0; i < p.open.count; i++)
		close_or_refresh(&p, p.open.items[i]);
	for (size_t i = tickets->count; p.tracking && i--;) {
		struct fg_ticket *issue = &tickets->items[i];

		if (issue->marker.type == type && issue->state == FG_TICKET_CLOSED &&
		    !issue->closed_by_human && fg_plan_may_change(plan, issue))
			reopen_if_failed_again(plan, issue);
	}
	free(p.open.items);
	fg_map_release(&p.listed);
	fg_plan_step_map_release(&p.open_by_group);
	fg_plan_step_map_release(&p.new_by_key);
}
