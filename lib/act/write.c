#include "act/write.h"

#include "records/problem.h"
#include "tickets/log_ticket.h"

#include <stdlib.h>
#include <string.h>

bool fg_write_label(const struct fg_act_service *service, const struct fg_ticket *ticket,
		    struct fg_remote_error *error)
{
	const struct fg_tracker_writer *writer = &service->tracker_writer;

	if (writer->add_label(writer->self, &ticket->id, FG_TICKET_LABEL, error))
		return true;
	if (fg_remote_is_transient(error))
		return false;
	fg_warn("cannot label %s: %s", fg_tracker_reference(&service->tracker, &ticket->id).text,
		error->message);
	return true;
}

static bool open_issue(const struct fg_tracker_writer *writer, struct fg_plan_step *step,
		       const struct fg_payload *payload, struct fg_remote_error *error)
{
	const char *labels[] = { FG_TICKET_LABEL, NULL, NULL, NULL };

	if (step->marker.type == FG_TICKET_LOG || step->marker.type == FG_TICKET_TRACKING) {
		const char *cause = fg_json_text(step->items.items[0]->record->json, "cause.name");

		labels[1] = FG_TICKET_LABEL_FLAKY;
		/* Only a name that we know becomes a label, whatever the record holds. */
		labels[2] = fg_log_ticket_accepts_cause(cause) ? cause : NULL;
	}
	return writer->open_issue(writer->self, fg_buf_text(&payload->title),
				  fg_buf_text(&payload->body), labels, step->ticket, error);
}

/* The setting commit-message, with `subject` for each {} and a line end for each \n. */
static char *commit_message(const struct fg_act_settings *settings, const char *subject)
{
	struct fg_buf message = { 0 };

	for (const char *at = settings->commit_message; *at; at++) {
		if (FG_STARTS_WITH_ANY(at, "{}", "\\n"))
			fg_buf_adds(&message, *at++ == '{' ? subject : "\n");
		else
			fg_buf_addc(&message, *at);
	}
	return fg_buf_take(&message);
}

/* Git cannot hold the branches "a" and "a/b" at once, and services do not say that this is why. */
static bool explain_refusal(const struct fg_code_host *host, const char *branch,
			    struct fg_remote_error *error)
{
	struct fg_remote_error ignored = { 0 };
	char *tip = NULL;

	if (fg_remote_is_transient(error))
		return false;
	for (const char *end = strchr(branch, '/'); end && !tip; end = strchr(end + 1, '/')) {
		char *folder = fg_strndup(branch, (size_t)(end - branch));

		if (host->branch_tip(host->self, folder, &tip, &ignored) && tip)
			fg_remote_advise(error, NULL,
					 "git cannot hold %s beside the branch %s, so delete or "
					 "rename that, or set branch-prefix",
					 branch, folder);
		free(folder);
	}
	if (!tip)
		fg_remote_advise(error, NULL,
				 "if a rule of the repository forbids the branch %s or its commit, "
				 "set branch-prefix or commit-message to suit it",
				 branch);
	free(tip);
	fg_remote_error_release(&ignored);
	return false;
}

static bool has_our_name(const char *branch, const char *prefix)
{
	return fg_starts_with(branch, prefix) &&
	       FG_STARTS_WITH_ANY(branch + strlen(prefix), "quarantine-", "release-");
}

/*
 * The branch's name comes from a marker, which people can edit. The message names no test, because
 * in a commit message nothing stops "@name" or "fixes #1" from taking effect.
 */
static bool push(const struct fg_act_service *service, const struct fg_act_settings *settings,
		 const struct fg_plan_step *step, const struct fg_payload *payload,
		 struct fg_remote_error *error)
{
	const char *branch = step->marker.branch, *subject = "Quarantine flaky tests";

