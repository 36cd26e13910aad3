/*
 * fg-act --local: carries out the gate's decisions on local files, with no service. It edits the
 * quarantine list directly, and lines in the ledger stand in for issues.
 */
#include "act/act.h"

#include "io/files.h"
#include "quarantine/edit.h"
#include "quarantine/proposal.h"
#include "quarantine/pytest_hook.h"
#include "tickets/rules.h"
#include "tickets/screen_ticket.h"

#include <string.h>
#include <unistd.h>

/* Everything is planned before anything is written, so a dry run and a real one cannot differ. */
struct plan {
	const struct fg_act_settings *settings;
	struct fg_quarantine list;
	struct fg_ticket_index index;
	struct fg_quarantine_edits edits;
	struct fg_buf ledger_lines, pending; /* see fg_ledger_add_pending() */
	struct fg_buf messages;
	struct fg_map tests; /* that have had a record */
	bool quarantines;
};

static void add_message(struct plan *plan, const char *done, const char *planned,
			const struct fg_record *record)
{
	fg_buf_addf(&plan->messages, "%s: %s ", fg_program, plan->settings->apply ? done : planned);
	fg_buf_add_printable(&plan->messages, record->test->test);
	fg_buf_addc(&plan->messages, '\n');
}

static void show_line(struct fg_buf *out, char sign, const struct fg_quarantine_line *line)
{
	struct fg_buf text = { 0 };

	if (!line)
		return;
	fg_quarantine_format(&text, line);
	fg_buf_addf(out, "  %c ", sign);
	for (char *rest = text.data, *field; (field = strsep(&rest, "\t"));) {
		fg_buf_add_printable(out, field);
		fg_buf_addc(out, rest ? '\t' : '\n');
	}
	fg_buf_release(&text);
}

static void change_line(struct plan *plan, const struct fg_quarantine_line *old,
			const struct fg_quarantine_line *line)
{
	fg_buf_adds(&plan->messages, "  in ");
	fg_buf_add_printable(&plan->messages,
			     fg_quarantine_edits_add(&plan->edits, old, line)->path);
	fg_buf_addc(&plan->messages, '\n');
	show_line(&plan->messages, '-', old);
	show_line(&plan->messages, '+', line);
}

/* For an outcome that edits the list, and leaves the test with `line`. */
static void add_pending(struct plan *plan, const struct fg_record *record, enum fg_outcome outcome,
			const struct fg_quarantine_line *line)
{
	struct fg_buf entry = { 0 };

	fg_ledger_format_record(&entry, record, plan->settings->now, record->decision->action,
				outcome);
	fg_ledger_add_pending(&plan->pending, fg_buf_text(&entry), line);
	fg_buf_release(&entry);
}

static enum fg_outcome plan_quarantine(struct plan *plan, const struct fg_record *record)
{
	struct fg_proposal proposal = fg_proposal_make(&plan->list, record->test);
	const struct fg_quarantine_line *old = fg_quarantine_first(&plan->list, proposal.line.test);
	enum fg_outcome outcome = FG_OUTCOME_UNCHANGED;

	if (!old || fg_proposal_changes(&proposal)) {
		outcome = old ? FG_OUTCOME_UPDATED : FG_OUTCOME_QUARANTINED;
		add_message(plan, fg_outcome_name(outcome),
			    old ? "would update" : "would quarantine", record);
		change_line(plan, old, &proposal.line);
		add_pending(plan, record, outcome, &proposal.line);
		plan->quarantines = true;
	}
	fg_quarantine_line_release(&proposal.line);
	return outcome;
}

static enum fg_outcome plan_release(struct plan *plan, const struct fg_record *record)
{
	const struct fg_quarantine_line *line =
		fg_quarantine_first(&plan->list, record->test->test);

	if (!line)
		return FG_OUTCOME_UNCHANGED;
	add_message(plan, "released", "would release", record);
	for (; line; line = fg_quarantine_next(&plan->list, line))
		change_line(plan, line, NULL);
	add_pending(plan, record, FG_OUTCOME_RELEASED, NULL);
	return FG_OUTCOME_RELEASED;
}

static enum fg_outcome plan_action(struct plan *plan, const struct fg_record *record,
				   const struct fg_ticket *issue)
{
	switch (record->decision->action) {
	case FG_ACTION_QUARANTINE:
		return plan_quarantine(plan, record);
	case FG_ACTION_RELEASE:
		return plan_release(plan, record);
	case FG_ACTION_ISSUE:
		if (fg_ticket_covers(issue, record->test,
				     record->decision->reason != FG_REASON_NEW_FAILURE))
			return FG_OUTCOME_UNCHANGED;
		add_message(plan, "reported", "would report", record);
		return FG_OUTCOME_REPORTED;
	case FG_ACTION_CLOSE:
		if (!issue)
			return FG_OUTCOME_UNCHANGED;
		add_message(plan, "closed the report on", "would close the report on", record);
		return FG_OUTCOME_CLOSED;
	default:
		return FG_OUTCOME_NONE;
	}
}

static bool is_change(enum fg_outcome outcome)
{
	return outcome != FG_OUTCOME_NONE && outcome != FG_OUTCOME_UNCHANGED;
}

