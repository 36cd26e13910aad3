#include "act/ledger_sync.h"

#include <stdlib.h>
#include <strings.h>

/* The words that the ledger uses for each type of ticket. */
static const struct wording {
	enum fg_action action;
	enum fg_outcome opened, closed;
} wordings[FG_TICKET_TYPES] = {
	[FG_TICKET_ISSUE] = { FG_ACTION_ISSUE, FG_OUTCOME_REPORTED, FG_OUTCOME_CLOSED },
	[FG_TICKET_TRACKING] = { FG_ACTION_QUARANTINE, FG_OUTCOME_TRACKED, FG_OUTCOME_CLOSED },
	[FG_TICKET_QUARANTINE] = { FG_ACTION_QUARANTINE, FG_OUTCOME_PROPOSED,
				   FG_OUTCOME_WITHDRAWN },
	[FG_TICKET_RELEASE] = { FG_ACTION_RELEASE, FG_OUTCOME_PROPOSED, FG_OUTCOME_WITHDRAWN },
	[FG_TICKET_LOG] = { FG_ACTION_ISSUE, FG_OUTCOME_TRACKED, FG_OUTCOME_CLOSED },
	[FG_TICKET_REVIEW] = { FG_ACTION_REVIEW, FG_OUTCOME_QUEUED, FG_OUTCOME_CLOSED },
	[FG_TICKET_DIGEST] = { FG_ACTION_NONE, FG_OUTCOME_POSTED, FG_OUTCOME_CLOSED },
};

/* The ticket's place in sync->tickets, or FG_NONE. An id's unused bytes are all zero. */
static uint32_t find_ticket(const struct fg_ledger_sync *sync, const struct fg_ticket_id *id)
{
	return fg_map_find(&sync->ticket_ids, id, sizeof(*id));
}

bool fg_ledger_sync_knows(const struct fg_ledger_sync *sync, const struct fg_ticket_id *id)
{
	return find_ticket(sync, id) != FG_NONE;
}

/* It is FG_OUTCOME_NONE until the ledger has a line about this test on this ticket. */
static enum fg_outcome *last_outcome(struct fg_ledger_sync *sync,
				     const struct fg_ledger_entry *entry)
{
	const struct fg_ticket_id *id = &entry->ticket.id;
	uint32_t number = fg_map_addf(&sync->ticket_tests, "%d %s %s", (int)id->kind, id->text,
				      fg_test_key(entry->test).text);

	if (number >= sync->outcomes.count)
		FG_PUSH(sync->outcomes, FG_OUTCOME_NONE);
	return &sync->outcomes.items[number];
}

static void remember(struct fg_ledger_sync *sync, const struct fg_ledger_entry *entry)
{
	const struct fg_ticket *ticket = &entry->ticket;
	uint32_t number = fg_map_add(&sync->ticket_ids, &ticket->id, sizeof(ticket->id));

	if (number >= sync->tickets.count)
		FG_PUSH(sync->tickets, (struct fg_ledger_sync_known){
					       .id = ticket->id, .type = ticket->marker.type });
	sync->tickets.items[number].lost = entry->outcome == FG_OUTCOME_LOST;
	if (entry->outcome != FG_OUTCOME_REFRESHED && entry->outcome != FG_OUTCOME_COMMENTED)
		*last_outcome(sync, entry) = entry->outcome;
}

void fg_ledger_sync_open(struct fg_ledger_sync *sync, const struct fg_act_settings *settings,
			 const struct fg_tracker *tracker, const struct fg_ledger *ledger, int fd)
{
	*sync = (struct fg_ledger_sync){ .settings = settings, .tracker = tracker, .fd = fd };
	for (size_t i = 0; i < ledger->entries.count; i++) {
		struct fg_ledger_entry entry = ledger->entries.items[i];
		struct fg_ticket_id change = entry.ticket.id;

		if (!*entry.ticket.id.text ||
		    (*entry.repo && strcasecmp(entry.repo, tracker->project) != 0))
			continue;
		/* Release 0.1 gave a lost ticket no type, so it may be a pull request. */
		change.kind = FG_TICKET_KIND_CHANGE;
		if (!*entry.ticket.marker.type_name && fg_ledger_sync_knows(sync, &change))
			entry.ticket.id = change;
		remember(sync, &entry);
	}
}

void fg_ledger_sync_release(struct fg_ledger_sync *sync)
{
	fg_map_release(&sync->ticket_ids);
	fg_map_release(&sync->ticket_tests);
	free(sync->tickets.items);
	free(sync->outcomes.items);
}

static void add_line(struct fg_ledger_sync *sync, struct fg_buf *lines,
		     struct fg_ledger_entry *entry, fg_time time, enum fg_outcome outcome)
{
	entry->time = time == FG_NO_TIME ? sync->settings->now : time;
	entry->repo = sync->tracker->project;
	entry->outcome = outcome;
	fg_ledger_format(lines, entry);
	remember(sync, entry);
}

static void append(struct fg_ledger_sync *sync, struct fg_buf *lines)
{
	if (lines->length && sync->fd >= 0)
		fg_ledger_append(sync->fd, sync->settings->ledger, lines);
	fg_buf_release(lines);
}

