/*
 * A ticket: an issue or a pull request that FlakeGuard opened. A tracker (remote/tracker.h) lists
 * them, fg-fetch saves them as JSON lines, and fg-gate reads those; see TICKETS in fg-gate(1).
 */
#ifndef FG_TICKETS_TICKET_H
#define FG_TICKETS_TICKET_H

#include "tickets/marker.h"

#define FG_TICKET_LABEL "flakeguard"
#define FG_TICKET_LABEL_FLAKY "flaky-test"
#define FG_TICKET_LABEL_SUPERSEDED "flakeguard-superseded"

/* A "change" is what GitHub calls a pull request, and GitLab a merge request. */
enum fg_ticket_kind { FG_TICKET_KIND_ISSUE, FG_TICKET_KIND_CHANGE, FG_TICKET_KINDS };

enum fg_ticket_kind fg_ticket_kind_of(enum fg_ticket_type type);

/*
 * A ticket's identity within its tracker. Some trackers number issues and changes separately, so
 * issue 7 and change 7 are different tickets. The text need not be a number, and says nothing about
 * which ticket is older.
 */
struct fg_ticket_id {
	enum fg_ticket_kind kind;
	char text[64]; /* "" until the ticket has been opened */
};

/*
 * In JSON, an id is the key `number` if it is one, and otherwise the key `id`. This makes an id
 * from whichever of the two is given.
 */
struct fg_ticket_id fg_ticket_id(enum fg_ticket_kind kind, long number, const char *text);

/* The id as a number, or 0 if it is not one. */
long fg_ticket_id_number(const struct fg_ticket_id *id);
bool fg_ticket_id_equal(const struct fg_ticket_id *a, const struct fg_ticket_id *b);

/* Where our knowledge of a ticket comes from. */
enum fg_ticket_origin {
	FG_TICKET_FROM_TRACKER,
	FG_TICKET_FROM_LEDGER, /* a line of the ledger about a ticket in a tracker */
	FG_TICKET_LOCAL,       /* a line that stands in for a ticket, as fg-act --local writes */
};

enum fg_ticket_state { FG_TICKET_OPEN, FG_TICKET_CLOSED, FG_TICKET_MERGED };

extern const char *const fg_ticket_state_names[];

/* A ticket owns nothing, and may be copied. Text that is absent is "". */
struct fg_ticket {
	struct fg_ticket_id id;
	enum fg_ticket_origin origin;
	enum fg_ticket_state state;
	struct fg_marker marker;
	const char *url;
	bool closed_by_human;
	bool superseded; /* it has FG_TICKET_LABEL_SUPERSEDED, so a new one may take its place */
	fg_time created, closed; /* by the tracker's clock */
	fg_time closed_as_of;	 /* the time of the evidence on which we closed it */

	/* These are not saved, so only a ticket that comes straight from a tracker has them. */
	const char *body, *author;
	bool ours;     /* its author is an account that we trust */
	bool labelled; /* it has FG_TICKET_LABEL */
};

typedef FG_ARRAY(struct fg_ticket) fg_tickets;

/* An open ticket with an empty marker and no id. */
struct fg_ticket fg_ticket_new(enum fg_ticket_type type);

/*
 * For a tracker that has filled in `state` and `body`: reads the marker, and works out the ticket's
 * kind and who closed it. `closer` is the person that the tracker names for that, or "" if it names
 * nobody or a bot. The result is that of fg_marker_read().
 */
long fg_ticket_read_body(struct fg_ticket *ticket, const char *closer, struct fg_arena *arena);

/* Orders tickets from the oldest to the newest. */
int fg_ticket_compare(const struct fg_ticket *a, const struct fg_ticket *b);

/*
 * When the ticket was opened, and when it was closed or else opened. Both go by the evidence where
 * that is known, so that they can be compared with a record's times.
 */
fg_time fg_ticket_opened(const struct fg_ticket *ticket);
fg_time fg_ticket_time(const struct fg_ticket *ticket);

/* Adds the tickets in a file, if it exists, and sorts them. A bad line ends the program. */
void fg_tickets_read(fg_tickets *tickets, const char *path, struct fg_arena *arena);

/* Sorts the tickets, and replaces the file atomically. */
void fg_tickets_save(fg_tickets *tickets, const char *path);

void fg_tickets_sort(fg_tickets *tickets);
struct fg_ticket *fg_tickets_find(const fg_tickets *tickets, const struct fg_ticket_id *id);
void fg_tickets_release(fg_tickets *tickets);

#endif
