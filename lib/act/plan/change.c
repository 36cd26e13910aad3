/* Pull requests: proposing quarantines and releases, and withdrawing those that have gone stale. */
#include "act/plan/planners.h"
#include "base/sha256.h"
#include "quarantine/proposal.h"
#include "secrets/redact.h"
#include "tickets/rules.h"

#include <string.h>

static bool list_would_change(const struct fg_plan *plan, const struct fg_plan_item *item)
{
	struct fg_proposal proposal = fg_proposal_make(plan->list, item->record->test);
	bool changes = !fg_quarantine_first(plan->list, proposal.line.test) ||
		       fg_proposal_changes(&proposal);

	fg_quarantine_line_release(&proposal.line);
	return changes;
}

/* These two say why a pull request should no longer be merged for a test, or return NULL. */

static const char *against_quarantine(const struct fg_plan *plan, const struct fg_plan_item *item)
{
	const struct fg_record *record = item->record;

	if (fg_plan_item_wants(item, FG_ACTION_ISSUE))
		return "now looks really broken, and a quarantine could hide that.";
	if (record->decision->reason == FG_REASON_WITHDRAWN ||
	    fg_plan_item_wants(item, FG_ACTION_RELEASE))
		return "has recovered.";
	if (record->test->gone)
		return "no longer runs.";
	if (fg_reason_forbids_quarantine(record->decision->reason))
		return "is not to be quarantined, the settings now say.";
	return list_would_change(plan, item) ? NULL : "is already on the list.";
}

static const char *against_release(const struct fg_plan *plan, const struct fg_plan_item *item,
				   const struct fg_ticket *release)
{
	if (!fg_quarantine_first(plan->list, item->test))
		return "is already off the list.";
	if (!fg_plan_item_wants(item, FG_ACTION_RELEASE) &&
	    fg_ticket_predates_failure(release, item->record->test))
		return "has failed again.";
	return NULL;
}

static void remove_from_marker(struct fg_marker *marker, const char *test)
{
	struct fg_test_key key = fg_test_key(test);
	size_t kept = 0;

	for (size_t i = 0; i < marker->tests.count; i++)
		if (!fg_equal(marker->tests.items[i], test) &&
		    !fg_equal(marker->tests.items[i], key.text))
			marker->tests.items[kept++] = marker->tests.items[i];
	marker->tests.count = kept;
}

static void remove_stale_items(struct fg_plan *plan, struct fg_plan_step *step)
{
	size_t kept = 0;

	for (size_t i = 0; i < step->items.count; i++) {
		struct fg_plan_item *item = step->items.items[i];
		const char *why = step->marker.type == FG_TICKET_RELEASE
					  ? against_release(plan, item, step->ticket)
					  : against_quarantine(plan, item);

		if (!why) {
			step->items.items[kept++] = item;
			continue;
		}
		FG_LIST_ADD(&plan->arena, step->removed, item);
		if (step->comment.count < FG_PLAN_COMMENT_SENTENCES)
			FG_LIST_ADD(&plan->arena, step->comment,
				    fg_arena_format(&plan->arena, "%s %s", item->test, why));
	}
	step->items.count = kept;
}

/* Closes the pull request if it is stale for all its tests, and amends it if only for some. */
static void withdraw_if_stale(struct fg_plan *plan, struct fg_ticket *change)
{
	struct fg_plan_step *step = fg_plan_step_on(plan, change, FG_TICKET_OP_CLOSE);

	if (fg_equal(change->marker.base, plan->base)) {
		remove_stale_items(plan, step);
		if (step->removed.count < change->marker.tests.count)
			step->op = FG_TICKET_OP_AMEND;
	} else {
		FG_LIST_ADD(&plan->arena, step->comment,
			    fg_arena_format(&plan->arena, "New %ss target %s.", plan->change_noun,
					    plan->base));
		for (size_t i = 0; i < step->items.count; i++)
			FG_LIST_ADD(&plan->arena, step->removed, step->items.items[i]);
	}
	for (size_t i = 0; i < step->removed.count; i++) {
		if (step->op == FG_TICKET_OP_AMEND)
			remove_from_marker(&step->marker, step->removed.items[i]->test);
		fg_plan_item_await(step->removed.items[i], step, FG_OUTCOME_WITHDRAWN);
	}
	if (step->removed.count > 0)
		fg_plan_step_keep(plan, step);
}

void fg_plan_stale_changes(struct fg_plan *plan)
{
	for (size_t i = 0; i < plan->index->tickets.count; i++) {
		struct fg_ticket *ticket = &plan->index->tickets.items[i];

		if (ticket->id.kind == FG_TICKET_KIND_CHANGE && ticket->state == FG_TICKET_OPEN &&
		    fg_plan_may_change(plan, ticket) && !fg_plan_was_reopened(ticket))
			withdraw_if_stale(plan, ticket);
	}
}

/* The test's pull request of that type, if it is open and is not being withdrawn. */
static const struct fg_ticket *waiting_change(const struct fg_plan_item *item,
					      enum fg_ticket_type type)
{
	const struct fg_ticket *change = item->tickets.open[type];

