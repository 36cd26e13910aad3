/* Pull requests: proposing quarantines and releases, and taking back those that went stale. */
#include "act/plan/parts.h"
#include "base/sha256.h"
#include "quarantine/proposal.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

static bool list_would_change(const struct fg_plan *plan, const cJSON *record)
{
	struct fg_proposal proposal = fg_proposal_make(plan->list, record);
	bool changes = !fg_quarantine_first(plan->list, proposal.line.test) ||
		       fg_proposal_changes(&proposal);

	fg_quarantine_line_release(&proposal.line);
	return changes;
}

/* These two say why a pull request should no longer be merged for a test, or return NULL. */

static const char *against_quarantine(const struct fg_plan *plan, const cJSON *record)
{
	if (fg_record_wants(record, FG_DO_ISSUE))
		return "now looks really broken, and a quarantine could hide that.";
	if (fg_json_is(record, "reason", "withdrawn") || fg_record_wants(record, FG_DO_RELEASE))
		return "has recovered.";
	if (fg_json_flag(record, "gone"))
		return "no longer runs.";
	if (fg_json_is(record, "reason", "ignore") ||
	    fg_json_is(record, "reason", "never-quarantine"))
		return "is not to be quarantined, the settings now say.";
	return list_would_change(plan, record) ? NULL : "is already on the list.";
}

static const char *against_release(const struct fg_plan *plan, const cJSON *record,
				   const cJSON *ticket)
{
	if (!fg_quarantine_first(plan->list, fg_json_text(record, "test")))
		return "is already off the list.";
	if (!fg_record_wants(record, FG_DO_RELEASE) && fg_failed_since(record, ticket))
		return "has failed again.";
	return NULL;
}

static void drop(struct fg_step *step, const cJSON *record, const char *why)
{
	enum { MOST_NEWS = 10 };
	const char *test = fg_json_text(record, "test");
	cJSON *tests = fg_json_get(step->marker, "tests"), *item;
	struct fg_test_key key = fg_test_key(test);

	FG_PUSH(step->dropped, record);
	if (step->news.count < MOST_NEWS)
		FG_PUSH(step->news, fg_format("%s %s", test, why));
	cJSON_ArrayForEach (item, tests)
		if (fg_equal(fg_json_string(item), test) ||
		    fg_equal(fg_json_string(item), key.text))
			break;
	cJSON_Delete(cJSON_DetachItemViaPointer(tests, item));
}

static void drop_stale_tests(const struct fg_plan *plan, struct fg_step *step)
{
	size_t kept = 0;

	for (size_t i = 0; i < step->subjects.count; i++) {
		const cJSON *record = step->subjects.items[i];
		const char *why = fg_json_is(step->ticket, "type", "release")
					  ? against_release(plan, record, step->ticket)
					  : against_quarantine(plan, record);

		if (why)
			drop(step, record, why);
		else
			step->subjects.items[kept++] = record;
	}
	step->subjects.count = kept;
}

static bool is_stale(const struct fg_plan *plan, struct fg_step *step)
{
	if (!step->subjects.count || !fg_step_is_current(plan, step) || fg_step_was_reopened(step))
		return false;
	if (fg_json_is(step->ticket, "base", plan->base)) {
		drop_stale_tests(plan, step);
		if (cJSON_GetArraySize(fg_json_get(step->marker, "tests")))
			return step->dropped.count > 0;
	} else {
		FG_PUSH(step->news, fg_format("Pull requests now target %s.", plan->base));
		for (size_t i = 0; i < step->subjects.count; i++)
			FG_PUSH(step->dropped, step->subjects.items[i]);
	}
	step->deed = FG_DEED_CLOSE;
	fg_json_copy(step->marker, "tests", step->ticket, "tests");
	return true;
}

void fg_plan_stale_pulls(struct fg_plan *plan)
{
	for (size_t i = 0; i < plan->past->tickets.count; i++) {
		cJSON *ticket = plan->past->tickets.items[i];

		if (!fg_ticket_is_pull(ticket) || !fg_json_is(ticket, "state", "open"))
			continue;
		struct fg_step *step = fg_step_on(plan, ticket, FG_DEED_AMEND);

		if (!is_stale(plan, step)) {
			fg_step_free(step);
			continue;
		}
		for (size_t k = 0; k < step->dropped.count; k++)
			fg_fate_await(fg_fate_of(plan, step->dropped.items[k]), step, "withdrawn");
		fg_step_keep(plan, step);
	}
}

/* The test's pull request of that type, if it is open and stays so. */
static const cJSON *waiting_pull(const struct fg_plan *plan, const struct fg_fate *fate,
				 enum fg_ticket_type type)
{
	const cJSON *pull = fg_past_of(plan->past, fate->record).open[type];

