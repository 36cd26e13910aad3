/*
 * fg-act on a service: carries out the gate's decisions on a tracker and a code host. It reads the
 * tickets and the quarantine list, makes a plan (plan/plan.h), and takes its steps (attempt.h).
 */
#include "act/act.h"

#include "act/attempt.h"
#include "act/write.h"
#include "http/retry.h"
#include "io/files.h"
#include "quarantine/pytest_hook.h"
#include "records/problem.h"
#include "tickets/rules.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * A write that got no reply may have happened, so it is never simply repeated. After a pause, a new
 * attempt reads everything again and plans what is left.
 */
enum { ATTEMPTS = 3, PAUSE_SECONDS = 15 };

static bool calls_for_change(const struct fg_record_set *records)
{
	for (size_t i = 0; i < records->list.count; i++) {
		const struct fg_decision *decision = records->list.items[i]->decision;

		if (decision && (decision->action == FG_ACTION_QUARANTINE ||
				 decision->action == FG_ACTION_RELEASE))
			return true;
	}
	return false;
}

static bool read_service(struct fg_act_attempt *a, const struct fg_record_set *records)
{
	const struct fg_tracker *tracker = &a->service->tracker;
	const struct fg_code_host *host = &a->service->host;
	const char *base = a->settings->base;

	if (!host->default_branch(host->self, &a->context.default_branch, a->error))
		return false;
	if (fg_equal(base, a->context.default_branch) && !a->settings->allow_default_branch)
		fg_die("%s is the default branch of %s, so nothing was written; give "
		       "--allow-default-branch to open %ss against it",
		       base, tracker->project, tracker->change_noun);
	/* The base moves before its list is read, so that the plan is made for the new list. */
	bool moves_base = a->settings->apply && !a->settings->stale && calls_for_change(records);

	return tracker->list(tracker->self, &a->index.tickets, a->error) &&
	       fg_ledger_sync_check(&a->sync, &a->index.tickets, a->error) &&
	       (!moves_base || fg_write_update_base(a->service, &a->context, a->error)) &&
	       fg_branch_list_read(&a->context.base_list, host, base, a->context.default_branch,
				   a->error);
}

static void read_local_list(struct fg_branch_list *list, const char *path)
{
	fg_branch_list_release(list);
	fg_quarantine_read(&list->list, path);
	list->one_file =
		fg_equal(path, FG_QUARANTINE_PATH) && fg_exists(path) && !fg_is_folder(path);
	for (size_t i = 0; i < list->list.lines.count; i++) {
		const struct fg_quarantine_line *line = &list->list.lines.items[i];
		struct fg_buf text = { 0 };

		if (i && fg_equal(line->path, line[-1].path))
			continue;
		fg_read_file(line->path, &text);
		if (strlen(fg_buf_text(&text)) != text.length)
			fg_die("%s: cannot edit a file that is not plain text; decompress it",
			       line->path);
		FG_PUSH(list->files,
			(struct fg_repo_file){ fg_strdup(line->path), fg_buf_take(&text) });
	}
}

static void go_offline(struct fg_act_attempt *a, const char *why)
{
	fg_warn("could not check the default branch, the tickets that exist, the list on %s or "
		"CODEOWNERS: %s",
		a->settings->base, why);
	fg_tickets_release(&a->index.tickets);
	read_local_list(&a->context.base_list, a->settings->quarantine);
}

static void make_plan(struct fg_act_attempt *a, const struct fg_record_set *records)
{
	const struct fg_tracker *tracker = &a->service->tracker;
	const struct fg_quarantine *list = &a->context.base_list.list;

	fg_ticket_index_build(&a->index, list, true);
	a->plan = (struct fg_plan){ .index = &a->index,
				    .list = list,
				    .base = a->settings->base,
				    .change_noun = tracker->change_noun,
				    .branch_prefix = a->settings->branch_prefix,
				    .user = tracker->user(tracker->self),
				    .batch = a->settings->batch };
	if (!fg_plan_make(&a->plan, records))
		fg_die("%s", a->plan.error);
	if (a->plan.skipped)
		fg_warn("the %s's issue %s %s", a->plan.skipped->marker.type_name,
			fg_tracker_reference(tracker, &a->plan.skipped->id).text,
			a->plan.skipped_why);
	if (a->settings->stale && a->plan.steps.count)
		fg_die("%s", a->settings->stale);
}

