/*
 * The reading half of the tracker interface: the service that holds our tickets, such as GitHub's
 * issues and pull requests. A folder of lib/services fills in the table, and a main in bin/ hands
 * it to fg-fetch or fg-act. The writing half is in remote/writers.h.
 *
 * Each function takes `self` first. It returns true on success, and otherwise sets `error`.
 */
#ifndef FG_REMOTE_TRACKER_H
#define FG_REMOTE_TRACKER_H

#include "remote/error.h"
#include "tickets/ticket.h"

struct fg_tracker {
	void *self;

	/* Adds every ticket of ours, open or closed, in any order. */
	bool (*list)(void *self, fg_tickets *tickets, struct fg_remote_error *error);
};

#endif
