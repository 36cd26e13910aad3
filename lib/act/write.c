#include "act/write.h"

#include "tickets/log_ticket.h"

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

/*
 * The branch's name comes from a marker, which people can edit. The message names no test, because
 * in a commit message nothing stops "@name" or "fixes #1" from taking effect.
 */
static bool push(const struct fg_code_host_writer *writer, const char *base,
		 const struct fg_plan_step *step, const struct fg_payload *payload,
		 struct fg_remote_error *error)
{
	const char *branch = step->marker.branch;
	struct fg_code_host_push commit = { .branch = branch,
					    .parent = payload->parent,
					    .message = "Quarantine flaky tests",
					    .files = &payload->files,
					    /* A run that was cut short may have left the branch. */
					    .force = step->op == FG_TICKET_OP_OPEN };

	if (fg_equal(branch, base) || strstr(branch, "..") ||
	    !FG_STARTS_WITH_ANY(branch, "flakeguard/quarantine-", "flakeguard/release-"))
		return fg_remote_fail(error, FG_REMOTE_INVALID,
				      "its marker names the branch %s, which is not ours", branch);
	if (step->op == FG_TICKET_OP_AMEND)
		commit.message = "Take back changes that went stale";
	else if (step->marker.type == FG_TICKET_RELEASE)
		commit.message = "Release recovered tests from quarantine";
	return writer->push(writer->self, &commit, error);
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
		return false;
	context->base_list.branch_missing = false;
	return push(writer, change.base, step, payload, error) &&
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
	if (payload->files.count &&
	    !push(&service->host_writer, context->settings->base, step, payload, error))
		return false;
	if (payload->comment.length &&
	    !writer->comment_once(writer->self, &step->ticket->id, payload->comment.data, error))
		return false;
	return writer->update(writer->self, step->ticket, fg_buf_text(&payload->body),
			      step->op == FG_TICKET_OP_CLOSE ? FG_TICKET_CLOSED : FG_TICKET_OPEN,
			      error);
}
