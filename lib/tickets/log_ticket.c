#include "tickets/log_ticket.h"

bool fg_log_ticket_accepts_cause(const char *name)
{
	return FG_EQUALS_ANY(name, "race_condition", "network_timeout", "infrastructure_blip",
			     "dependency_flake", "timeout", "order_dependence",
			     "resource_exhaustion");
}

static bool is_about(const struct fg_ticket *ticket, const char *signature)
{
	return ticket->marker.type == FG_TICKET_LOG &&
	       fg_equal(ticket->marker.signature, signature);
}

/* The ledger's last line on an issue that was opened at `since` or later and is not listed. */
static const struct fg_ticket *find_unlisted(const struct fg_ticket_index *index,
					     const char *signature, fg_time since)
{
	const struct fg_ticket *found = NULL;

	for (size_t i = 0; i < index->ledger.entries.count; i++) {
		const struct fg_ledger_entry *entry = &index->ledger.entries.items[i];
		const struct fg_ticket *ticket = &entry->ticket;

		if (!is_about(ticket, signature) || fg_tickets_find(&index->tickets, &ticket->id))
			continue;
		if ((entry->outcome == FG_OUTCOME_TRACKED && entry->time >= since) ||
		    (found && fg_ticket_id_equal(&found->id, &ticket->id)))
			found = ticket;
	}
	return found;
}

const struct fg_ticket *fg_log_ticket_find(const struct fg_ticket_index *index,
					   const char *signature)
{
	const struct fg_ticket *found = NULL;
	fg_time newest = FG_NO_TIME;

	for (size_t i = 0; i < index->tickets.count; i++) {
		const struct fg_ticket *ticket = &index->tickets.items[i];

		if (!is_about(ticket, signature))
			continue;
		newest = FG_MAX(newest, fg_ticket_opened(ticket));
		if (ticket->state == FG_TICKET_OPEN ||
		    (!ticket->superseded && !(found && found->state == FG_TICKET_OPEN)))
			found = ticket;
	}
	return found ? found : find_unlisted(index, signature, newest);
}

static bool failed_since(const struct fg_record *record, fg_time time)
{
	return record->log->triaged.failures && record->log->triaged.last > time;
}

static struct fg_transition while_open(const struct fg_ticket *ticket,
				       const struct fg_record *record)
{
	const struct fg_marker_log *state = &ticket->marker.log;
	bool reopened_by_human = state->closed != FG_NO_TIME;
	bool may_close = !reopened_by_human && record->as_of >= state->last;

	if (failed_since(record, state->last))
		return fg_transition(ticket, FG_TICKET_OP_REFRESH, FG_REASON_LOG_AGAIN,
				     "It has failed again, in the way that its issue tells of.");
	if (may_close && *fg_log_ticket_successor(&record->log->triaged).text)
		return fg_transition(
			ticket, FG_TICKET_OP_CLOSE, FG_REASON_LOG_HANDED_OVER,
			"The tests that fail in this way now have tickets of their own.");
	if (may_close && record->log->triaged.silent)
		return fg_transition(ticket, FG_TICKET_OP_CLOSE, FG_REASON_LOG_SILENT,
				     "Its job has long been passing without this failure. Another "
				     "one will reopen this.");
	return fg_transition(ticket, FG_TICKET_OP_NONE, FG_REASON_ALREADY_REPORTED,
			     "Its issue already tells of this.");
}

struct fg_transition fg_log_ticket_next(const struct fg_ticket_index *index,
					const struct fg_record *record)
{
	const struct fg_ticket *ticket = fg_log_ticket_find(index, record->log->signature);

	if (!ticket && record->log->triaged.failures)
		return fg_transition(NULL, FG_TICKET_OP_OPEN, FG_REASON_LOG_FLAKE,
				     "Its log shows a cause that comes and goes.");
	if (ticket && ticket->origin != FG_TICKET_FROM_TRACKER)
		return fg_transition(ticket, FG_TICKET_OP_NONE, FG_REASON_ALREADY_REPORTED,
				     "The ledger knows of an issue for this.");
	if (ticket && ticket->state == FG_TICKET_OPEN)
		return while_open(ticket, record);
	if (ticket && ticket->closed_by_human)
		return fg_transition(ticket, FG_TICKET_OP_NONE, FG_REASON_CLOSED_BY_HUMAN,
				     "A person closed its issue, and that stands.");
	if (ticket && failed_since(record, ticket->marker.log.closed))
		return fg_transition(ticket, FG_TICKET_OP_REOPEN, FG_REASON_LOG_RELAPSE,
				     "A job has failed in this way again.");
	return fg_transition(ticket, FG_TICKET_OP_NONE, FG_REASON_NO_NEW_FAILURE,
			     "No job has failed in this way since its issue was closed.");
}

/* The reasons must match, because the gate counts only some of them against its caps. */
bool fg_log_ticket_allows(const struct fg_transition *next, const struct fg_decision *decision)
{
	return next->op != FG_TICKET_OP_NONE && fg_action_writes(decision->action) &&
	       decision->reason == next->reason;
}

void fg_log_ticket_apply(struct fg_marker *marker, enum fg_ticket_op op,
			 const struct fg_record *record)
{
	struct fg_marker_log *state = &marker->log;
	fg_time now = record->as_of;

	marker->has_log = true;
	if (op == FG_TICKET_OP_CLOSE) {
		state->closed = now;
		return;
	}
	state->closed = FG_NO_TIME;
	state->last = record->log->triaged.last;
	state->job = record->log->triaged.job;
	if (op == FG_TICKET_OP_REOPEN)
		state->reopened = now;
}

void fg_log_ticket_set_successor(struct fg_triaged *triaged, const struct fg_ticket *ticket)
{
	triaged->handed_to = fg_ticket_id_number(&ticket->id);
	triaged->handed_to_id = triaged->handed_to ? "" : ticket->id.text;
	triaged->handed_to_change = ticket->id.kind == FG_TICKET_KIND_CHANGE;
}

struct fg_ticket_id fg_log_ticket_successor(const struct fg_triaged *triaged)
{
	return fg_ticket_id(triaged->handed_to_change ? FG_TICKET_KIND_CHANGE
						      : FG_TICKET_KIND_ISSUE,
			    triaged->handed_to, triaged->handed_to_id);
}
