#include "tickets/rules.h"

/* A history without times is ordered by the ids of its runs. */
static bool run_follows(const char *run, const struct fg_ticket *ticket)
{
	return fg_natural_compare(run, ticket->marker.last_failure.run) > 0;
}

bool fg_ticket_predates_failure(const struct fg_ticket *ticket, const struct fg_test_record *record)
{
	fg_time failed = record->last_failure.time;

	if (failed == FG_NO_TIME)
		return run_follows(record->last_failure.run, ticket);
	return failed > FG_MAX(fg_ticket_time(ticket), ticket->marker.last_failure.time);
}

/*
 * The estimate of a break's onset moves as evidence comes in. So only an onset after the ticket was
 * opened is surely another break.
 */
static bool predates_onset(const struct fg_ticket *ticket, const struct fg_test_record *record)
{
	fg_time began = record->onset.time;

	if (began == FG_NO_TIME)
		return ticket->marker.has_last_failure && run_follows(record->onset.run, ticket);
	return began > FG_MAX(fg_ticket_opened(ticket), ticket->marker.onset.time);
}

bool fg_ticket_is_about_break(const struct fg_ticket *issue)
{
	return !fg_equal(issue->marker.reason, fg_reason_names[FG_REASON_NEW_FAILURE]);
}

bool fg_ticket_covers(const struct fg_ticket *issue, const struct fg_test_record *record,
		      bool is_break)
{
	return issue &&
	       (!is_break || (fg_ticket_is_about_break(issue) && !predates_onset(issue, record)));
}

/* A refusal lasts until the test is released, or begins to fail anew. */
static const struct fg_ticket *refusing_quarantine(const struct fg_test_tickets *tickets,
						   const struct fg_test_record *record,
						   enum fg_ticket_type type)
{
	const struct fg_ticket *ticket = tickets->refused[type];

	if (!ticket || predates_onset(ticket, record) ||
	    (tickets->released && fg_ticket_time(tickets->released) >= fg_ticket_time(ticket)))
		return NULL;
	return ticket;
}

const struct fg_ticket *fg_ticket_refusing(const struct fg_test_tickets *tickets,
					   const struct fg_test_record *record,
					   enum fg_action action, bool is_break)
{
	const struct fg_ticket *issue = tickets->refused[FG_TICKET_ISSUE];
	const struct fg_ticket *release = tickets->refused[FG_TICKET_RELEASE];

	if (action == FG_ACTION_ISSUE)
		return fg_ticket_covers(issue, record, is_break) ? issue : NULL;
	if (action == FG_ACTION_RELEASE)
		return release && !fg_ticket_predates_failure(release, record) ? release : NULL;
	const struct fg_ticket *ticket = refusing_quarantine(tickets, record, FG_TICKET_QUARANTINE);

	return ticket ? ticket : refusing_quarantine(tickets, record, FG_TICKET_TRACKING);
}

bool fg_ticket_failure_is_unrecorded(const struct fg_test_tickets *tickets,
				     const struct fg_quarantine *list,
				     const struct fg_test_record *record)
{
	return fg_quarantine_first(list, record->test) && record->has_last_failure &&
	       (!tickets->seen_listed || fg_ticket_predates_failure(tickets->seen_listed, record));
}
