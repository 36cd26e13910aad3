#include "act/local.h"

#include "quarantine/edit.h"
#include "quarantine/proposal.h"
#include "quarantine/pytest_hook.h"
#include "tickets/ledger.h"
#include "tickets/screen_state.h"
#include "tickets/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Everything is planned first, so that a dry run and a real one cannot differ. */
struct plan {
	const struct fg_act_local *how;
	struct fg_quarantine list;
	struct fg_past past;
	struct fg_quarantine_edits edits;
	struct fg_buf ledger_lines, pending, story;
	struct fg_map tests;
	bool quarantines;
};

static void tell(struct plan *plan, const char *done, const char *planned, const cJSON *record)
{
	fg_buf_addf(&plan->story, "%s: %s ", fg_program, plan->how->apply ? done : planned);
	fg_buf_add_printable(&plan->story, fg_json_text(record, "test"));
	fg_buf_addc(&plan->story, '\n');
}

static void show_line(struct fg_buf *story, char sign, const struct fg_quarantine_line *line)
{
	struct fg_buf text = { 0 };

	if (!line)
		return;
	fg_quarantine_format(&text, line);
	fg_buf_addf(story, "  %c ", sign);
	for (char *rest = text.data, *field; (field = strsep(&rest, "\t"));) {
		fg_buf_add_printable(story, field);
		fg_buf_addc(story, rest ? '\t' : '\n');
	}
	fg_buf_release(&text);
}

static void change_line(struct plan *plan, const struct fg_quarantine_line *old,
			const struct fg_quarantine_line *line)
{
	fg_buf_adds(&plan->story, "  in ");
	fg_buf_add_printable(&plan->story, fg_quarantine_edits_add(&plan->edits, old, line)->path);
	fg_buf_addc(&plan->story, '\n');
	show_line(&plan->story, '-', old);
	show_line(&plan->story, '+', line);
}

static void add_entry(struct plan *plan, struct fg_buf *out, const cJSON *record,
		      enum fg_action action, const char *outcome)
{
	fg_time time = fg_json_time(record, "as_of");

	fg_ledger_format(out, record, time == FG_NO_TIME ? plan->how->now : time, action, outcome);
}

/* For an outcome that edits the list, and leaves the test with `line`. */
static void expect(struct plan *plan, const cJSON *record, const char *outcome,
		   const struct fg_quarantine_line *line)
{
	struct fg_buf entry = { 0 };

	add_entry(plan, &entry, record, fg_record_action(record), outcome);
	fg_ledger_expect(&plan->pending, fg_buf_text(&entry), line);
	fg_buf_release(&entry);
}

/* Each of these returns the outcome, or NULL if the work is already done. */

static const char *plan_quarantine(struct plan *plan, const cJSON *record)
{
	struct fg_proposal proposal = fg_proposal_make(&plan->list, record);
	const struct fg_quarantine_line *old = fg_quarantine_first(&plan->list, proposal.line.test);
	const char *outcome = NULL;

	if (!old || fg_proposal_changes(&proposal)) {
		outcome = old ? "updated" : "quarantined";
		tell(plan, outcome, old ? "would update" : "would quarantine", record);
		change_line(plan, old, &proposal.line);
		expect(plan, record, outcome, &proposal.line);
		plan->quarantines = true;
	}
	fg_quarantine_line_release(&proposal.line);
	return outcome;
}

static const char *plan_release(struct plan *plan, const cJSON *record)
{
	const struct fg_quarantine_line *line =
		fg_quarantine_first(&plan->list, fg_json_text(record, "test"));

	if (!line)
		return NULL;
	tell(plan, "released", "would release", record);
	for (; line; line = fg_quarantine_next(&plan->list, line))
		change_line(plan, line, NULL);
	expect(plan, record, "released", NULL);
	return "released";
}

static const char *plan_issue(struct plan *plan, const cJSON *record)
{
	const cJSON *issue = fg_past_of(&plan->past, record).open[FG_TICKET_ISSUE];

	if (fg_issue_covers(issue, record, fg_is_about_a_break(record)))
		return NULL;
	tell(plan, "reported", "would report", record);
	return "reported";
}

static const char *plan_close(struct plan *plan, const cJSON *record)
{
	if (!fg_past_of(&plan->past, record).open[FG_TICKET_ISSUE])
		return NULL;
	tell(plan, "closed the report on", "would close the report on", record);
	return "closed";
}

