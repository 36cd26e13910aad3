/*
 * The review queue and the weekly digest. There is one issue for each, which is edited in place
 * whenever a hash of its contents changes.
 */
#include "act/plan/planners.h"
#include "base/sha256.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

/* The open issue of that type, else the newest one unless it is superseded, else NULL. */
static struct fg_ticket *find_issue(const struct fg_plan *plan, enum fg_ticket_type type)
{
	struct fg_ticket *found = NULL;

	for (size_t i = 0; i < plan->index->tickets.count; i++) {
		struct fg_ticket *ticket = &plan->index->tickets.items[i];

		if (ticket->marker.type != type)
			continue;
		if (ticket->state == FG_TICKET_OPEN)
			return ticket;
		found = ticket->superseded ? NULL : ticket;
	}
	return found;
}

/* Adds a step that makes `issue`, or a new one, show `contents`. It is NULL if none is due. */
static struct fg_plan_step *update_issue(struct fg_plan *plan, enum fg_ticket_type type,
					 struct fg_ticket *issue, const char *contents)
{
	struct fg_sha256 hash = fg_sha256(contents, strlen(contents), 16);

	if (issue && (issue->state == FG_TICKET_CLOSED || !fg_plan_may_change(plan, issue) ||
		      fg_equal(issue->marker.digest, hash.hex)))
		return NULL;
	struct fg_plan_step *step = issue ? fg_plan_step_on(plan, issue, FG_TICKET_OP_REFRESH)
					  : fg_plan_step_open(plan, type, NULL);

	step->items = (fg_plan_items){ 0 };
	step->marker.digest = fg_arena_strdup(&plan->arena, hash.hex);
	if (issue)
		fg_plan_step_keep(plan, step);
	return step;
}

/* An id with a credential in it must not be committed to the list, so a person has to look. */
static bool awaits_review(const struct fg_plan_item *item)
{
	enum fg_action action = item->record->decision->action;

	return action == FG_ACTION_REVIEW ||
	       (action == FG_ACTION_QUARANTINE && fg_holds_credential(item->test));
}

/* Counts and dates are left out, or every green run would cause an edit. */
static char *describe_queue(const fg_plan_items *waiting)
{
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < waiting->count; i++) {
		const struct fg_test_record *test = waiting->items[i]->record->test;

		fg_buf_addf(&text, "%s\n%s\n%s\n%s\n", test->test, fg_verdict_names[test->verdict],
			    fg_reason_names[test->decision.reason], test->last_failure.run);
	}
	return fg_buf_take(&text);
}

void fg_plan_review_queue(struct fg_plan *plan)
{
	struct fg_ticket *queue = find_issue(plan, FG_TICKET_REVIEW);
	fg_plan_items waiting = { 0 };

	/* What a language model held back comes first, since a long queue is cut short. */
	for (int held = 1; held >= 0; held--)
		for (size_t i = 0; i < plan->items.count; i++)
			if (awaits_review(plan->items.items[i]) &&
			    (plan->items.items[i]->record->decision->reason ==
			     FG_REASON_MODEL_HOLD) == held)
				FG_LIST_ADD(&plan->arena, waiting, plan->items.items[i]);
	if (!waiting.count && !(queue && plan->whole_suite))
		return;
	char *contents = describe_queue(&waiting);
	struct fg_plan_step *step = update_issue(plan, FG_TICKET_REVIEW, queue, contents);
	enum fg_outcome outcome = step ? FG_OUTCOME_QUEUED : FG_OUTCOME_UNCHANGED;

	if (queue && queue->state == FG_TICKET_CLOSED)
		outcome = FG_OUTCOME_CLOSED_BY_HUMAN;
	for (size_t i = 0; i < waiting.count; i++) {
		struct fg_plan_item *item = waiting.items[i];

		if (step)
			FG_LIST_ADD(&plan->arena, step->items, item);
		if (item->step)
			continue;
		item->step = step;
		item->outcome = outcome;
		if (!item->ticket)
			item->ticket = step ? step->ticket : queue;
	}
	free(contents);
}

bool fg_plan_digest(struct fg_plan *plan, struct fg_record *record)
{
	const char *markdown = fg_json_text(record->json, "markdown");
	struct fg_ticket *issue = find_issue(plan, FG_TICKET_DIGEST);

	if (!*markdown) {
		plan->error =
			"the digest's record has no 'markdown'; give the output of fg-compare --json";
		return false;
	}
	plan->as_of = record->as_of;
	if (issue && issue->state == FG_TICKET_CLOSED)
		plan->skipped_why = "was closed, so it is left alone; reopen it to resume";
	else if (issue && !fg_plan_may_change(plan, issue))
		plan->skipped_why = "tells of a later week, so it is left alone; see --as-of";
	plan->skipped = plan->skipped_why ? issue : NULL;
	struct fg_plan_step *step = update_issue(plan, FG_TICKET_DIGEST, issue, markdown);

	if (step)
		FG_LIST_ADD(&plan->arena, step->items, fg_plan_add_item(plan, record));
	return true;
}
