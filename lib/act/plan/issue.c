/* Issues for breaks, and the tracking issues that own flakes. Both live the same life. */
#include "act/plan/parts.h"

#include <stdlib.h>

struct planner {
	struct fg_plan *plan;
	enum fg_ticket_type type;
	FG_ARRAY(struct fg_step *) known; /* a step for each open ticket; most come to nothing */
	struct fg_buckets groups;	  /* the open ticket of each group */
	struct fg_buckets causes;	  /* the new tickets */
};

static bool covers(const struct planner *p, const cJSON *ticket, const cJSON *record)
{
	return p->type == FG_TICKET_TRACKING ||
	       fg_issue_covers(ticket, record, fg_is_about_a_break(ticket));
}

static void claim_group(struct planner *p, struct fg_step *step, const cJSON *item)
{
	if (*fg_json_text(item, "group"))
		*fg_bucket(&p->groups, fg_strdup(fg_json_text(item, "group"))) = step;
}

static void add_known(struct planner *p, cJSON *ticket)
{
	struct fg_step *step = fg_step_on(p->plan, ticket, FG_DEED_REFRESH);

	FG_PUSH(p->known, step);
	claim_group(p, step, ticket);
	/* A test that failed alone has no group until a second one joins it. */
	for (size_t i = 0; i < step->subjects.count; i++)
		if (covers(p, ticket, step->subjects.items[i]))
			claim_group(p, step, step->subjects.items[i]);
}

/* The gate saw the tickets as last fetched; these are fresh. */
static bool needs_issue(const struct fg_plan *plan, struct fg_fate *fate)
{
	const cJSON *record = fate->record;
	struct fg_test_past past = fg_past_of(plan->past, record);

	return fg_record_action(record) == FG_DO_ISSUE && !fg_fate_refused(plan, fate) &&
	       !fg_issue_covers(past.open[FG_TICKET_ISSUE], record, fg_is_about_a_break(record)) &&
	       !(past.closed && !fg_failed_since(record, past.closed));
}

/* A line that is only widened already has an owner: an issue of ours, or whoever wrote it. */
static bool needs_tracking(const struct fg_plan *plan, struct fg_fate *fate)
{
	return !fate->tracking && fg_fate_needs_quarantine(plan, fate) &&
	       !fg_quarantine_first(plan->list, fg_json_text(fate->record, "test"));
}

static struct fg_step *join_group(struct planner *p, const cJSON *record)
{
	struct fg_step *step = *fg_bucket(&p->groups, fg_strdup(fg_json_text(record, "group")));

	if (!step || (p->type == FG_TICKET_ISSUE &&
		      !fg_issue_covers(step->ticket, record, fg_is_about_a_break(record))))
		return NULL;
	if (fg_step_join(step, record))
		FG_PUSH(step->joined, record);
	else if (p->type == FG_TICKET_TRACKING)
		return NULL;
	return step;
}

/* An issue that is full still stands for its whole group; a flake must be named to be owned. */
static struct fg_step *join_new(struct planner *p, const cJSON *record)
{
	bool tracking = p->type == FG_TICKET_TRACKING, batch = tracking && p->plan->batch;
	struct fg_step **step = fg_bucket(&p->causes, batch ? fg_strdup("batch")
							    : fg_cause_name(FG_DO_ISSUE, record));

	if (*step && (fg_step_join(*step, record) || !tracking))
		return *step;
	*step = fg_step_open(p->plan, fg_ticket_type_names[p->type], batch ? NULL : record);
	fg_step_join(*step, record);
	return *step;
}

static void place(struct planner *p, struct fg_fate *fate)
{
	struct fg_step *step = join_group(p, fate->record);

	if (!step)
		step = join_new(p, fate->record);
	if (p->type == FG_TICKET_TRACKING)
		fate->tracking = step->ticket;
	else if (step->deed == FG_DEED_OPEN || step->joined.count)
		fg_fate_await(fate, step, "reported");
	else
		fate->ticket = step->ticket;
}

static bool lets_go(const struct planner *p, const cJSON *record)
{
	bool withdrawn = fg_json_is(record, "reason", "withdrawn");

	return fg_fate_of(p->plan, record)->releasing ||
	       (fg_record_action(record) == FG_DO_CLOSE &&
		withdrawn == (p->type == FG_TICKET_TRACKING));
}

/* Having no record proves nothing, so some test must show that it has recovered. */
static bool is_over(const struct planner *p, const struct fg_step *step)
{
	bool proved = step->subjects.count > 0;
	const cJSON *item;

	for (size_t i = 0; i < step->subjects.count; i++)
		if (!lets_go(p, step->subjects.items[i]))
			return false;
	cJSON_ArrayForEach (item, fg_json_get(step->ticket, "tests")) {
		const char *test = fg_json_string(item);

		if (p->type != FG_TICKET_TRACKING || fg_plan_fate(p->plan, test))
			continue;
		struct fg_test_past past = fg_past_of_test(p->plan->past, test);

		if (past.open[FG_TICKET_QUARANTINE] ||
		    fg_map_finds(&p->plan->listed, fg_test_key(test).text) != FG_NONE)
			return false;
		proved |= fg_json_count(past.released, "number") >
			  fg_json_count(step->ticket, "number");
	}
	return proved;
}