	return fate->step && fate->step->ticket == pull ? NULL : pull;
}

static bool is_branch_taken(const struct fg_plan *plan, const char *branch)
{
	for (size_t i = 0; i < plan->past->tickets.count; i++)
		if (fg_json_is(plan->past->tickets.items[i], "branch", branch))
			return true;
	return false;
}

/* A run that was cut short finds its branch again, and no two pull requests share one. */
static void name_branch(const struct fg_plan *plan, struct fg_step *step)
{
	struct fg_buf name = { 0 };

	fg_buf_addf(&name, "%s\n%s", plan->base, fg_json_text(step->subjects.items[0], "test"));
	struct fg_sha256 digest = fg_sha256(name.data, name.length, 12);

	for (long turn = 1; turn == 1 || is_branch_taken(plan, name.data); turn++) {
		fg_buf_cut(&name, 0);
		fg_buf_addf(&name, "flakeguard/%s-%s-%ld", fg_json_text(step->ticket, "type"),
			    digest.hex, turn);
	}
	fg_json_set_text(step->marker, "base", plan->base);
	fg_json_set_text(step->marker, "branch", name.data);
	fg_buf_release(&name);
}

static void propose(struct fg_plan *plan, struct fg_step **step, const char *type,
		    struct fg_fate *fate)
{
	if (!*step || !fg_step_join(*step, fate->record)) {
		*step = fg_step_open(plan, type, plan->batch ? NULL : fate->record);
		fg_step_join(*step, fate->record);
		name_branch(plan, *step);
	}
	fg_step_cite(*step, fate->tracking);
	fg_fate_await(fate, *step, "proposed");
}

static void finish(struct fg_plan *plan, size_t first, struct fg_buckets *pulls)
{
	for (size_t i = first; i < plan->steps.count; i++)
		fg_step_learn(plan->steps.items[i]);
	fg_buckets_release(pulls);
}

static char *name_for(const cJSON *ticket)
{
	return fg_format("ticket %p", (const void *)ticket);
}

/* Tests that came in together leave together, as do those in one file, where changes conflict. */
void fg_plan_releases(struct fg_plan *plan)
{
	struct fg_buckets pulls = { 0 };
	size_t first = plan->steps.count;

	for (size_t i = 0; i < plan->fates.count; i++) {
		struct fg_fate *fate = &plan->fates.items[i];
		const struct fg_quarantine_line *line =
			fg_quarantine_first(plan->list, fg_json_text(fate->record, "test"));
		const cJSON *pull = waiting_pull(plan, fate, FG_TICKET_RELEASE);

		if (!line || !fg_record_wants(fate->record, FG_DO_RELEASE))
			continue;
		if (pull)
			fate->ticket = pull;
		else if (fg_record_action(fate->record) != FG_DO_RELEASE ||
			 fg_fate_refused(plan, fate))
			continue;
		else
			propose(plan,
				fg_bucket(&pulls, fate->tracking ? name_for(fate->tracking)
								 : fg_strdup(line->path)),
				"release", fate);
		fate->releasing = true;
	}
	finish(plan, first, &pulls);
}

/* An id with a credential in it must not be committed; it goes to the review queue instead. */
bool fg_fate_needs_quarantine(const struct fg_plan *plan, struct fg_fate *fate)
{
	return fg_record_action(fate->record) == FG_DO_QUARANTINE &&
	       !fg_holds_credential(fg_json_text(fate->record, "test")) &&
	       !waiting_pull(plan, fate, FG_TICKET_QUARANTINE) &&
	       list_would_change(plan, fate->record) && !fg_fate_refused(plan, fate);
}

static char *pull_name(const struct fg_plan *plan, const struct fg_fate *fate)
{
	if (plan->batch)
		return fg_strdup("batch");
	if (fg_json_is(fate->record, "reason", FG_REASON_NARROW))
		return fg_strdup(FG_REASON_NARROW);
	if (fg_quarantine_first(plan->list, fg_json_text(fate->record, "test")))
		return fg_cause_name(FG_DO_QUARANTINE, fate->record);
	return name_for(fate->tracking);
}

void fg_plan_quarantines(struct fg_plan *plan)
{
	struct fg_buckets pulls = { 0 };
	size_t first = plan->steps.count;

	for (size_t i = 0; i < plan->fates.count; i++) {
		struct fg_fate *fate = &plan->fates.items[i];
		const cJSON *pull = waiting_pull(plan, fate, FG_TICKET_QUARANTINE);

		if (fg_fate_needs_quarantine(plan, fate))
			propose(plan, fg_bucket(&pulls, pull_name(plan, fate)), "quarantine", fate);
		else if (pull && fg_record_wants(fate->record, FG_DO_QUARANTINE))
			fate->ticket = pull;
	}
	finish(plan, first, &pulls);
}