static bool read_conftest_if_hook_is_missing(struct fg_act_attempt *a)
{
	const struct fg_code_host *host = &a->service->host;
	const char *commit = a->context.base_list.commit;
	char *hook = NULL, **conftest = &a->context.conftest;

	if (!host->read_file(host->self, FG_PYTEST_HOOK_PATH, commit, &hook, a->error))
		return false;
	if (hook) {
		free(hook);
		return true;
	}
	if (!host->read_file(host->self, FG_PYTEST_CONFTEST_PATH, commit, conftest, a->error))
		return false;
	if (!*conftest)
		*conftest = fg_strdup("");
	a->context.hook_loader = fg_pytest_hook_loader(*conftest, strlen(*conftest));
	return true;
}

/* Whether to go on after a read. Only a dry run goes on without the service. */
static bool can_go_on(const struct fg_act_attempt *a, bool read)
{
	if (!read && a->error->failure == FG_REMOTE_UNREADABLE)
		fg_die("%s", a->error->message);
	return read || !a->settings->apply;
}

/* Sets `*text` to the file that the host would use, which the caller frees, or to NULL if none. */
static bool read_codeowners(const struct fg_code_host *host, const char *branch, char **text,
			    struct fg_remote_error *error)
{
	*text = NULL;
	for (const char *const *path = host->codeowners_paths; *path && !*text; path++)
		if (!host->read_file(host->self, *path, branch, text, error))
			return false;
	return true;
}

/* These files are needed only to open a ticket, so most runs save the requests. */
static bool read_for_new_tickets(struct fg_act_attempt *a)
{
	bool opens = false, opens_quarantine = false;

	for (size_t i = 0; i < a->plan.steps.count; i++) {
		const struct fg_plan_step *step = a->plan.steps.items[i];

		opens |= step->op == FG_TICKET_OP_OPEN;
		opens_quarantine |=
			step->op == FG_TICKET_OP_OPEN && step->marker.type == FG_TICKET_QUARANTINE;
	}
	if (opens_quarantine && a->settings->pytest_hook && a->context.base_list.commit &&
	    !can_go_on(a, read_conftest_if_hook_is_missing(a)))
		return false;
	return !opens || can_go_on(a, read_codeowners(&a->service->host, a->context.default_branch,
						      &a->context.codeowners, a->error));
}

static bool prepare(struct fg_act_attempt *a, const struct fg_record_set *records)
{
	const char *offline = a->service->offline;
	bool online = !offline && read_service(a, records);

	if (!offline && !can_go_on(a, online))
		return false;
	if (!online)
		go_offline(a, offline ? offline : a->error->message);
	make_plan(a, records);
	return !online || read_for_new_tickets(a);
}

/* Records what people have done, and finishes what a run that died left half done. */
static bool catch_up(struct fg_act_attempt *a)
{
	for (size_t i = 0; i < a->index.tickets.count; i++) {
		const struct fg_ticket *ticket = &a->index.tickets.items[i];

		if (ticket->id.kind == FG_TICKET_KIND_CHANGE && ticket->state == FG_TICKET_OPEN &&
		    !ticket->labelled && !fg_ledger_sync_knows(&a->sync, &ticket->id) &&
		    !fg_write_label(a->service, ticket, a->error))
			return false;
		fg_ledger_sync_ticket(&a->sync, &a->plan, ticket, FG_TICKET_OP_NONE);
	}
	for (size_t i = 0; i < a->plan.items.count; i++) {
		const struct fg_plan_item *item = a->plan.items.items[i];
		const struct fg_ticket *issue = item->tickets.open[FG_TICKET_ISSUE];

		if (item->record->kind != FG_RECORD_TEST)
			continue;
		if (fg_ticket_failure_is_unrecorded(&item->tickets, a->plan.list,
						    item->record->test))
			fg_ledger_sync_record(&a->sync, item->record, FG_ACTION_QUARANTINE,
					      FG_OUTCOME_UNCHANGED);
		/* An issue that was deleted is still open in the ledger, and is closed there. */
		if (issue && issue->origin != FG_TICKET_FROM_TRACKER &&
		    item->record->decision->action == FG_ACTION_CLOSE)
			fg_ledger_sync_record(&a->sync, item->record, FG_ACTION_CLOSE,
					      FG_OUTCOME_CLOSED);
	}
	return true;
}

