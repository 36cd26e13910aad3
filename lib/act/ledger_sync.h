/*
 * Keeps the ledger (tickets/ledger.h) in step with the tracker. It appends what has happened to
 * each ticket, whoever did it, and it uses the ledger to notice a listing of tickets that is
 * incomplete, which would otherwise make us open duplicates.
 */
#ifndef FG_ACT_LEDGER_SYNC_H
#define FG_ACT_LEDGER_SYNC_H

#include "act/act.h"
#include "act/plan/plan.h"

/* A ticket that the ledger has lines about. */
struct fg_ledger_sync_known {
	struct fg_ticket_id id;
	enum fg_ticket_type type;
	bool lost;
};

/* Its members are private. */
struct fg_ledger_sync {
	const struct fg_act_settings *settings;
	const struct fg_tracker *tracker;
	int fd;

	struct fg_map ticket_ids, ticket_tests;
	FG_ARRAY(struct fg_ledger_sync_known) tickets; /* by number in `ticket_ids` */
	FG_ARRAY(enum fg_outcome) outcomes; /* the last, edits aside, by number in `ticket_tests` */
};

/* `fd` is the ledger, from fg_lock_for_appending(), or is -1 to write nothing. */
void fg_ledger_sync_open(struct fg_ledger_sync *sync, const struct fg_act_settings *settings,
			 const struct fg_tracker *tracker, const struct fg_ledger *ledger, int fd);
void fg_ledger_sync_release(struct fg_ledger_sync *sync);

bool fg_ledger_sync_knows(const struct fg_ledger_sync *sync, const struct fg_ticket_id *id);

/*
 * Looks up each ticket that the ledger knows and `listed` lacks. One that was deleted or moved is
 * recorded as lost. If the listing itself seems wrong, this fails as FG_REMOTE_UNREADABLE.
 */
bool fg_ledger_sync_check(struct fg_ledger_sync *sync, const fg_tickets *listed,
			  struct fg_remote_error *error);

/*
 * Appends whatever has happened to the ticket that the ledger lacks, so a run that died before it
 * wrote its line leaves no gap. `op` is what we have just done to the ticket, or FG_TICKET_OP_NONE.
 */
void fg_ledger_sync_ticket(struct fg_ledger_sync *sync, const struct fg_plan *plan,
			   const struct fg_ticket *ticket, enum fg_ticket_op op);

/* Appends a line about a test's record, which names no ticket. */
void fg_ledger_sync_record(struct fg_ledger_sync *sync, const struct fg_record *record,
			   enum fg_action action, enum fg_outcome outcome);

#endif
