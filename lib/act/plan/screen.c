/* Tickets for the flakes that fg-screen met. They come last, and give way to the history's. */
#include "act/plan/parts.h"
#include "tickets/screen_state.h"

#include <stdlib.h>

static bool has_step(const struct fg_plan *plan, const cJSON *ticket)
{
	for (size_t i = 0; i < plan->steps.count; i++)
		if (plan->steps.items[i]->ticket == ticket)
			return true;
	return false;
}

/* The plan's own pointer to it, which a step may change; NULL for a line of the ledger. */
static cJSON *on_github(const struct fg_plan *plan, const cJSON *ticket)
{
	for (size_t i = 0; i < plan->past->tickets.count; i++)
		if (plan->past->tickets.items[i] == ticket)
			return plan->past->tickets.items[i];
	return NULL;
}

static void add_news(struct fg_step *step, const struct fg_filing *filing, const cJSON *record)
{
	const char *message = filing->news ? fg_json_text(filing->news, "message")
					   : fg_json_text(record, "screen.message");
	const char *run = fg_json_text(record, "screen.run");

	if (filing->deed == FG_FILING_REOPEN || filing->deed == FG_FILING_CLOSE)
		fg_strings_add(&step->news, filing->text);
	if (filing->deed == FG_FILING_REOPEN || filing->deed == FG_FILING_COMMENT)
		FG_PUSH(step->news, fg_format("%s failed and then passed on unchanged code%s%s%s%s",
					      fg_json_text(record, "test"),
					      *run ? ", most recently in run " : "", run,
					      *message ? ": " : ".", message));
}

static struct fg_step *step_for(struct fg_plan *plan, const struct fg_filing *filing,
				const cJSON *record)
{
	cJSON *ticket = on_github(plan, filing->ticket);
	struct fg_step *step;

	if (filing->deed == FG_FILING_OPEN) {
		step = fg_step_open(plan, "tracking", record);
		fg_step_join(step, record);
		return step;
	}
	if (!ticket || has_step(plan, ticket))
		return NULL;
	step = fg_step_on(plan, ticket,
			  filing->deed == FG_FILING_CLOSE    ? FG_DEED_CLOSE
			  : filing->deed == FG_FILING_REOPEN ? FG_DEED_REOPEN
							     : FG_DEED_REFRESH);
	/* With no subject, the text that the history wrote stays. */
	step->subjects.count = 0;
	if (filing->own || filing->deed == FG_FILING_REOPEN)
		FG_PUSH(step->subjects, record);
	add_news(step, filing, record);
	fg_step_keep(plan, step);
	return step;
}

static void plan_record(struct fg_plan *plan, cJSON *record)
{
	const char *test = fg_json_text(record, "test");
	struct fg_test_past past = fg_past_of(plan->past, record);
	struct fg_filing filing =
		fg_filing_due(&past, fg_quarantine_first(plan->list, test) != NULL, record);
	struct fg_fate fate = { .record = record, .ticket = filing.ticket, .outcome = "none" };
	const struct fg_fate *other = fg_plan_fate(plan, test);
	struct fg_step *step = NULL;
	/* The test's name finds its first fate; a second one only needs a place in the map. */
	char *key = other ? fg_format("%zu", plan->fates.count) : fg_strdup(fg_test_key(test).text);

	if (fg_equal(filing.reason, "closed-by-human"))
		fate.outcome = "closed_by_human";
	else if (fg_action_writes(fg_record_action(record)))
		fate.outcome = "unchanged";
	if (fg_filing_is_allowed(&filing, record) &&
	    !(other && other->step && fg_action_writes(fg_record_action(other->record))))
		step = step_for(plan, &filing, record);
	if (step) {
		fg_json_set(step->marker, "screen", fg_filing_state(&filing, record));
		fg_fate_await(&fate, step, fg_filing_outcome(&filing));
	}
	fg_map_adds(&plan->keys, key);
	FG_PUSH(plan->fates, fate);
	free(key);
}

void fg_plan_screens(struct fg_plan *plan, const fg_record_list *records)
{
	fg_time history = plan->as_of;

	for (size_t i = 0; i < records->count; i++) {
		if (!fg_json_get(records->items[i], "screened"))
			continue;
		plan->as_of = fg_json_time(records->items[i], "screened.as_of");
		plan_record(plan, records->items[i]);
	}
	if (history != FG_NO_TIME)
		plan->as_of = history;
}