static const char *plan_screened(struct plan *plan, const cJSON *record)
{
	const char *test = fg_json_text(record, "test");
	struct fg_test_past past = fg_past_of(&plan->past, record);
	struct fg_filing filing =
		fg_filing_due(&past, fg_quarantine_first(&plan->list, test) != NULL, record);
	fg_time time = fg_json_time(record, "screened.as_of");

	if (!fg_json_get(record, "screened") || !fg_action_writes(fg_record_action(record)))
		return "none";
	if (!fg_filing_is_allowed(&filing, record))
		return "unchanged";
	cJSON *entry = fg_json_object();

	fg_json_set_text(entry, "test", test);
	fg_json_set_text(entry, "reason", filing.reason);
	fg_json_set(entry, "screen", fg_filing_state(&filing, record));
	fg_ledger_format(&plan->ledger_lines, entry, time == FG_NO_TIME ? plan->how->now : time,
			 fg_record_action(record), fg_filing_outcome(&filing));
	cJSON_Delete(entry);
	if (filing.deed == FG_FILING_CLOSE)
		tell(plan, "closed the report on", "would close the report on", record);
	else
		tell(plan, "noted the flake of", "would note the flake of", record);
	return plan->how->apply ? fg_filing_outcome(&filing) : "dry_run";
}

static void plan_record(struct plan *plan, cJSON *record)
{
	static const char *(*const planners[FG_ACTIONS + 1])(struct plan *, const cJSON *) = {
		[FG_DO_ISSUE] = plan_issue,
		[FG_DO_QUARANTINE] = plan_quarantine,
		[FG_DO_RELEASE] = plan_release,
		[FG_DO_CLOSE] = plan_close,
	};
	enum fg_action action = fg_record_action(record);

	if (fg_record_is_screened(record)) {
		fg_json_set_text(record, "outcome", plan_screened(plan, record));
		return;
	}
	if (!fg_map_adds_new(&plan->tests, fg_json_text(record, "test")))
		fg_die("two records name the test '%s'; give the output of one sweep",
		       fg_json_text(record, "test"));
	const char *outcome = planners[action] ? planners[action](plan, record) : NULL;

	if ((!outcome || action == FG_DO_ISSUE || action == FG_DO_CLOSE) &&
	    fg_past_lacks_failure(&plan->past, &plan->list, record))
		add_entry(plan, &plan->ledger_lines, record, FG_DO_QUARANTINE, "unchanged");
	if (outcome)
		add_entry(plan, &plan->ledger_lines, record, action, outcome);
	else
		outcome = planners[action] ? "unchanged" : "none";
	bool changes = !fg_equal(outcome, "unchanged") && !fg_equal(outcome, "none");

	fg_json_set_text(record, "outcome", changes && !plan->how->apply ? "dry_run" : outcome);
}

/* Notes what a run that was stopped had done to the list. */
static void catch_up(const struct plan *plan, int ledger)
{
	const fg_record_list *entries = &plan->past.entries;
	struct fg_buf lines = { 0 };

	for (size_t i = entries->count - plan->past.recovered; i < entries->count; i++) {
		fg_buf_add_json(&lines, entries->items[i]);
		fg_buf_addc(&lines, '\n');
	}
	if (lines.length)
		fg_ledger_append(ledger, plan->how->ledger, &lines);
	fg_buf_release(&lines);
}

/* The list before the ledger, which must never tell of what did not happen. */
static void carry_out(struct plan *plan, int ledger)
{
	const char *path = plan->how->ledger;

	catch_up(plan, ledger);
	fg_ledger_set_pending(path, &plan->pending);
	fg_quarantine_edits_apply(&plan->edits);
	fg_ledger_append(ledger, path, &plan->ledger_lines);
	fg_ledger_set_pending(path, &(struct fg_buf){ 0 });
}

void fg_act_locally(const struct fg_act_local *how, const fg_record_list *records)
{
	struct plan plan = { .how = how, .edits.root = how->quarantine };
	int ledger = how->apply ? fg_lock_for_appending(how->ledger) : -1;

	fg_quarantine_read(&plan.list, how->quarantine);
	fg_past_read(&plan.past, how->ledger, NULL, &plan.list);
	for (size_t i = 0; i < records->count; i++)
		if (fg_json_is(records->items[i], "kind", "test"))
			plan_record(&plan, records->items[i]);
	if (how->pytest_hook && plan.quarantines)
		fg_pytest_hook_install(&plan.story, how->apply);
	if (how->apply) {
		carry_out(&plan, ledger);
		close(ledger);
	}
	fg_info_raw(fg_buf_text(&plan.story));
	if (how->apply && !plan.story.length)
		fg_warn("nothing to change; fg-explain TEST says what a test is waiting for");
	fg_quarantine_edits_release(&plan.edits);
	fg_buf_release(&plan.ledger_lines);
	fg_buf_release(&plan.pending);
	fg_buf_release(&plan.story);
	fg_map_release(&plan.tests);
	fg_past_release(&plan.past);
	fg_quarantine_release(&plan.list);
}
