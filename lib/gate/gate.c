#include "gate/case.h"

#include "gate/screen_summary.h"

#include <stdlib.h>

bool fg_case_decide(struct fg_case *c, enum fg_action action, const char *reason,
		    const char *format, ...)
{
	va_list args;

	if (fg_action_writes(c->action))
		c->wanted = c->action;
	c->action = action;
	c->reason = reason;
	fg_buf_cut(&c->text, 0);
	va_start(args, format);
	fg_buf_vaddf(&c->text, format, args);
	va_end(args);
	return true;
}

static struct fg_case open_case(const struct fg_gate *gate, cJSON *record)
{
	const char *test = fg_json_text(record, "test");

	return (struct fg_case){
		.gate = gate,
		.settings = &gate->settings,
		.record = record,
		.test = test,
		.tickets = fg_ticket_index_find(&gate->index, fg_json_text(record, "test"),
						fg_json_text(record, "group")),
		.listed = fg_quarantine_first(&gate->list, test),
		.proposal = fg_proposal_make(&gate->list, record),
	};
}

/* Holds the case to an earlier pass's decision. With no reason, the record stays as it is. */
static void never_promote(struct fg_case *c)
{
	enum fg_action earlier = fg_record_action(c->record);

	if (earlier == FG_ACTIONS)
		return;
	if (c->action == earlier || (!fg_action_writes(earlier) && c->action > earlier)) {
		c->action = earlier;
		c->reason = NULL;
	} else if (fg_action_writes(c->action)) {
		fg_case_decide(c, FG_DO_REVIEW, "changed",
			       "An earlier pass of the gate decided otherwise.");
	}
}

/* A ticket for several tests stays open while any of them is not ready to close it. */
static void keep_shared_tickets_open(struct fg_case *cases, size_t count)
{
	struct fg_map needed = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct fg_ticket *issue = cases[i].tickets.open[FG_TICKET_ISSUE];

		if (issue && cases[i].action != FG_DO_CLOSE && cases[i].action != FG_DO_RELEASE)
			fg_map_add(&needed, &issue, sizeof(issue));
	}
	for (size_t i = 0; i < count; i++) {
		const struct fg_ticket *issue = cases[i].tickets.open[FG_TICKET_ISSUE];

		if (cases[i].action == FG_DO_CLOSE &&
		    fg_map_find(&needed, &issue, sizeof(issue)) != FG_NONE)
			fg_case_decide(
				&cases[i], FG_DO_NOTHING, "shared-ticket",
				"It passes, but another test on its ticket has not recovered.");
	}
	fg_map_release(&needed);
}

static void set_quarantine(const struct fg_case *c)
{
	fg_json_set_flag(c->record, "quarantined", true);
	if (!fg_json_get(c->record, "by_cell"))
		return;
	struct fg_clean clean = fg_case_clean_in_lines(c);
	cJSON *progress = fg_json_set_object(c->record, "quarantine");

	fg_json_set_time(progress, "since", c->listed->since);
	fg_json_set_count(progress, "clean_runs", clean.runs);
	fg_json_set_count(progress, "needed_runs", clean.needed_runs);
}

static void close_case(struct fg_case *c)
{
	if (c->reason) {
		fg_json_set_text(c->record, "action", fg_action_names[c->action]);
		fg_json_set_text(c->record, "reason", c->reason);
		fg_json_set_text(c->record, "reason_text", fg_buf_text(&c->text));
		if (c->wanted != FG_DO_NOTHING)
			fg_json_set_text(c->record, "wanted", fg_action_names[c->wanted]);
	}
	if (c->listed)
		set_quarantine(c);
	fg_quarantine_line_release(&c->proposal.line);
	fg_buf_release(&c->text);
}

/* Adds their cases to the history's `count`, and returns how many there now are. */
static size_t add_screened(const struct fg_gate *gate, const fg_record_list *records,
			   struct fg_case *cases, size_t count)
{
	struct fg_map acted_on = { 0 };

	for (size_t i = 0; i < count; i++)
		if (fg_action_writes(cases[i].action))
			fg_map_adds(&acted_on, cases[i].test);
	for (size_t i = 0; i < records->count; i++) {
		if (!fg_json_is(records->items[i], "kind", "test") ||
		    !fg_record_is_screened(records->items[i]))
			continue;
		struct fg_case *c = &cases[count++];

		*c = open_case(gate, records->items[i]);
		fg_gate_screen(c, fg_map_finds(&acted_on, c->test) != FG_NONE);
		never_promote(c);
	}
	fg_map_release(&acted_on);
	return count;
}

static size_t add_logs(const struct fg_logs *logs, const fg_record_list *records,
		       struct fg_case *cases, size_t count)
{
	for (size_t i = 0; i < records->count; i++) {
		if (!fg_json_is(records->items[i], "kind", "log"))
			continue;
		struct fg_case *c = &cases[count++];

		*c = (struct fg_case){ .gate = logs->gate,
				       .settings = &logs->gate->settings,
				       .record = records->items[i],
				       .test = "" };
		fg_gate_log(c, logs);
		never_promote(c);
	}
	return count;
}

void fg_gate_decide(const struct fg_gate *gate, fg_record_list *records)
{
	fg_screens_sum_up(gate, records);
	struct fg_logs logs = fg_logs_sum_up(gate, records);
	struct fg_case *cases = fg_alloc(records->count, sizeof(*cases));
	size_t count = 0;

	for (size_t i = 0; i < records->count; i++) {
		if (!fg_json_is(records->items[i], "kind", "test") ||
		    fg_record_is_screened(records->items[i]))
			continue;
		struct fg_case *c = &cases[count++];

		*c = open_case(gate, records->items[i]);
		fg_gate_propose(c);
		fg_gate_check(c);
		never_promote(c);
		fg_json_fold(c->record);
	}
	keep_shared_tickets_open(cases, count);
	count = add_screened(gate, records, cases, count);
	count = add_logs(&logs, records, cases, count);
	fg_gate_cap(gate, cases, count);
	for (size_t i = 0; i < count; i++) {
		/* The old line still works, so a person has nothing to review. */
		if (cases[i].only_narrows && cases[i].action == FG_DO_REVIEW)
			fg_case_decide(&cases[i], FG_DO_NOTHING, "already-quarantined",
				       "It is already quarantined.");
		/* After the caps, so that a veto frees no place for another action. */
		if (fg_action_writes(cases[i].action) &&
		    fg_json_flag(cases[i].record, "model.hold"))
			fg_case_decide(&cases[i], FG_DO_REVIEW, "model-hold",
				       "The model asked for a person to look first.");
		close_case(&cases[i]);
	}
	free(cases);
}

void fg_gate_release(struct fg_gate *gate)
{
	fg_strings_release(&gate->settings.ignore);
	fg_strings_release(&gate->settings.never_quarantine);
	fg_quarantine_release(&gate->list);
	fg_ticket_index_release(&gate->index);
}