	return item->step && item->step->ticket == change ? NULL : change;
}

static bool is_branch_taken(const struct fg_plan *plan, const char *branch)
{
	for (size_t i = 0; i < plan->index->tickets.count; i++)
		if (fg_equal(plan->index->tickets.items[i].marker.branch, branch))
			return true;
	return false;
}

/*
 * The name depends only on the base, the first test and the pull requests so far. So a run that was
 * cut short finds its branch again, and no two pull requests share one.
 */
static const char *branch_name(struct fg_plan *plan, enum fg_ticket_type type, const char *test)
{
	const char *name = fg_arena_format(&plan->arena, "%s\n%s", plan->base, test);
	struct fg_sha256 hash = fg_sha256(name, strlen(name), 12);

	for (long n = 1; n == 1 || is_branch_taken(plan, name); n++)
		name = fg_arena_format(&plan->arena, "%s%s-%s-%ld", plan->branch_prefix,
				       fg_ticket_type_names[type], hash.hex, n);
	return name;
}

/* Adds the item to the pull request in `*step`, or to a new one if that is NULL or full. */
static void propose(struct fg_plan *plan, struct fg_plan_step **step, enum fg_ticket_type type,
		    struct fg_plan_item *item)
{
	if (!*step || !fg_plan_step_add(plan, *step, item)) {
		*step = fg_plan_step_open(plan, type, plan->batch ? NULL : item);
		fg_plan_step_add(plan, *step, item);
		(*step)->marker.base = plan->base;
		(*step)->marker.branch = branch_name(plan, type, item->test);
	}
	fg_plan_step_cite(plan, *step, item->tracking);
	fg_plan_item_await(item, *step, FG_OUTCOME_PROPOSED);
}

static void finish_proposals(struct fg_plan *plan, size_t first, struct fg_plan_step_map *changes)
{
	for (size_t i = first; i < plan->steps.count; i++)
		fg_plan_step_update_marker(plan, plan->steps.items[i]);
	fg_plan_step_map_release(changes);
}

/* By its address, because a tracking issue that is only planned has no id. */
static char *key_of_ticket(const struct fg_ticket *ticket)
{
	return fg_format("ticket %p", (const void *)ticket);
}

/*
 * Tests with one tracking issue are released together. So are tests with none that are listed in
 * one file, since separate changes to that file would conflict.
 */
void fg_plan_releases(struct fg_plan *plan)
{
	struct fg_plan_step_map changes = { 0 };
	size_t first = plan->steps.count;

	for (size_t i = 0; i < plan->items.count; i++) {
		struct fg_plan_item *item = plan->items.items[i];
		const struct fg_quarantine_line *line = fg_quarantine_first(plan->list, item->test);
		const struct fg_ticket *waiting = waiting_change(item, FG_TICKET_RELEASE);

		if (!line || !fg_plan_item_wants(item, FG_ACTION_RELEASE))
			continue;
		if (waiting) {
			item->ticket = waiting;
			item->releasing = true;
		} else if (item->record->decision->action == FG_ACTION_RELEASE &&
			   !fg_plan_item_check_refusal(item)) {
			char *key = item->tracking ? key_of_ticket(item->tracking)
						   : fg_strdup(line->path);

			propose(plan, fg_plan_step_map_at(&changes, key), FG_TICKET_RELEASE, item);
			item->releasing = true;
		}
	}
	finish_proposals(plan, first, &changes);
}

/* An id with a credential in it must not be committed; it goes to the review queue instead. */
bool fg_plan_needs_quarantine(const struct fg_plan *plan, struct fg_plan_item *item)
{
	return item->record->decision->action == FG_ACTION_QUARANTINE &&
	       !fg_holds_credential(item->test) && !waiting_change(item, FG_TICKET_QUARANTINE) &&
	       list_would_change(plan, item) && !fg_plan_item_check_refusal(item);
}

/* Items with the same key share a pull request. */
static char *key_of_quarantine(const struct fg_plan *plan, const struct fg_plan_item *item)
{
	if (plan->batch)
		return fg_strdup("batch");
	if (item->record->decision->reason == FG_REASON_EXACT_SIGNATURES)
		return fg_strdup("exact signatures");
	if (fg_quarantine_first(plan->list, item->test))
		return fg_ticket_dedup_key(FG_ACTION_QUARANTINE, item->test,
					   item->record->test->group);
	return key_of_ticket(item->tracking);
}

void fg_plan_quarantines(struct fg_plan *plan)
{
	struct fg_plan_step_map changes = { 0 };
	size_t first = plan->steps.count;

	for (size_t i = 0; i < plan->items.count; i++) {
		struct fg_plan_item *item = plan->items.items[i];
		const struct fg_ticket *waiting = waiting_change(item, FG_TICKET_QUARANTINE);

		if (fg_plan_needs_quarantine(plan, item))
			propose(plan, fg_plan_step_map_at(&changes, key_of_quarantine(plan, item)),
				FG_TICKET_QUARANTINE, item);
		else if (waiting && fg_plan_item_wants(item, FG_ACTION_QUARANTINE))
			item->ticket = waiting;
	}
	finish_proposals(plan, first, &changes);
}