	if (fg_equal(branch, settings->base) || strstr(branch, "..") ||
	    !(has_our_name(branch, settings->branch_prefix) ||
	      has_our_name(branch, FG_BRANCH_PREFIX)))
		return fg_remote_fail(error, FG_REMOTE_INVALID,
				      "its marker names the branch %s, which is not ours", branch);
	if (step->op == FG_TICKET_OP_AMEND)
		subject = "Take back changes that went stale";
	else if (step->marker.type == FG_TICKET_RELEASE)
		subject = "Release recovered tests from quarantine";
	char *message = commit_message(settings, subject);
	struct fg_code_host_push commit = { .branch = branch,
					    .parent = payload->parent,
					    .message = message,
					    .files = &payload->files,
					    /* A run that was cut short may have left the branch. */
					    .force = step->op == FG_TICKET_OP_OPEN };
	bool pushed = service->host_writer.push(service->host_writer.self, &commit, error);

	free(message);
	return pushed || explain_refusal(&service->host, branch, error);
}

bool fg_write_update_base(const struct fg_act_service *service,
			  const struct fg_payload_context *context, struct fg_remote_error *error)
{
	const struct fg_code_host_writer *writer = &service->host_writer;
	const struct fg_act_settings *settings = context->settings;
	const char *base = settings->base;

	/* Any other base is somebody's own branch, and only they may move it. */
	if (!writer->update_branch || fg_equal(base, context->default_branch) ||
	    !fg_starts_with(base, settings->branch_prefix) ||
	    !fg_equal(base + strlen(settings->branch_prefix), FG_SCRATCH_NAME))
		return true;
	char *message = commit_message(settings, "Merge the default branch");
	bool updated =
		writer->update_branch(writer->self, base, context->default_branch, message, error);

	free(message);
	if (!updated && fg_remote_is_transient(error))
		return false;
	if (!updated)
		fg_problem(NULL,
			   "warning: cannot merge %s into %s: %s; merge it yourself, or delete %s "
			   "to start afresh",
			   context->default_branch, base, error->message, base);
	return true;
}

static bool open_change(const struct fg_act_service *service, struct fg_payload_context *context,
			struct fg_plan_step *step, const struct fg_payload *payload,
			struct fg_remote_error *error)
{
	const struct fg_code_host_writer *writer = &service->host_writer;
	struct fg_code_host_change change = { step->marker.branch, context->settings->base,
					      fg_buf_text(&payload->title),
					      fg_buf_text(&payload->body) };
	struct fg_ticket found = *step->ticket;

	if (!writer->find_change(writer->self, change.branch, &found, error))
		return false;
	/* The listing of tickets lags behind, or a person has opened it from our branch. */
	if (*found.id.text && found.state != FG_TICKET_MERGED) {
		step->ticket->id = found.id;
		step->ticket->url = found.url;
		step->found = found.state == FG_TICKET_OPEN ? FG_OUTCOME_UNCHANGED
							    : FG_OUTCOME_CLOSED_BY_HUMAN;
		return true;
	}
	if (!payload->parent)
		return fg_remote_fail(error, FG_REMOTE_INVALID, "the repository has no commits");
	if (context->base_list.branch_missing &&
	    !writer->create_branch(writer->self, change.base, payload->parent, error))
		return explain_refusal(&service->host, change.base, error);
	context->base_list.branch_missing = false;
	return push(service, context->settings, step, payload, error) &&
	       writer->open_change(writer->self, &change, step->ticket, error) &&
	       fg_write_label(service, step->ticket, error);
}

bool fg_write_step(const struct fg_act_service *service, struct fg_payload_context *context,
		   struct fg_plan_step *step, const struct fg_payload *payload,
		   struct fg_remote_error *error)
{
	const struct fg_tracker_writer *writer = &service->tracker_writer;

	if (step->op == FG_TICKET_OP_OPEN)
		return step->ticket->id.kind == FG_TICKET_KIND_ISSUE
			       ? open_issue(writer, step, payload, error)
			       : open_change(service, context, step, payload, error);
	if (payload->files.count && !push(service, context->settings, step, payload, error))
		return false;
	if (payload->comment.length &&
	    !writer->comment_once(writer->self, &step->ticket->id, payload->comment.data, error))
		return false;
	return writer->update(writer->self, step->ticket, fg_buf_text(&payload->body),
			      step->op == FG_TICKET_OP_CLOSE ? FG_TICKET_CLOSED : FG_TICKET_OPEN,
			      error);
}