static enum fg_outcome plan_history(struct plan *plan, const struct fg_record *record,
				    const struct fg_test_tickets *tickets)
{
	enum fg_action action = record->decision->action;
	fg_time now = plan->settings->now;

	if (!fg_map_adds_new(&plan->tests, record->test->test))
		fg_die("two records name the test '%s'; give the output of one sweep",
		       record->test->test);
	enum fg_outcome outcome = plan_action(plan, record, tickets->open[FG_TICKET_ISSUE]);
	bool edits_list = is_change(outcome) &&
			  (action == FG_ACTION_QUARANTINE || action == FG_ACTION_RELEASE);

	if (!edits_list && fg_ticket_failure_is_unrecorded(tickets, &plan->list, record->test))
		fg_ledger_format_record(&plan->ledger_lines, record, now, FG_ACTION_QUARANTINE,
					FG_OUTCOME_UNCHANGED);
	if (is_change(outcome))
		fg_ledger_format_record(&plan->ledger_lines, record, now, action, outcome);
	return outcome;
}

static enum fg_outcome plan_screened(struct plan *plan, const struct fg_record *record,
				     const struct fg_test_tickets *tickets)
{
	const char *test = record->test->test;
	bool listed = fg_quarantine_first(&plan->list, test) != NULL;

	if (!record->screened || !fg_action_writes(record->decision->action))
		return FG_OUTCOME_NONE;
	struct fg_transition next = fg_screen_ticket_next(tickets, listed, record->screened);
	fg_time as_of = record->screened->as_of;

	if (!fg_screen_ticket_allows(&next, record->decision))
		return FG_OUTCOME_UNCHANGED;
	struct fg_ledger_entry entry = { .time = as_of == FG_NO_TIME ? plan->settings->now : as_of,
					 .test = test,
					 .action = record->decision->action,
					 .outcome = fg_transition_outcome(&next),
					 .ticket = fg_ticket_new(FG_TICKET_TRACKING) };
	struct fg_marker *marker = &entry.ticket.marker;
	struct fg_arena arena = { 0 };

	entry.ticket.origin = FG_TICKET_LOCAL;
	marker->reason = fg_reason_names[next.reason];
	marker->screen = *fg_screen_ticket_find(tickets, listed).state;
	*marker = fg_marker_copy(marker, &arena);
	fg_screen_ticket_apply(marker, next.op, record->screened, &arena);
	fg_ledger_format(&plan->ledger_lines, &entry);
	fg_arena_release(&arena);
	if (next.op == FG_TICKET_OP_CLOSE)
		add_message(plan, "closed the report on", "would close the report on", record);
	else
		add_message(plan, "noted the flake of", "would note the flake of", record);
	return entry.outcome;
}

static void plan_record(struct plan *plan, struct fg_record *record)
{
	struct fg_test_tickets tickets =
		fg_ticket_index_find(&plan->index, record->test->test, record->test->group);
	enum fg_outcome outcome = record->screen ? plan_screened(plan, record, &tickets)
						 : plan_history(plan, record, &tickets);

	if (is_change(outcome) && !plan->settings->apply)
		outcome = FG_OUTCOME_DRY_RUN;
	fg_json_set_text(record->json, "outcome", fg_outcome_name(outcome));
}

/*
 * The list is edited before the ledger, which must never record what did not happen. `recovered`
 * holds the lines that an earlier run was stopped before appending.
 */
static void carry_out(struct plan *plan, int ledger_fd, const struct fg_buf *recovered)
{
	const char *path = plan->settings->ledger;

	if (recovered->length)
		fg_ledger_append(ledger_fd, path, recovered);
	fg_ledger_set_pending(path, &plan->pending);
	fg_quarantine_edits_apply(&plan->edits);
	fg_ledger_append(ledger_fd, path, &plan->ledger_lines);
	fg_ledger_set_pending(path, &(struct fg_buf){ 0 });
}

void fg_act_locally(const struct fg_act_settings *settings, const struct fg_record_set *records)
{
	struct plan plan = { .settings = settings, .edits.root = settings->quarantine };
	struct fg_buf recovered = { 0 };
	int ledger_fd = settings->apply ? fg_lock_for_appending(settings->ledger) : -1;

	fg_quarantine_read(&plan.list, settings->quarantine);
	fg_ledger_read(&plan.index.ledger, settings->ledger);
	fg_ledger_recover(&plan.index.ledger, settings->ledger, &plan.list, &recovered);
	fg_ticket_index_build(&plan.index, &plan.list, false);
	for (size_t i = 0; i < records->list.count; i++)
		if (records->list.items[i]->test)
			plan_record(&plan, records->list.items[i]);
	if (settings->pytest_hook && plan.quarantines)
		fg_pytest_hook_install(&plan.messages, settings->apply);
	if (settings->apply) {
		carry_out(&plan, ledger_fd, &recovered);
		close(ledger_fd);
	}
	fg_info_raw(fg_buf_text(&plan.messages));
	if (settings->apply && !plan.messages.length)
		fg_warn("nothing to change; fg-explain TEST says what a test is waiting for");
	fg_quarantine_edits_release(&plan.edits);
	fg_buf_release(&recovered);
	fg_buf_release(&plan.ledger_lines);
	fg_buf_release(&plan.pending);
	fg_buf_release(&plan.messages);
	fg_map_release(&plan.tests);
	fg_ticket_index_release(&plan.index);
	fg_quarantine_release(&plan.list);
}