static void close_issue(const struct planner *p, struct fg_step *step)
{
	const char *why = step->subjects.count
				  ? fg_json_text(step->subjects.items[0], "reason_text")
				  : "It has left the quarantine list.";

	step->deed = FG_DEED_CLOSE;
	for (size_t i = 0; i < step->subjects.count; i++) {
		struct fg_fate *fate = fg_fate_of(p->plan, step->subjects.items[i]);

		if (fate->releasing) {
			why = "It has recovered, and a pull request takes it off the quarantine list.";
			fg_step_cite(step, fate->ticket);
		}
		if (!fate->releasing || !fate->step)
			fg_fate_await(fate, step, "closed");
	}
	fg_strings_add(&step->news, *why ? why : "It has recovered.");
}

static bool refresh_issue(const struct planner *p, struct fg_step *step)
{
	size_t kept = 0, joined = step->joined.count;

	for (size_t i = 0; i < step->subjects.count; i++)
		if (covers(p, step->ticket, step->subjects.items[i]))
			step->subjects.items[kept++] = step->subjects.items[i];
	step->subjects.count = kept;
	if (joined)
		FG_PUSH(step->news, fg_format("%zu more test%s for the same reason: %s%s", joined,
					      joined == 1 ? " fails" : "s fail",
					      fg_json_text(step->joined.items[0], "test"),
					      joined == 1 ? "" : " and others"));
	if (!fg_step_learn(step) && !joined)
		return false;
	for (size_t i = 0; i < kept; i++) {
		struct fg_fate *fate = fg_fate_of(p->plan, step->subjects.items[i]);

		if (!fate->step && !fg_equal(fate->outcome, "closed_by_human"))
			fg_fate_await(fate, step, step->news.count ? "commented" : "refreshed");
	}
	return true;
}

static void settle(const struct planner *p, struct fg_step *step)
{
	bool due = step->joined.count || fg_step_is_current(p->plan, step);

	if (due && is_over(p, step) && !fg_step_was_reopened(step))
		close_issue(p, step);
	else if (due)
		due = refresh_issue(p, step);
	if (due)
		fg_step_keep(p->plan, step);
	else
		fg_step_free(step);
}

/* We closed it for a release that we then took back, so its flake needs an owner again. */
static void reopen(const struct planner *p, cJSON *ticket)
{
	struct fg_step *step = fg_step_on(p->plan, ticket, FG_DEED_REOPEN);
	bool due = false;

	for (size_t i = 0; fg_step_is_current(p->plan, step) && i < step->subjects.count; i++) {
		const cJSON *record = step->subjects.items[i];
		struct fg_fate *fate = fg_fate_of(p->plan, record);
		struct fg_test_past past = fg_past_of(p->plan->past, record);

		if (fate->tracking || fg_record_wants(record, FG_DO_RELEASE) ||
		    !fg_quarantine_first(p->plan->list, fg_json_text(record, "test")) ||
		    !fg_failed_since(record, ticket) || past.refused[FG_TICKET_TRACKING])
			continue;
		fate->tracking = ticket;
		if (!fate->step)
			fg_fate_await(fate, step, "reopened");
		due = true;
	}
	if (!due) {
		fg_step_free(step);
		return;
	}
	fg_strings_add(&step->news, "It has failed again, and stays in quarantine.");
	fg_step_learn(step);
	fg_step_keep(p->plan, step);
}

void fg_plan_issues(struct fg_plan *plan, enum fg_ticket_type type)
{
	const fg_record_list *tickets = &plan->past->tickets;
	const char *name = fg_ticket_type_names[type];
	struct planner p = { .plan = plan, .type = type };
	size_t first = plan->steps.count;

	for (size_t i = 0; i < tickets->count; i++)
		if (fg_json_is(tickets->items[i], "type", name) &&
		    fg_json_is(tickets->items[i], "state", "open"))
			add_known(&p, tickets->items[i]);
	for (size_t i = 0; i < plan->fates.count; i++)
		if ((type == FG_TICKET_ISSUE ? needs_issue : needs_tracking)(plan,
									     &plan->fates.items[i]))
			place(&p, &plan->fates.items[i]);
	for (size_t i = first; i < plan->steps.count; i++)
		fg_step_learn(plan->steps.items[i]);
	for (size_t i = 0; i < p.known.count; i++)
		settle(&p, p.known.items[i]);
	for (size_t i = tickets->count; type == FG_TICKET_TRACKING && i--;)
		if (fg_json_is(tickets->items[i], "type", name) &&
		    fg_json_is(tickets->items[i], "state", "closed") &&
		    !fg_json_flag(tickets->items[i], "closed_by_human"))
			reopen(&p, tickets->items[i]);
	free(p.known.items);
	fg_buckets_release(&p.groups);
	fg_buckets_release(&p.causes);
}