/*
 * An attempt finds the work of an earlier one done, and would call it unchanged. So `planned`
 * keeps, for each item, the first outcome that depended on a step.
 */
static void set_outcomes(const struct fg_act_attempt *a, enum fg_outcome *planned)
{
	for (size_t i = 0; i < a->plan.items.count; i++) {
		const struct fg_plan_item *item = a->plan.items.items[i];
		const struct fg_plan_step *step = item->step;

		if (!item->record->decision)
			continue;
		if (step && !planned[i])
			planned[i] = item->outcome;
		enum fg_outcome outcome = planned[i] ? planned[i] : item->outcome;

		if (step && !a->settings->apply)
			outcome = FG_OUTCOME_DRY_RUN;
		else if (step && !step->done)
			outcome = step->failed ? FG_OUTCOME_FAILED : FG_OUTCOME_PENDING;
		else if (step && step->found)
			outcome = step->found;
		fg_json_set_text(item->record->json, "outcome", fg_outcome_name(outcome));
		if (item->ticket)
			fg_json_set_nonempty(item->record->json,
					     item->record->test ? "url" : "ticket_url",
					     item->ticket->url);
	}
}

static int run_attempt(struct fg_act_attempt *a, const struct fg_record_set *records, int ledger_fd,
		       enum fg_outcome *planned)
{
	int status;

	a->context = (struct fg_payload_context){ .settings = a->settings,
						  .tracker = &a->service->tracker,
						  .codeowners_dialect =
							  a->service->host.codeowners_dialect };
	fg_ledger_read(&a->index.ledger, a->settings->ledger);
	fg_ledger_sync_open(&a->sync, a->settings, &a->service->tracker, &a->index.ledger,
			    ledger_fd);
	if (prepare(a, records) && (!a->settings->apply || catch_up(a))) {
		status = fg_act_take_steps(a);
	} else {
		fg_problem(NULL, "cannot work on %s: %s", a->service->tracker.project,
			   a->error->message);
		status = fg_act_status_of(a->error);
	}
	set_outcomes(a, planned);
	fg_plan_release(&a->plan);
	fg_ledger_sync_release(&a->sync);
	fg_ticket_index_release(&a->index);
	fg_payload_context_release(&a->context);
	return status;
}

int fg_act_remotely(const struct fg_act_settings *settings, const struct fg_act_service *service,
		    const struct fg_record_set *records)
{
	enum fg_outcome *planned = fg_alloc(records->list.count, sizeof(*planned));
	struct fg_remote_error error = { 0 };
	int ledger_fd = settings->apply ? fg_lock_for_appending(settings->ledger) : -1, status;

	/* These stand if no attempt gets as far as a plan. */
	for (size_t i = 0; i < records->list.count; i++) {
		const struct fg_record *record = records->list.items[i];

		if (record->decision && record->decision->has_action)
			fg_json_set_text(record->json, "outcome",
					 fg_outcome_name(record->decision->action == FG_ACTION_NONE
								 ? FG_OUTCOME_NONE
								 : FG_OUTCOME_PENDING));
	}
	for (int left = ATTEMPTS;; fg_http_sleep(PAUSE_SECONDS)) {
		struct fg_act_attempt attempt = { .settings = settings,
						  .service = service,
						  .error = &error };

		status = run_attempt(&attempt, records, ledger_fd, planned);
		if (status != FG_EXIT_AGAIN || !--left || error.failure == FG_REMOTE_UNSENT ||
		    !settings->apply)
			break;
		fg_warn("looking at what %s holds before trying again", service->tracker.name);
	}
	if (status == FG_EXIT_AGAIN)
		fg_warn("stopped early; run it again to finish");
	if (ledger_fd >= 0)
		close(ledger_fd);
	free(planned);
	fg_remote_error_release(&error);
	return status;
}
