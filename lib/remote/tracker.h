/*
 * The reading half of the tracker interface: the service that holds our tickets, such as GitHub's
 * issues and pull requests. A folder of lib/services fills in the table, and a main in bin/ hands
 * it to fg-fetch or fg-act. The writing half is in remote/writers.h.
 *
 * Each function takes `self` first. It returns true on success, and otherwise sets `error`. The
 * text in a result belongs to the tracker, and lasts as long as the tracker does.
 */
#ifndef FG_REMOTE_TRACKER_H
#define FG_REMOTE_TRACKER_H

#include "remote/error.h"
#include "tickets/ticket.h"

enum fg_tracker_presence {
	FG_TRACKER_PRESENT, /* it is here, with its marker */
	FG_TRACKER_GONE,    /* it was deleted, or has lost its marker */
	FG_TRACKER_UNSURE, /* it has moved, or the reply is also what a token without access gets */
};

struct fg_tracker_lookup {
	enum fg_tracker_presence presence;
	const char *author; /* "" if it was not found */
};

struct fg_tracker {
	void *self;
	const char *name;			/* for messages: "GitHub" */
	const char *project;			/* for messages and the ledger: "acme/shop" */
	const char *id_prefix[FG_TICKET_KINDS]; /* what makes an id a link in a body: "#" */
	const char *change_noun;		/* "pull request" or "merge request" */
	size_t body_limit;			/* in bytes */

	/*
	 * Adds every ticket of ours, open or closed, in any order. A ticket is ours if a trusted
	 * account wrote it and its body has a marker (tickets/marker.h). A marker from a newer
	 * release fails as FG_REMOTE_UNREADABLE.
	 */
	bool (*list)(void *self, fg_tickets *tickets, struct fg_remote_error *error);

	/* Asks for one ticket, whoever wrote it. This is how we notice a listing that is wrong. */
	bool (*look_up)(void *self, const struct fg_ticket_id *id, struct fg_tracker_lookup *result,
			struct fg_remote_error *error);

	/* The person whose token we hold, or "" for a bot. It is known only after `list`. */
	const char *(*user)(void *self);
};

/*
 * For a tracker: whether a ticket whose marker has this version may be read or skipped. A newer one
 * may not, and this then sets `error`.
 */
bool fg_tracker_check_version(long version, struct fg_remote_error *error);

/* How people refer to a ticket: "#7", or "#NEW" for one that has not been opened yet. */
struct fg_tracker_reference {
	char text[80];
};

struct fg_tracker_reference fg_tracker_reference(const struct fg_tracker *tracker,
						 const struct fg_ticket_id *id);

#endif
