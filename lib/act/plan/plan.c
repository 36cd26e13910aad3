#include "act/plan/parts.h"
#include "base/sha256.h"
#include "render/text/llm_notes.h"
#include "secrets/redact.h"
#include "tickets/marker.h"

#include <stdlib.h>

bool fg_ticket_is_pull(const cJSON *ticket)
{
	return fg_json_is(ticket, "type", "quarantine") || fg_json_is(ticket, "type", "release");
}

struct fg_fate *fg_plan_fate(const struct fg_plan *plan, const char *test)
{
	uint32_t number = fg_map_finds(&plan->keys, fg_test_key(test).text);

	return number == FG_NONE ? NULL : &plan->fates.items[number];
}

struct fg_fate *fg_fate_of(const struct fg_plan *plan, const cJSON *record)
{
	return fg_plan_fate(plan, fg_json_text(record, "test"));
}

void fg_fate_await(struct fg_fate *fate, const struct fg_step *step, const char *outcome)
{
	fate->step = step;
	fate->ticket = step->ticket;
	fate->outcome = outcome;
}

bool fg_record_wants(const cJSON *record, enum fg_action action)
{
	return fg_record_action(record) == action ||
	       fg_json_is(record, "wanted", fg_action_names[action]);
}

bool fg_fate_refused(const struct fg_plan *plan, struct fg_fate *fate)
{
	struct fg_test_past past = fg_past_of(plan->past, fate->record);
	enum fg_action action = FG_DO_ISSUE;

	while (action < FG_DO_CLOSE && !fg_record_wants(fate->record, action))
		action++;
	const cJSON *ticket = action == FG_DO_CLOSE
				      ? NULL
				      : fg_past_refusal(&past, fate->record, action,
							fg_is_about_a_break(fate->record));

	if (ticket) {
		fate->ticket = ticket;
		fate->outcome = "closed_by_human";
	}
	return ticket != NULL;
}

static void add_fate(struct fg_plan *plan, cJSON *record)
{
	const char *test = fg_json_text(record, "test");
	struct fg_test_past past = fg_past_of(plan->past, record);
	struct fg_fate fate = { .record = record, .tracking = past.open[FG_TICKET_TRACKING] };

	if (fg_map_adds(&plan->keys, fg_test_key(test).text) < plan->fates.count)
		fg_die("two records name the test '%s'; give the output of one sweep", test);
	fate.outcome = fg_action_writes(fg_record_action(record)) ? "unchanged" : "none";
	for (size_t type = FG_TICKET_TYPES; type--;)
		if (past.open[type] && (!fate.ticket || type == FG_TICKET_ISSUE))
			fate.ticket = past.open[type];
	if (fg_json_is(record, "reason", "closed-by-human"))
		fg_fate_refused(plan, &fate);
	plan->as_of = FG_MAX(plan->as_of, fg_json_time(record, "as_of"));
	FG_PUSH(plan->fates, fate);
}

static bool awaits_review(const cJSON *record)
{
	return fg_record_action(record) == FG_DO_REVIEW ||
	       (fg_record_action(record) == FG_DO_QUARANTINE &&
		fg_holds_credential(fg_json_text(record, "test")));
}

cJSON *fg_plan_standing_issue(const struct fg_plan *plan, const char *type)
{
	cJSON *found = NULL;

	for (size_t i = 0; i < plan->past->tickets.count; i++) {
		cJSON *ticket = plan->past->tickets.items[i];

		if (!fg_json_is(ticket, "type", type))
			continue;
		if (fg_json_is(ticket, "state", "open"))
			return ticket;
		found = fg_json_flag(ticket, "superseded") ? NULL : ticket;
	}
	return found;
}

/* Counts and dates are left out: they change with every green run, which is no news. */
static struct fg_sha256 digest_queue(const fg_json_refs *records)
{
	static const char *const keys[] = { "test", "verdict", "reason", "last_failure.run" };
	struct fg_buf all = { 0 };

