/*
 * The rules by which a test's record is compared with its tickets: whether a ticket already covers
 * a failure, and how long a person's refusal lasts. The gate applies them to the tickets as last
 * fetched, and fg-act applies them again to fresh ones.
 */
#ifndef FG_TICKETS_RULES_H
#define FG_TICKETS_RULES_H

#include "tickets/index.h"

/* Whether the record's test has failed since the ticket was closed, or else opened. */
bool fg_ticket_predates_failure(const struct fg_ticket *ticket,
				const struct fg_test_record *record);

/*
 * Whether the issue is about a break. The other sort is about a quarantined flake
 * that has begun to fail in a new way.
 */
bool fg_ticket_is_about_break(const struct fg_ticket *issue);

/*
 * Whether `issue`, which may be NULL, already says what a new issue on `record` would. `is_break`
 * is whether that new issue would be about a break.
 */
bool fg_ticket_covers(const struct fg_ticket *issue, const struct fg_test_record *record,
		      bool is_break);

/* The ticket that a person closed, if that still rules out `action` on `record`; else NULL. */
const struct fg_ticket *fg_ticket_refusing(const struct fg_test_tickets *tickets,
					   const struct fg_test_record *record,
					   enum fg_action action, bool is_break);

/*
 * Whether a quarantined test has a failure that the ledger should record. Nobody tells us when a
 * person removes its line, so the gate needs these entries to tell the failures that the person
 * knew of from later ones.
 */
bool fg_ticket_failure_is_unrecorded(const struct fg_test_tickets *tickets,
				     const struct fg_quarantine *list,
				     const struct fg_test_record *record);

#endif
