/* Carries out the gate's decisions on GitHub: read, plan, draft, write, note. See fg-act(1). */
#ifndef FG_ACT_ACT_H
#define FG_ACT_ACT_H

#include "services/github/tickets.h"

struct fg_act_github {
	struct fg_github github; /* not yet open */
	struct fg_tickets tickets;
	const char *ledger;
	const char *quarantine; /* stands in for the base branch's list when that cannot be read */
	const char *base, *reproduce;
	char *embargo; /* a reason to end the program rather than write anything, or NULL */
	fg_time now;
	bool apply, replay, batch, allow_default_branch, ping_owners, pytest_hook;
};

/*
 * Sets `outcome` and `url` on the records, tells of each change on standard error, and returns the
 * exit status. Whatever stops it, doing it again finishes the job.
 */
int fg_act_on_github(struct fg_act_github *how, const fg_record_list *records);

#endif
