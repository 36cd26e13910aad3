#include "act/plan/planner.h"

#include "act/plan/planners.h"

static bool add_history_record(struct fg_plan *plan, cJSON *record)
{
	const char *test = fg_json_text(record, "test");
	bool is_summary = fg_json_is(record, "kind", "summary");

	if (!is_summary && !fg_json_is(record, "kind", "test"))
		return true;
	plan->as_of = FG_MAX(plan->as_of, fg_json_time(record, "as_of"));
	plan->whole_suite |= is_summary;
	if (is_summary)
		return true;
	if (fg_plan_find(plan, test)) {
		plan->error = fg_plan_format(
			plan, "two records name the test '%s'; give the output of one sweep", test);
		return false;
	}
	struct fg_plan_item *item = fg_plan_add_item(plan, record);

	item->tracking = item->tickets.open[FG_TICKET_TRACKING];
	/* It links to its issue, or else to whichever of its other tickets comes last in its life.
	 */
	item->ticket = item->tickets.open[FG_TICKET_ISSUE];
	for (size_t type = FG_TICKET_TYPES; !item->ticket && type--;)
		item->ticket = item->tickets.open[type];
	if (fg_json_is(record, "reason", "closed-by-human"))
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

enum record_kind { HISTORY, SCREEN, LOG, DIGEST, RECORD_KINDS };

/* They run in this order, so a screened flake gives way to what the history plans for its test. */
static const struct planner {
	bool (*each)(struct fg_plan *plan, cJSON *record);
	void (*after)(struct fg_plan *plan); /* or NULL */
	bool from_sweep; /* input without such records says nothing of the tickets about tests */
} planners[RECORD_KINDS] = {
	[HISTORY] = { add_history_record, plan_history, true },
	[SCREEN] = { fg_plan_screen, NULL, true },
	[LOG] = { fg_plan_log, NULL, false },
	[DIGEST] = { fg_plan_digest, NULL, false },
};

/* A summary goes with the records that it sums up. A digest counts only if it comes alone. */
static enum record_kind kind_of(const cJSON *record, const fg_record_list *records)
{
	if (fg_json_is(record, "kind", "log") || fg_json_get(record, "triage"))
		return LOG;
	if (fg_json_is(record, "kind", "digest") && records->count == 1)
		return DIGEST;
	return fg_record_is_screened(record) ? SCREEN : HISTORY;
}

bool fg_plan_make(struct fg_plan *plan, const fg_record_list *records)
{
	bool from_sweep = !records->count;

	plan->as_of = FG_NO_TIME;
	for (size_t i = 0; i < records->count; i++)
		from_sweep |= planners[kind_of(records->items[i], records)].from_sweep;
	for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
		const struct planner *planner = &planners[kind];
		fg_time earlier = plan->as_of;

		if (planner->from_sweep && !from_sweep)
			continue;
		for (size_t i = 0; i < records->count; i++)
			if (kind_of(records->items[i], records) == kind &&
			    !planner->each(plan, records->items[i]))
				return false;
		if (planner->after)
			planner->after(plan);
		/* Each planner goes by the time of its own records. The plan keeps the first. */
		if (earlier != FG_NO_TIME)
			plan->as_of = earlier;
	}
	return true;
}
