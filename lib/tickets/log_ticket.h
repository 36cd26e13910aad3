/*
 * The life cycle of the issue for one signature of failed jobs' logs. It opens at the first
 * failure, closes after a long silence or once the failing tests have tickets of their own, and
 * reopens on a relapse. Its input is the key `triaged`, in which the gate sums up the signature's
 * `log` records.
 */
#ifndef FG_TICKETS_LOG_TICKET_H
#define FG_TICKETS_LOG_TICKET_H

#include "tickets/index.h"
#include "tickets/transition.h"

/* Whether the cause of this name comes and goes, and so earns an issue. An unknown one does not. */
bool fg_log_ticket_accepts_cause(const char *name);

/* The signature's issue, else the ledger's last line on one that is no longer listed, else NULL. */
const struct fg_ticket *fg_log_ticket_find(const struct fg_ticket_index *index,
					   const char *signature);

/* What a log's record, which must have `triaged`, calls for. */
struct fg_transition fg_log_ticket_next(const struct fg_ticket_index *index,
					const struct fg_record *record);

/* Whether the gate's decision allows the transition. */
bool fg_log_ticket_allows(const struct fg_transition *transition,
			  const struct fg_decision *decision);

/* Records the operation in `marker`, whose text may then point into the record. */
void fg_log_ticket_apply(struct fg_marker *marker, enum fg_ticket_op op,
			 const struct fg_record *record);

/* Names the ticket of a test that takes over from the log's issue. */
void fg_log_ticket_set_successor(struct fg_triaged *triaged, const struct fg_ticket *ticket);

/* The id that was set in that way; its text is "" if there is none. */
struct fg_ticket_id fg_log_ticket_successor(const struct fg_triaged *triaged);

#endif