static bool check_missing(struct fg_ledger_sync *sync, struct fg_ledger_sync_known known,
			  bool none_listed, struct fg_remote_error *error)
{
	const struct fg_tracker *tracker = sync->tracker;
	struct fg_tracker_reference reference = fg_tracker_reference(tracker, &known.id);
	struct fg_ledger_entry entry = { .test = "", .ticket = fg_ticket_new(known.type) };
	struct fg_tracker_lookup found;
	struct fg_buf line = { 0 };

	if (!tracker->look_up(tracker->self, &known.id, &found, error))
		return false;
	if (found.presence == FG_TRACKER_PRESENT ||
	    (none_listed && found.presence == FG_TRACKER_UNSURE))
		return fg_remote_fail(
			error, FG_REMOTE_UNREADABLE,
			"%s's listing of our tickets %s, but the ledger %s knows of %s%s%s, so nothing "
			"was written; try again later, or check the token and the setting author",
			tracker->name, none_listed ? "is empty" : "is incomplete",
			sync->settings->ledger, reference.text, *found.author ? " by " : "",
			found.author);
	fg_warn("%s was deleted or transferred, or has lost its marker; it is left alone",
		reference.text);
	entry.ticket.id = known.id;
	add_line(sync, &line, &entry, FG_NO_TIME, FG_OUTCOME_LOST);
	append(sync, &line);
	return true;
}

bool fg_ledger_sync_check(struct fg_ledger_sync *sync, const fg_tickets *listed,
			  struct fg_remote_error *error)
{
	bool *is_listed = fg_alloc(sync->tickets.count, sizeof(*is_listed)), ok = true;

	for (size_t i = 0; i < listed->count; i++) {
		uint32_t number = find_ticket(sync, &listed->items[i].id);

		if (number != FG_NONE)
			is_listed[number] = true;
	}
	for (size_t i = 0; ok && i < sync->tickets.count; i++)
		if (!is_listed[i] && !sync->tickets.items[i].lost)
			ok = check_missing(sync, sync->tickets.items[i], !listed->count, error);
	free(is_listed);
	return ok;
}

/* How the ticket ended, or FG_OUTCOME_NONE while it is open. */
static enum fg_outcome ending_of(const struct fg_ticket *ticket)
{
	if (ticket->state == FG_TICKET_OPEN)
		return FG_OUTCOME_NONE;
	if (ticket->state == FG_TICKET_MERGED)
		return FG_OUTCOME_MERGED;
	return ticket->closed_by_human ? FG_OUTCOME_CLOSED_BY_HUMAN
				       : wordings[ticket->marker.type].closed;
}

static void add_missing_lines(struct fg_ledger_sync *sync, struct fg_buf *lines,
			      struct fg_ledger_entry *entry)
{
	const struct fg_ticket *ticket = &entry->ticket;
	enum fg_outcome last = *last_outcome(sync, entry), ending = ending_of(ticket);
	enum fg_outcome opened = wordings[ticket->marker.type].opened;

	if (!last)
		add_line(sync, lines, entry, ticket->marker.as_of, opened);
	if (ending && last != ending)
		add_line(sync, lines, entry, fg_ticket_time(ticket), ending);
	if (!ending && last && last != opened && last != FG_OUTCOME_REOPENED)
		add_line(sync, lines, entry, FG_NO_TIME, FG_OUTCOME_REOPENED);
}

void fg_ledger_sync_ticket(struct fg_ledger_sync *sync, const struct fg_plan *plan,
			   const struct fg_ticket *ticket, enum fg_ticket_op op)
{
	const fg_text_list *tests = &ticket->marker.tests;
	struct fg_ledger_entry entry = { .test = "",
					 .action = wordings[ticket->marker.type].action,
					 .ticket = *ticket };
	struct fg_buf lines = { 0 };

	if (ticket->marker.type == FG_TICKET_UNKNOWN)
		return;
	if (!tests->count)
		add_missing_lines(sync, &lines, &entry);
	for (size_t i = 0; i < tests->count; i++) {
		/* The marker may have only the test's key, where its record has the id. */
		const struct fg_plan_item *item = fg_plan_find(plan, tests->items[i]);

		entry.test = item ? item->test : tests->items[i];
		add_missing_lines(sync, &lines, &entry);
	}
	if (tests->count > 1) /* an edit is one line for the whole ticket */
		entry.test = "";
	if (op == FG_TICKET_OP_REFRESH)
		add_line(sync, &lines, &entry, plan->as_of, FG_OUTCOME_REFRESHED);
	else if (op == FG_TICKET_OP_COMMENT || op == FG_TICKET_OP_AMEND)
		add_line(sync, &lines, &entry, plan->as_of, FG_OUTCOME_COMMENTED);
	append(sync, &lines);
}

void fg_ledger_sync_record(struct fg_ledger_sync *sync, const struct fg_record *record,
			   enum fg_action action, enum fg_outcome outcome)
{
	struct fg_buf line = { 0 };

	fg_ledger_format_record(&line, record, sync->settings->now, action, outcome);
	append(sync, &line);
}