	for (size_t i = 0; i < records->count; i++)
		for (size_t k = 0; k < FG_LENGTH(keys); k++)
			fg_buf_addf(&all, "%s\n", fg_json_text(records->items[i], keys[k]));
	struct fg_sha256 digest = fg_sha256(fg_buf_text(&all), all.length, 16);

	fg_buf_release(&all);
	return digest;
}

static void plan_queue(struct fg_plan *plan)
{
	cJSON *queue = fg_plan_standing_issue(plan, "review");
	fg_json_refs waiting = { 0 };

	/* Holds come first, since a long queue is cut short. */
	for (int held = 1; held >= 0; held--)
		for (size_t i = 0; i < plan->fates.count; i++)
			if (awaits_review(plan->fates.items[i].record) &&
			    fg_llm_notes_is_held(plan->fates.items[i].record) == held)
				FG_PUSH(waiting, plan->fates.items[i].record);
	if (!waiting.count && !(queue && plan->whole_suite))
		return;
	struct fg_step *step = queue ? fg_step_on(plan, queue, FG_DEED_REFRESH)
				     : fg_step_open(plan, "review", NULL);
	struct fg_sha256 digest = digest_queue(&waiting);
	bool closed = fg_json_is(queue, "state", "closed");
	bool due = !closed && fg_step_is_current(plan, step) &&
		   !fg_json_is(step->marker, "digest", digest.hex);

	step->subjects = waiting;
	fg_json_set_text(step->marker, "digest", digest.hex);
	for (size_t i = 0; i < waiting.count; i++) {
		struct fg_fate *fate = fg_fate_of(plan, waiting.items[i]);

		if (fate->step)
			continue;
		fate->step = due ? step : NULL;
		fate->ticket = fate->ticket ? fate->ticket : step->ticket;
		fate->outcome = closed ? "closed_by_human" : due ? "queued" : "unchanged";
	}
	if (queue && due)
		fg_step_keep(plan, step);
	else if (queue)
		fg_step_free(step);
}

static bool is_from_a_triage(const cJSON *record)
{
	return fg_json_is(record, "kind", "log") || fg_json_get(record, "triage");
}

static void plan_history(struct fg_plan *plan, const fg_record_list *records)
{
	for (size_t i = 0; i < records->count; i++) {
		if (fg_record_is_screened(records->items[i]) || is_from_a_triage(records->items[i]))
			continue;
		if (fg_json_is(records->items[i], "kind", "test"))
			add_fate(plan, records->items[i]);
		if (fg_json_is(records->items[i], "kind", "summary")) {
			plan->whole_suite = true;
			plan->as_of = FG_MAX(plan->as_of, fg_json_time(records->items[i], "as_of"));
		}
	}
	for (uint32_t i = 0; i < fg_map_count(&plan->list->tests); i++)
		fg_map_adds(&plan->listed, fg_test_key(fg_map_key(&plan->list->tests, i)).text);
	fg_plan_stale_pulls(plan);
	fg_plan_releases(plan);
	fg_plan_issues(plan, FG_TICKET_ISSUE);
	fg_plan_issues(plan, FG_TICKET_TRACKING);
	fg_plan_quarantines(plan);
	plan_queue(plan);
}

/* Logs or a digest alone say nothing of the history's tickets. */
void fg_plan_make(struct fg_plan *plan, const fg_record_list *records)
{
	size_t triaged = 0;

	if (records->count == 1 && fg_json_is(records->items[0], "kind", "digest")) {
		fg_plan_digest(plan, records->items[0]);
		return;
	}
	plan->as_of = FG_NO_TIME;
	for (size_t i = 0; i < records->count; i++)
		triaged += is_from_a_triage(records->items[i]);
	if (!triaged || triaged < records->count)
		plan_history(plan, records);
	fg_plan_screens(plan, records);
	fg_plan_logs(plan, records);
}

void fg_plan_release(struct fg_plan *plan)
{
	for (size_t i = 0; i < plan->steps.count; i++)
		fg_step_free(plan->steps.items[i]);
	free(plan->steps.items);
	free(plan->fates.items);
	fg_map_release(&plan->keys);
	fg_map_release(&plan->listed);
}
