/* The issues for failed jobs' logs, one for each signature. */
#include "act/plan/parts.h"
#include "tickets/log_state.h"

#include <stdlib.h>

static cJSON *ticket_numbered(const struct fg_plan *plan, long number)
{
	for (size_t i = 0; i < plan->past->tickets.count; i++)
		if (fg_json_count(plan->past->tickets.items[i], "number") == number)
			return plan->past->tickets.items[i];
	return NULL;
}

static struct fg_step *step_for(struct fg_plan *plan, const struct fg_filing *filing,
				const cJSON *record)
{
	struct fg_step *step;

	if (filing->deed == FG_FILING_OPEN) {
		step = fg_step_open(plan, "log", record);
		fg_json_copy(step->marker, "signature", record, "signature");
	} else {
		step = fg_step_on(plan,
				  ticket_numbered(plan, fg_json_count(filing->ticket, "number")),
				  filing->deed == FG_FILING_CLOSE    ? FG_DEED_CLOSE
				  : filing->deed == FG_FILING_REOPEN ? FG_DEED_REOPEN
								     : FG_DEED_REFRESH);
		fg_step_keep(plan, step);
	}
	if (filing->deed == FG_FILING_CLOSE || filing->deed == FG_FILING_REOPEN)
		fg_strings_add(&step->news, filing->text);
	fg_step_cite(step, ticket_numbered(plan, fg_json_count(record, "triaged.handed_to")));
	step->subjects.count = 0;
	FG_PUSH(step->subjects, record);
	fg_json_set(step->marker, "log", fg_log_filing_state(filing, record));
	return step;
}

/* The gate has seen to this; an edited record must not get past it. */
static bool is_fit_to_file(const struct fg_filing *filing, const cJSON *record)
{
	return filing->deed == FG_FILING_CLOSE ||
	       (fg_cause_is_intermittent(fg_json_text(record, "cause.name")) &&
		!fg_json_flag(record, "fork"));
}

static void plan_record(struct fg_plan *plan, cJSON *record)
{
	struct fg_filing filing = fg_log_filing_due(plan->past, record);
	struct fg_fate fate = { .record = record, .ticket = filing.ticket, .outcome = "none" };
	char *key = fg_format("log %s", fg_json_text(record, "signature"));

	if (fg_map_adds(&plan->keys, key) < plan->fates.count)
		fg_die("two records sum up the signature '%s'; give the output of one fg-gate",
		       fg_json_text(record, "signature"));
	if (fg_equal(filing.reason, "closed-by-human"))
		fate.outcome = "closed_by_human";
	else if (fg_action_writes(fg_record_action(record)))
		fate.outcome = "unchanged";
	if (fg_log_filing_is_allowed(&filing, record) && is_fit_to_file(&filing, record))
		fg_fate_await(&fate, step_for(plan, &filing, record), fg_filing_outcome(&filing));
	FG_PUSH(plan->fates, fate);
	free(key);
}

void fg_plan_logs(struct fg_plan *plan, const fg_record_list *records)
{
	fg_time history = plan->as_of;

	for (size_t i = 0; i < records->count; i++) {
		if (!fg_json_is(records->items[i], "kind", "log") ||
		    !fg_json_get(records->items[i], "triaged"))
			continue;
		plan->as_of = fg_json_time(records->items[i], "as_of");
		plan_record(plan, records->items[i]);
	}
	if (history != FG_NO_TIME)
		plan->as_of = history;
}
