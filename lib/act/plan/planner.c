/* Makes a plan from the gate's decisions and our tickets, by running each planner in turn. */
#include "act/plan/planners.h"

static bool add_test(struct fg_plan *plan, struct fg_record *record)
{
	const char *test = record->test->test;

	if (fg_plan_find(plan, test)) {
		plan->error = fg_arena_format(
			&plan->arena,
			"two records name the test '%s'; give the output of one sweep", test);
		return false;
	}
	struct fg_plan_item *item = fg_plan_add_item(plan, record);

	item->tracking = item->tickets.open[FG_TICKET_TRACKING];
	/* It links to its open issue, or else to a release, a quarantine or a tracking issue. */
	item->ticket = item->tickets.open[FG_TICKET_ISSUE];
	for (size_t type = FG_TICKET_TYPES; !item->ticket && type--;)
		item->ticket = item->tickets.open[type];
	if (record->decision->reason == FG_REASON_CLOSED_BY_HUMAN)
		fg_plan_item_check_refusal(item);
	return true;
}

/* In this order, because a ticket must exist before another can cite it. */
static void plan_history(struct fg_plan *plan)
{
	fg_plan_stale_changes(plan);
	fg_plan_releases(plan);
	fg_plan_issues(plan, FG_TICKET_ISSUE);
	fg_plan_issues(plan, FG_TICKET_TRACKING);
	fg_plan_quarantines(plan);
	fg_plan_review_queue(plan);
}

/* They run in this order, so a screened flake gives way to what the history plans for its test. */
static const struct planner {
	enum fg_record_kind kind;
	bool (*each)(struct fg_plan *plan, struct fg_record *record);
	void (*after)(struct fg_plan *plan); /* or NULL; it runs only on the output of a sweep */
} planners[] = {
	{ FG_RECORD_TEST, add_test, plan_history },
	{ FG_RECORD_SCREEN_TEST, fg_plan_screen, NULL },
	{ FG_RECORD_LOG, fg_plan_log, NULL },
	{ FG_RECORD_DIGEST, fg_plan_digest, NULL },
};

/*
 * Sets the time of the history, and returns whether the records come from a sweep. A sweep with no
 * record of a test says something about that test's tickets, but logs or a digest do not.
 */
static bool scan_records(struct fg_plan *plan, const struct fg_record_set *records)
{
	bool from_sweep = !records->list.count;

	plan->as_of = FG_NO_TIME;
	for (size_t i = 0; i < records->list.count; i++) {
		const struct fg_record *record = records->list.items[i];
		enum fg_record_kind kind = record->kind;

		from_sweep |= kind != FG_RECORD_LOG && kind != FG_RECORD_TRIAGE &&
			      kind != FG_RECORD_DIGEST;
		plan->whole_suite |= kind == FG_RECORD_SUMMARY;
		if (kind == FG_RECORD_TEST || kind == FG_RECORD_SUMMARY)
			plan->as_of = FG_MAX(plan->as_of, record->as_of);
	}
	return from_sweep;
}

bool fg_plan_make(struct fg_plan *plan, const struct fg_record_set *records)
{
	bool from_sweep = scan_records(plan, records);

	for (const struct planner *p = planners; p < planners + FG_LENGTH(planners); p++) {
		fg_time earlier = plan->as_of;

		/* A digest is posted only when it comes alone, as fg-digest sends it. */
		if (p->kind == FG_RECORD_DIGEST && records->list.count > 1)
			continue;
		for (size_t i = 0; i < records->list.count; i++)
			if (records->list.items[i]->kind == p->kind &&
			    !p->each(plan, records->list.items[i]))
				return false;
		if (p->after && from_sweep)
			p->after(plan);
		/* A planner sets `as_of` from its own records, but the first one's stays. */
		if (earlier != FG_NO_TIME)
			plan->as_of = earlier;
	}
	return true;
}
