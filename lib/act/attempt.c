#include "act/attempt.h"

#include "act/write.h"
#include "records/problem.h"

#include <stdlib.h>

static void report_step(const struct fg_act_attempt *a, const struct fg_plan_step *step)
{
	static const struct {
		const char *present, *past;
	} verbs[] = {
		[FG_TICKET_OP_OPEN] = { "open", "opened" },
		[FG_TICKET_OP_REOPEN] = { "reopen", "reopened" },
		[FG_TICKET_OP_COMMENT] = { "update", "updated" },
		[FG_TICKET_OP_REFRESH] = { "update", "updated" },
		[FG_TICKET_OP_AMEND] = { "amend", "amended" },
		[FG_TICKET_OP_CLOSE] = { "close", "closed" },
	};
	static const char *const nouns[FG_TICKET_TYPES] = {
		[FG_TICKET_ISSUE] = "issue",
		[FG_TICKET_TRACKING] = "tracking issue",
		[FG_TICKET_QUARANTINE] = "quarantine ",
		[FG_TICKET_RELEASE] = "release ",
		[FG_TICKET_LOG] = "log issue",
		[FG_TICKET_REVIEW] = "review queue",
		[FG_TICKET_DIGEST] = "digest issue",
	};
	const char *url = step->ticket->url;
	struct fg_buf what = { 0 };

	fg_buf_addf(&what, "the %s%s%s%s", nouns[step->marker.type],
		    step->ticket->id.kind == FG_TICKET_KIND_CHANGE ? a->service->tracker.change_noun
								   : "",
		    *url ? " " : "", url);
	if (step->done && step->op == FG_TICKET_OP_OPEN &&
	    step->ticket->id.kind == FG_TICKET_KIND_CHANGE && !*url)
		fg_buf_addf(&what, " from %s into %s%s", step->marker.branch, a->settings->base,
			    a->context.base_list.branch_missing ? ", a new branch" : "");
	if (!step->done && !fg_remote_is_transient(a->error))
		fg_problem(a->error->url, "cannot %s %s: %s", verbs[step->op].present, what.data,
			   a->error->message);
	else if (!step->done)
		fg_warn("cannot %s %s: %s", verbs[step->op].present, what.data, a->error->message);
	else if (!a->settings->apply)
		fg_info("would %s %s", verbs[step->op].present, what.data);
	else
		fg_warn("%s %s", step->found ? "found" : verbs[step->op].past, what.data);
	fg_buf_release(&what);
}

static void take_step(struct fg_act_attempt *a, struct fg_plan_step *step)
{
	struct fg_branch_list own_list = { 0 };
	struct fg_payload payload;
	bool read = step->op != FG_TICKET_OP_AMEND ||
		    fg_branch_list_read(&own_list, &a->service->host, step->marker.branch,
					a->context.default_branch, a->error);

	fg_payload_make(&payload, &a->context, step, &own_list);
	step->done = read && (!a->settings->apply ||
			      fg_write_step(a->service, &a->context, step, &payload, a->error));
	report_step(a, step);
	if (step->done && !a->settings->apply)
		fg_payload_show(&payload);
	else if (step->done && !step->found)
		fg_ledger_sync_ticket(&a->sync, &a->plan, step->ticket, step->op);
	fg_payload_release(&payload);
	fg_branch_list_release(&own_list);
}

static bool cited_tickets_exist(const struct fg_plan_step *step)
{
	for (size_t i = 0; i < step->cited.count; i++)
		if (!*step->cited.items[i]->id.text)
			return false;
	return true;
}

int fg_act_status_of(const struct fg_remote_error *error)
{
	return fg_remote_is_transient(error) ? FG_EXIT_AGAIN : FG_EXIT_TROUBLE;
}

/*
 * One locked issue or forbidden pull request must not hold up the other steps for good. But a
 * tracker that refuses to open one issue, whatever its content, will refuse the rest too.
 */
static bool stops_the_rest(const struct fg_plan_step *step, const struct fg_remote_error *error)
{
	return fg_remote_is_transient(error) ||
	       (step->op == FG_TICKET_OP_OPEN && step->ticket->id.kind == FG_TICKET_KIND_ISSUE &&
		error->failure != FG_REMOTE_INVALID);
}

static bool opens_change(const struct fg_plan_step *step)
{
	return step->op == FG_TICKET_OP_OPEN && step->ticket->id.kind == FG_TICKET_KIND_CHANGE;
}

/*
 * A refused quarantine has left its branch. Trying that one first finds out whether pull requests
 * are still forbidden without leaving another. Quarantines are planned in a row, and none cites
 * another, so their order is free.
 */
static void put_leftover_first(struct fg_act_attempt *a)
{
	const struct fg_code_host *host = &a->service->host;
	struct fg_plan_step **steps = a->plan.steps.items, **first = NULL;
	struct fg_remote_error ignored = { 0 };
	char *tip = NULL;

	for (size_t i = 0; i < a->plan.steps.count && !tip; i++) {
		struct fg_plan_step *step = steps[i];

		if (!opens_change(step) || step->marker.type != FG_TICKET_QUARANTINE)
			continue;
		first = first ? first : &steps[i];
		if (!cited_tickets_exist(step)) /* so it was never tried */
			continue;
		if (!host->branch_tip(host->self, step->marker.branch, &tip, &ignored))
			break;
		if (tip) {
			steps[i] = *first;
			*first = step;
		}
	}
	free(tip);
	fg_remote_error_release(&ignored);
}

int fg_act_take_steps(struct fg_act_attempt *a)
{
	int status = FG_EXIT_OK;
	bool changes_forbidden = false;
	long held = 0;

	if (a->settings->apply)
		put_leftover_first(a);
	for (size_t i = 0; i < a->plan.steps.count; i++) {
		struct fg_plan_step *step = a->plan.steps.items[i];
		const struct fg_ticket *ticket = step->ticket;

		if (a->settings->apply && !cited_tickets_exist(step))
			continue;
		/* It would be refused too, and only leave one more branch behind. */
		if (changes_forbidden && opens_change(step)) {
			step->failed = true;
			held++;
			continue;
		}
		take_step(a, step);
		if (*ticket->author && !ticket->ours) {
			fg_problem(
				NULL,
				"this token posts as %s, whose tickets the next run would not know; add "
				"'author = %s' to your own settings, or give --author",
				ticket->author, ticket->author);
			return FG_EXIT_TROUBLE;
		}
		if (step->done)
			continue;
		status = fg_act_status_of(a->error);
		step->failed = status == FG_EXIT_TROUBLE;
		/* Only the refusal of the change itself, and not of its branch, has a link. */
		changes_forbidden |= opens_change(step) && a->error->forbidden && a->error->url;
		if (stops_the_rest(step, a->error))
			break;
	}
	if (held)
		fg_problem(NULL, "%ld more %s%s will follow that one", held,
			   a->service->tracker.change_noun, fg_plural(held));
	return status;
}
